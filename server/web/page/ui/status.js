// Says plainly whether edits have reached the server, and shows those that it refused.

import { h, redraw } from './dom.js';
import { button, counted, dialog, icon, onceButton } from './widgets.js';

/** @import {Batch} from '../net/outbox.js' */
/** @import {Session} from './app.js' */
/** @import {Child} from './dom.js' */

const WORDS = {
  connecting: 'Connecting',
  online: 'Live',
  saving: 'Saving',
  offline: 'Offline',
  refused: '',
};

/** @type {(selector: string, headline: string, detail: string, action?: Child) => Child} */
const strip = (selector, headline, detail, action) =>
  h(selector, null, icon('warning'), h('span', null, h('b', null, headline), ` ${detail}`), action);

export class Status {
  #session;
  #reviewing = false;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  view() {
    const { connection, outbox } = this.#session;
    const state = connection.online && outbox.waiting.length > 0 ? 'saving' : connection.state;
    return h('span.status', { class: state }, WORDS[state]);
  }

  /** @param {string | undefined} scene The one that is open, whose refused edits alone are shown. */
  banner(scene) {
    const { connection, outbox } = this.#session;
    const { waiting, obstacle, atRisk } = outbox;
    const refused = outbox.refused.filter(
      ({ fields }) => scene === undefined || fields.scene === scene,
    );
    this.#reviewing &&= refused.length > 0;
    const edits = waiting.length ? `${counted(waiting.length, 'edit')} kept` : 'Edits are kept';
    const kept = atRisk
      ? 'This browser has no room to store your edits, so keep the page open.'
      : `${edits} in this browser, to be sent later.`;
    const retry = button('Try now', () => connection.connect());
    const review = button('Review', () => {
      this.#reviewing = true;
      redraw();
    });
    return h(
      'div',
      { role: 'status' },
      connection.state === 'offline' &&
        strip('p.banner', 'No connection to the server.', kept, retry),
      connection.online && obstacle && strip('p.banner', `Not saved yet: ${obstacle}.`, kept),
      refused.length > 0 &&
        strip('p.banner.bad', `The server refused ${counted(refused.length, 'edit')}.`, '', review),
      this.#reviewing &&
        dialog(
          'Refused edits',
          () => (this.#reviewing = false),
          refused.map((batch) => this.#refusedView(batch)),
        ),
    );
  }

  /** @param {Batch} batch */
  #refusedView(batch) {
    const { outbox } = this.#session;
    return h(
      'article.refused',
      { key: batch.id },
      h('h3', null, batch.label),
      h('p.fault', null, batch.refusal),
      batch.body && h('pre', { tabindex: 0 }, batch.body),
      h(
        'div.actions',
        null,
        onceButton('Try again', () => outbox.retry(batch)),
        onceButton('Discard', () => outbox.discard(batch), { class: 'danger' }),
      ),
    );
  }
}
