// Edits on their way to the server. Each is stored under its own key before it is first sent, and
// is never changed, so any tab may send it: the server applies a batch once.
//
// A tab takes up every batch that it sees in storage, and keeps it until it has had the answer
// itself. So tabs show and build on each other's unsent edits, and none drops one before its own
// connection has brought the revision.

import { upgradePreview } from '../model/effects.js';
import { randomHex } from '../model/ids.js';
import { RequestError } from './connection.js';
import { keysStarting, load, store, watch } from './storage.js';

/** @import {Effect} from '../model/effects.js' */
/** @import {Header} from '../model/types.js' */
/** @import {Connection} from './connection.js' */

/**
 * @typedef {object} Edit
 * @property {string} label What it does, for a person.
 * @property {string} type The request.
 * @property {Header} fields
 * @property {string} [body]
 * @property {Effect[]} effects What it is expected to do.
 */

/** @typedef {Edit & {id: string, user: string, order: number, refusal?: string}} Batch */

const KEY = 'outbox ';
const RETRY_MS = 2000;

/** @type {(stored: any) => Batch} Version 0.1 stored `previews`, or nothing, for `effects`. */
const upgrade = ({ previews = [], ...batch }) => ({
  effects: previews.map(upgradePreview),
  ...batch,
});

/** @type {(batch: Batch) => boolean} An undo or a decision can simply be asked for again. */
const holdsWork = ({ type }) => ['submit', 'edit', 'create'].includes(type);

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
  /** @type {Set<string>} Batches of another open tab, which reports their answers. */
  #foreign = new Set();
  #unwatch = watch(KEY, (id, stored) => this.#changedElsewhere(id, stored));

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
  }

  /** Whether closing the page now would lose an edit. */
  get atRisk() {
    return this.#unstored.size > 0;
  }

  close() {
    this.#unwatch();
  }

  /** Takes up what this user has left in the browser, from any tab, and sends it. */
  resume() {
    const known = new Set([...this.waiting, ...this.refused].map(({ id }) => id));
    for (const key of keysStarting('localStorage', KEY)) {
      const stored = load('localStorage', key);
      if (stored?.user === this.#connection.user && !known.has(stored.id))
        this.#list(upgrade(stored));
    }
    this.onChange();
    this.#send();
  }

  /**
   * @param {Edit} edit
   * @returns {string} Its batch.
   */
  add(edit) {
    const order = Math.max(Date.now(), (this.waiting.at(-1)?.order ?? 0) + 1);
    const id = `${this.#run}:${++this.#counter}`;
    this.#keep({ ...edit, id, user: this.#connection.user, order });
    this.#send();
    return id;
  }

  /** @param {Batch} batch A refused one. */
  retry(batch) {
    this.#keep({ ...batch, refusal: undefined });
    this.#send();
  }

  /** @param {Batch} batch */
  discard({ id }) {
    store('localStorage', KEY + id, undefined);
    this.#unstored.delete(id);
    this.#unlist(id);
    this.onChange();
  }

  /** @type {(id: string, stored: any) => void} */
  #changedElsewhere(id, stored) {
    if (!stored) {
      this.refused = this.refused.filter((batch) => batch.id !== id);
    } else if (stored.user === this.#connection.user) {
      if (!id.startsWith(this.#run)) this.#foreign.add(id);
      this.#list(upgrade(stored));
      this.#send();
    }
    this.onChange();
  }

  /** @param {Batch} batch */
  #list(batch) {
    this.#unlist(batch.id);
    const list = batch.refusal ? this.refused : this.waiting;
    list.splice(list.findLastIndex(({ order }) => order <= batch.order) + 1, 0, batch);
  }

  /** @param {string} id */
  #unlist(id) {
    this.waiting = this.waiting.filter((batch) => batch.id !== id);
    this.refused = this.refused.filter((batch) => batch.id !== id);
  }

  /** @param {Batch} batch */
  #keep(batch) {
    if (!store('localStorage', KEY + batch.id, batch)) this.#unstored.add(batch.id);
    this.#list(batch);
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
    if (outcome instanceof RequestError && holdsWork(batch))
      this.#keep({ ...batch, refusal: outcome.message });
    else this.discard(batch);
    if (!this.#foreign.delete(batch.id)) this.onAnswer(batch, outcome);
  }
}
