// Edits on their way to the server. Each is stored under its own key before it is first sent, and
// is never changed, so any tab may send it after a reload: the server applies a batch once.

import { randomHex } from '../model/ids.js';
import { RequestError } from './connection.js';
import { keysStarting, load, store } from './storage.js';

/** @import {Header, Preview} from '../model/types.js' */
/** @import {Connection} from './connection.js' */

/**
 * @typedef {object} Edit
 * @property {string} label What it does, for a person.
 * @property {string} type The request.
 * @property {Header} fields
 * @property {string} [body]
 * @property {Preview[]} [previews]
 */

/** @typedef {Edit & {id: string, user: string, order: number, refusal?: string}} Batch */

const KEY = 'outbox ';
const RETRY_MS = 2000;

export class Outbox {
  /** @type {Batch[]} In the order in which they were made. */
  waiting = [];
  /** @type {Batch[]} Kept until their author discards them. */
  refused = [];
  /** Why the server cannot take edits just now, though it is connected. */
  obstacle = '';
  /** @type {() => void} */
  onChange = () => {};
  /** @type {(batch: Batch, outcome: Header | RequestError) => void} */
  onAnswer = () => {};

  #connection;
  #run = randomHex(8);
  #counter = 0;
  #sending = false;
  /** @type {Set<string>} Batches that the browser had no room for. */
  #unstored = new Set();

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
  }

  /** Whether closing the page now would lose an edit. */
  get atRisk() {
    return this.#unstored.size > 0;
  }

  /** Takes up what this user has left in the browser, from any tab, and sends it. */
  resume() {
    const known = new Set([...this.waiting, ...this.refused].map(({ id }) => id));
    for (const key of keysStarting(KEY)) {
      /** @type {Batch | undefined} */
      const batch = load('localStorage', key);
      if (batch?.user !== this.#connection.user || known.has(batch.id)) continue;
      (batch.refusal ? this.refused : this.waiting).push(batch);
    }
    this.waiting.sort((a, b) => a.order - b.order);
    this.onChange();
    this.#send();
  }

  /** @param {Edit} edit */
  add(edit) {
    const order = Math.max(Date.now(), (this.waiting.at(-1)?.order ?? 0) + 1);
    const batch = {
      ...edit,
      id: `${this.#run}:${++this.#counter}`,
      user: this.#connection.user,
      order,
    };
    this.#keep(batch, this.waiting);
    this.#send();
  }

  /** @param {Batch} batch A refused one. */
  retry(batch) {
    this.discard(batch);
    this.#keep({ ...batch, refusal: undefined }, this.waiting);
    this.#send();
  }

  /** @param {Batch} batch */
  discard({ id }) {
    store('localStorage', KEY + id, undefined);
    this.#unstored.delete(id);
    this.waiting = this.waiting.filter((batch) => batch.id !== id);
    this.refused = this.refused.filter((batch) => batch.id !== id);
    this.onChange();
  }

  /**
   * @param {Batch} batch
   * @param {Batch[]} list
   */
  #keep(batch, list) {
    if (!store('localStorage', KEY + batch.id, batch)) this.#unstored.add(batch.id);
    list.push(batch);
    this.onChange();
  }

  // One at a time, so that a batch that must be sent again is not overtaken by the next.
  async #send() {
    if (this.#sending) return;
    this.#sending = true;
    while (this.#connection.online && this.waiting.length > 0) {
      const batch = this.waiting[0];
      /** @type {Header | RequestError} */
      const outcome = await this.#connection
        .request(batch.type, { ...batch.fields, batch: batch.id }, batch.body)
        .then(
          ({ header }) => header,
          (error) => error,
        );
      const passing = outcome instanceof RequestError && outcome.passing;
      this.obstacle = passing && this.#connection.online ? outcome.message : '';
      if (!passing) this.#settle(batch, outcome);
      else if (this.obstacle) await this.#pause();
    }
    this.#sending = false;
  }

  #pause() {
    this.onChange();
    return new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }

  /**
   * @param {Batch} batch
   * @param {Header | RequestError} outcome
   */
  #settle(batch, outcome) {
    this.discard(batch);
    // Only a batch that holds someone's work is worth keeping; an undo can be asked for again.
    if (outcome instanceof RequestError && batch.previews) {
      this.#keep({ ...batch, refusal: outcome.message }, this.refused);
    }
    this.onAnswer(batch, outcome);
  }
}
