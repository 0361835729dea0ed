// A question that comes before an action with wide effects.

import { h, redraw } from './dom.js';
import { button, dialog, onceButton } from './widgets.js';

/** @import {Child} from './dom.js' */

/** @typedef {{label: string, run: () => unknown, class?: string}} Answer */

/** @type {{title: string, text: Child, answers: Answer[]} | null} */
let question = null;

/** @type {(title: string, text: Child, ...answers: Answer[]) => void} */
export function askFirst(title, text, ...answers) {
  question = { title, text, answers };
  redraw();
}

export function dropQuestion() {
  question = null;
  redraw();
}

export function questionView() {
  if (!question) return null;
  const { title, text, answers } = question;
  /** @param {Answer} answer */
  const answerView = (answer) => {
    const choose = () => {
      dropQuestion();
      answer.run();
    };
    return onceButton(answer.label, choose, { class: answer.class ?? 'primary' });
  };
  return dialog(
    title,
    dropQuestion,
    h('p', null, text),
    h('div.actions', null, button('Cancel', dropQuestion), answers.map(answerView)),
  );
}
