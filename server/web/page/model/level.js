// A scene that the page follows: the server's latest revision, who is there, what is locked and
// what is in conflict. `scene` shows our unanswered edits on top; the server alone merges them.

import { RequestError } from '../net/connection.js';
import { readSnapshot, SETTINGS_ID, settingsEntity, withValue } from './entity.js';

/** @import {Conflict, Entity, Header, Lock, Message, Person, Preview, Scene} from './types.js' */
/** @import {Connection} from '../net/connection.js' */
/** @import {Outbox} from '../net/outbox.js' */

const RECENT_MS = 3000;
const REOPEN_MS = 2000;
const MAX_SHARED_SELECTION = 100;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** @type {(scene: Scene, previews: Preview[]) => Scene} */
function withPreviews(scene, previews) {
  const entities = new Map(scene.entities).set(SETTINGS_ID, scene.settings);
  for (const preview of previews) {
    const entity = entities.get(preview.id);
    if ('path' in preview) {
      if (entity) entities.set(entity.id, withValue(entity, preview.path, preview.to));
    } else if (!preview.entity) {
      entities.delete(preview.id);
    } else if (!entity) {
      entities.set(preview.id, preview.entity);
    }
  }
  const settings = entities.get(SETTINGS_ID) ?? scene.settings;
  entities.delete(SETTINGS_ID);
  return { ...scene, entities, settings };
}

export class Level {
  uid = '';
  revision = 0;
  archived = false;
  /** Why it cannot be opened. */
  failure = '';
  /** @type {Conflict[]} */
  conflicts = [];
  /** @type {Map<Person['connection'], Person>} */
  people = new Map();
  /** @type {Map<string, Lock>} */
  locks = new Map();
  /** @type {Map<string, string[]>} What each other user changed a moment ago. */
  recent = new Map();
  /** @type {Set<string>} */
  selection = new Set();

  #connection;
  #outbox;
  #onChange;
  /** @type {Scene | null} Follows the server, and so is modified; it is never handed out. */
  #confirmed = null;
  /** @type {Scene | null} */
  #shown = null;
  /** @type {Preview[]} */
  #draft = [];
  /** @type {Map<string, number>} */
  #timers = new Map();
  #closed = false;

  /**
   * @param {string} name
   * @param {Connection} connection
   * @param {Outbox} outbox
   * @param {() => void} onChange
   */
  constructor(name, connection, outbox, onChange) {
    this.name = name;
    this.#connection = connection;
    this.#outbox = outbox;
    this.#onChange = onChange;
  }

  /** Null until it has been opened. */
  get scene() {
    if (this.#confirmed && !this.#shown) {
      const ours = this.#outbox.waiting.filter((batch) => batch.fields.scene === this.uid);
      const previews = ours.flatMap((batch) => batch.previews ?? []);
      this.#shown = withPreviews(this.#confirmed, [...previews, ...this.#draft]);
    }
    return this.#shown;
  }

  /**
   * Shows changes that are not in the outbox yet, such as the pointer's latest position.
   * @param {Preview[]} previews
   */
  showDraft(previews) {
    this.#draft = previews;
    this.refresh();
  }

  /** To be called when the outbox has changed. */
  refresh() {
    this.#shown = null;
    this.#onChange();
  }

  /**
   * A request about this scene.
   * @param {string} type
   * @param {Header} fields
   */
  ask(type, fields = {}) {
    return this.#connection.request(type, { scene: this.uid || this.name, ...fields });
  }

