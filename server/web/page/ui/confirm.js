// A question that comes before an action with wide effects.

import { h, redraw } from './dom.js';
import { button, dialog, onceButton } from './widgets.js';

/** @import {Child} from './dom.js' */

/** @typedef {{label: string, run: () => unknown, class?: string}} Answer */

/** @type {{title: string, content: Child} | null} */
let question = null;

/** @type {(title: string, content: Child) => void} */
export function showQuestion(title, content) {
  question = { title, content };
  redraw();
}

export function dropQuestion() {
  question = null;
  redraw();
}

/** @param {Answer} answer */
function answerView(answer) {
  const choose = () => {
    dropQuestion();
    answer.run();
  };
  return onceButton(answer.label, choose, { class: answer.class ?? 'primary' });
}

/** @type {(title: string, text: Child, ...answers: Answer[]) => void} */
export const askFirst = (title, text, ...answers) =>
  showQuestion(title, [
    h('p', null, text),
    h('div.actions', null, button('Cancel', dropQuestion), answers.map(answerView)),
  ]);

export const questionView = () =>
  question && dialog(question.title, dropQuestion, question.content);
