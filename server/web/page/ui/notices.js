// Short messages at the foot of the page, which screen readers announce.

import { RequestError } from '../net/connection.js';
import { h, redraw } from './dom.js';
import { button, icon, iconButton } from './widgets.js';

/** @typedef {{text: string, bad?: boolean, topic?: string, action?: {label: string, run: () => void}}} Notice One replaces another of its topic. */

const SHOWN_MS = 3500;
const WARNING_MS = 10_000;
const MAX_SHOWN = 3;

/** @type {Notice[]} */
let notices = [];

/** @param {Notice} notice */
function dismiss(notice) {
  notices = notices.filter((other) => other !== notice);
  redraw();
}

/** @param {Notice} notice */
export function notify(notice) {
  notices = [
    ...notices.filter(({ text, topic = text }) => topic !== (notice.topic ?? notice.text)),
    notice,
  ].slice(-MAX_SHOWN);
  setTimeout(() => dismiss(notice), notice.bad ? WARNING_MS : SHOWN_MS);
  redraw();
}

export function clearNotices() {
  notices = [];
}

/**
 * Runs what a person asked for, and tells them if the server would not.
 * @param {() => Promise<unknown>} action
 * @param {string} context Comes before the server's message.
 */
export async function attempt(action, context = '') {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    notify({ text: context + error.message, bad: true });
  }
  redraw();
}

/** @param {Notice} notice */
function noticeView(notice) {
  const { text, bad, action } = notice;
  const act = () => {
    dismiss(notice);
    action?.run();
  };
  return h(
    'div.notice',
    { key: notice, class: bad && 'bad' },
    icon(bad ? 'warning' : 'check'),
    h('span', null, text),
    action && button(action.label, act),
    iconButton('close', 'Dismiss', () => dismiss(notice)),
  );
}

export const noticesView = () =>
  h('div.notices', { 'aria-live': 'polite' }, notices.map(noticeView));