  /** Starts again from a snapshot, as after every new connection. */
  async open() {
    try {
      const { header, body } = await this.ask('open', { view: 'json', presence: true });
      this.uid = header.scene;
      if (this.#closed) return this.close();
      this.name = header.name;
      this.revision = header.revision;
      this.failure = '';
      this.#confirmed = readSnapshot(body);
      this.refresh();
      this.#shareSelection();
      await Promise.all([this.#fetchConflicts(), this.#fetchPeople()]);
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      if (!error.passing) this.failure = error.message;
      else if (this.#connection.online) this.#after('open', REOPEN_MS, () => this.open());
    }
    return this.#onChange();
  }

  close() {
    this.#closed = true;
    this.#timers.forEach(clearTimeout);
    if (this.uid) this.ask('close').catch(() => {});
  }

  /** @param {Iterable<string>} ids */
  select(ids) {
    this.selection = new Set(ids);
    this.#shareSelection();
    this.#onChange();
  }

  /**
   * Someone else's lock on this entity.
   * @param {string} id
   */
  foreignLock(id) {
    const lock = this.locks.get(id);
    return lock?.user === this.#connection.user ? undefined : lock;
  }

  /** @param {Lock[]} locks */
  setLocks(locks) {
    this.locks = new Map(locks.map((lock) => [lock.entity, lock]));
    // No event says that a lock has run out, and our clock may be wrong, so ask.
    const next = locks.reduce(
      (least, { expires }) => Math.min(least, expires - Date.now()),
      MAX_TIMER_MS,
    );
    this.#after('locks', Math.max(next, REOPEN_MS), () => this.#fetchPeople().catch(() => {}));
    this.#onChange();
  }

  /** @param {Message} event */
  receive({ header, body }) {
    if (header.scene !== this.uid || !this.#confirmed) return;
    if (header.type === 'revision') this.#advance(this.#confirmed, header, body);
    else if (header.type === 'locks') this.setLocks(header.locks);
    else if (header.type === 'scene')
      Object.assign(this, { name: header.name, archived: header.archived });
    else if (header.type === 'presence' && header.left) this.people.delete(header.connection);
    else if (header.type === 'presence')
      this.people.set(header.connection, /** @type {Person} */ (header));
    this.#onChange();
  }

  /**
   * @param {Scene} scene
   * @param {Header} header
   * @param {string} body
   */
  #advance(scene, header, body) {
    /** @type {{changed: Entity[], deleted: string[], settings?: Entity['data']}} */
    const { changed = [], deleted = [], settings } = JSON.parse(body || '{}');
    for (const entity of changed) scene.entities.set(entity.id, entity);
    for (const id of deleted) scene.entities.delete(id);
    if (settings) scene.settings = settingsEntity(settings);
    this.revision = header.revision;
    this.#shown = null;

    if (header.author !== this.#connection.user) this.#noteRecent(header.author, changed);
    if (header.schema_text) this.open();
    // An edit of a field in conflict changes that conflict's current value too.
    else if (
      header.conflicts?.length ||
      header.resolved?.length ||
      this.#touchesConflict(changed, deleted)
    ) {
      this.#fetchConflicts().catch(() => {});
    }
  }

  /**
   * @param {Entity[]} changed
   * @param {string[]} deleted
   */
  #touchesConflict(changed, deleted) {
    const ids = new Set([...changed.map(({ id }) => id), ...deleted]);
    return this.conflicts.some(({ entity }) => ids.has(entity));
  }

  /**
   * @param {string} user
   * @param {Entity[]} changed
   */
  #noteRecent(user, changed) {
    this.recent.set(
      user,
      changed.slice(0, MAX_SHARED_SELECTION).map(({ id }) => id),
    );
    this.#after(`recent ${user}`, RECENT_MS, () => {
      this.recent.delete(user);
      this.#onChange();
    });
  }

  async #fetchConflicts() {
    this.conflicts = (await this.ask('conflicts', { view: 'json' })).header.conflicts;
    this.#onChange();
  }

  async #fetchPeople() {
    /** @type {Header & {people?: Person[]}} */
    const { people = [], locks } = (await this.ask('who')).header;
    this.people = new Map(people.map((person) => [person.connection, person]));
    this.setLocks(locks);
  }

  // Presence is a courtesy: if this fails, the next connection sends it again.
  #shareSelection() {
    this.ask('select', { selection: [...this.selection].slice(0, MAX_SHARED_SELECTION) }).catch(
      () => {},
    );
  }

  /**
   * Replaces the timer of this name.
   * @param {string} name
   * @param {number} milliseconds
   * @param {() => void} action
   */
  #after(name, milliseconds, action) {
    clearTimeout(this.#timers.get(name));
    if (!this.#closed) this.#timers.set(name, setTimeout(action, milliseconds));
  }
}
