// Who is in a scene, what each has selected or just changed, and what is locked.

/** @import {Header, Lock, Message, Person} from './types.js' */
/** @import {Connection} from '../net/connection.js' */

const RECENT_MS = 3000;
const RECHECK_MS = 2000;
const MAX_SHARED = 100;
const MAX_TIMER_MS = 2 ** 31 - 1;
const WHOLE_SCENE = '*';

export class Presence {
  /** @type {Set<string>} Our own. */
  selection = new Set();
  /** @type {Map<string, Lock>} */
  locks = new Map();

  #connection;
  #ask;
  #onChange;
  /** @type {Map<Person['connection'], Person>} */
  #people = new Map();
  /** @type {Map<string, string[]>} What each other user changed a moment ago. */
  #recent = new Map();
  /** @type {Map<string, number>} */
  #timers = new Map();
  #closed = false;

  /**
   * @param {Connection} connection
   * @param {(type: string, fields?: Header) => Promise<Message>} ask About the scene.
   * @param {() => void} onChange
   */
  constructor(connection, ask, onChange) {
    this.#connection = connection;
    this.#ask = ask;
    this.#onChange = onChange;
  }

  /** What each other user has selected or has just changed. */
  get others() {
    const others = new Map(this.#recent);
    for (const { user, selection } of this.#connection.online ? this.#people.values() : []) {
      if (user !== this.#connection.user)
        others.set(user, [...(selection ?? []), ...(others.get(user) ?? [])]);
    }
    return others;
  }

  open() {
    this.#shareSelection();
    return this.#fetch();
  }

  close() {
    this.#closed = true;
    this.#timers.forEach(clearTimeout);
  }

  /** @param {Iterable<string>} ids */
  select(ids) {
    this.selection = new Set(ids);
    this.#shareSelection();
    this.#onChange();
  }

  /**
   * Someone else's lock on the whole scene, or on this entity.
   * @param {string} [id]
   */
  foreignLock(id = WHOLE_SCENE) {
    const locks = [this.locks.get(WHOLE_SCENE), this.locks.get(id)];
    return locks.find((lock) => lock && lock.user !== this.#connection.user);
  }

  /** @param {Header} event */
  receive(event) {
    if (event.type === 'locks') this.#setLocks(event.locks);
    else if (event.type === 'presence' && event.left) this.#people.delete(event.connection);
    else if (event.type === 'presence')
      this.#people.set(event.connection, /** @type {Person} */ (event));
  }

  /** @type {(user: string, ids: string[]) => void} */
  noteWork(user, ids) {
    this.#recent.set(user, ids.slice(0, MAX_SHARED));
    this.#after(`recent ${user}`, RECENT_MS, () => {
      this.#recent.delete(user);
      this.#onChange();
    });
  }

  /** @param {Lock[]} locks */
  #setLocks(locks) {
    this.locks = new Map(locks.map((lock) => [lock.entity, lock]));
    // No event says that a lock has run out, and our clock may be wrong, so ask.
    const next = locks.reduce(
      (least, { expires }) => Math.min(least, expires - Date.now()),
      MAX_TIMER_MS,
    );
    this.#after('locks', Math.max(next, RECHECK_MS), () => this.#fetch().catch(() => {}));
    this.#onChange();
  }

  async #fetch() {
    /** @type {Header & {people?: Person[]}} */
    const { people = [], locks } = (await this.#ask('who')).header;
    this.#people = new Map(people.map((person) => [person.connection, person]));
    this.#setLocks(locks);
  }

  // Presence is a courtesy: if this fails, the next connection sends it again.
  #shareSelection() {
    this.#ask('select', { selection: [...this.selection].slice(0, MAX_SHARED) }).catch(() => {});
  }

  /**
   * Replaces the timer of this name.
   * @type {(name: string, milliseconds: number, action: () => void) => void}
   */
  #after(name, milliseconds, action) {
    clearTimeout(this.#timers.get(name));
    if (!this.#closed) this.#timers.set(name, setTimeout(action, milliseconds));
  }
}
