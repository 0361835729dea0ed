// A scene that the page follows: the server's latest revision and what is in conflict. `scene` shows
// our unanswered edits and colleagues' drags on top; the server alone merges them.

import { cachedScene, cacheRevision, cacheSnapshot } from '../net/cache.js';
import { RequestError } from '../net/connection.js';
import { effectsBetween, withEffects } from './effects.js';
import { readSnapshot, settingsEntity } from './entity.js';
import { Presence } from './presence.js';
import { Previews } from './previews.js';

/** @import {Effect} from './effects.js' */
/** @import {Conflict, Defaults, Entity, Header, Message, Scene} from './types.js' */
/** @import {Connection} from '../net/connection.js' */
/** @import {Outbox} from '../net/outbox.js' */

const REOPEN_MS = 2000;
// The cache gets a fresh snapshot after this many revisions.
const CACHED_REVISIONS = 1000;

/**
 * Carries a revision out.
 * @param {Scene} scene
 * @param {string} body
 * @returns {(Entity | undefined)[][]} Each entity that it touched, before and after.
 */
function advance(scene, body) {
  /** @type {{changed?: Entity[], deleted?: string[], settings?: Entity['data']}} */
  const { changed = [], deleted = [], settings } = JSON.parse(body || '{}');
  const pairs = [
    ...changed.map((entity) => [scene.entities.get(entity.id), entity]),
    ...deleted.map((id) => [scene.entities.get(id), undefined]),
  ];
  for (const entity of changed) scene.entities.set(entity.id, entity);
  for (const id of deleted) scene.entities.delete(id);
  if (settings) pairs.push([scene.settings, (scene.settings = settingsEntity(settings))]);
  return pairs;
}

export class Level {
  uid = '';
  revision = 0;
  archived = false;
  /** Why it cannot be opened. */
  failure = '';
  /** @type {Defaults} */
  defaults = { entity: settingsEntity(null), fields: [], settings: [], parent: [], derived: [] };
  /** @type {(batch: string, effects: Effect[]) => void} */
  onOwnRevision = () => {};
  /** @type {() => void} Called once the server has sent a snapshot. */
  onOpen = () => {};

  #connection;
  #outbox;
  #onChange;
  /** @type {Scene | null} Follows the server, and so is modified; it is never handed out. */
  #confirmed = null;
  /** @type {Scene | null} */
  #shown = null;
  /** @type {Map<number, Conflict>} */
  #conflicts = new Map();
  /** @type {{list: Conflict[], entities: Set<string>} | null} */
  #unsettled = null;
  /** @type {Effect[]} */
  #draft = [];
  #cachedAt = 0;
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
    this.presence = new Presence(connection, (type, fields) => this.ask(type, fields), onChange);
    this.previews = new Previews((body) =>
      connection.request('preview', { scene: this.uid }, body),
    );
  }

  /** Null until it has been opened. */
  get scene() {
    if (this.#confirmed && !this.#shown) {
      const ours = [...this.#pending(), ...this.#draft];
      this.#shown = withEffects(this.#confirmed, [...ours, ...this.previews.beside(ours)]);
    }
    return this.#shown;
  }

  /** The open conflicts, less those that our unanswered edits settle, and their entities. */
  get conflicts() {
    if (!this.#unsettled) {
      const settled = new Map();
      for (const effect of this.#pending()) {
        if (effect.kind === 'settled') effect.conflicts.forEach((id) => settled.set(id, effect.to));
      }
      const list = [...this.#conflicts.values()].filter(({ id }) => !settled.get(id));
      this.#unsettled = { list, entities: new Set(list.map(({ entity }) => entity)) };
    }
    return this.#unsettled;
  }

  /** Whether everything so far has reached the server. */
  get idle() {
    return this.#connection.online && this.#outbox.waiting.length === 0;
  }

  /**
   * Shows changes that are not in the outbox yet, such as the pointer's latest position.
   * @param {Effect[]} effects
   */
  showDraft(effects) {
    this.#draft = effects;
    this.refresh();
  }

  /** To be called when the outbox or the connection has changed. */
  refresh() {
    if (!this.#connection.online) this.previews.clear();
    if (this.idle) this.previews.settle();
    this.#shown = this.#unsettled = null;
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
      const defaults = (await this.ask('defaults')).body;
      const { header, body } = await this.ask('open', {
        view: 'json',
        presence: true,
        previews: true,
      });
      this.#start(header, body, defaults);
      if (this.#closed) return this.close();
      cacheSnapshot(this.#connection.user, { header, body, defaults });
      this.onOpen();
      await Promise.all([this.#fetchConflicts(), this.presence.open()]);
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      if (!error.passing) this.failure = error.message;
      else setTimeout(() => this.#closed || !this.#connection.online || this.open(), REOPEN_MS);
    }
    return this.#onChange();
  }

  /** Shows the scene as this browser last had it, until the server can be reached. */
  async openCached() {
    const cached = this.#confirmed ? null : await cachedScene(this.#connection.user, this.name);
    if (this.#confirmed || this.#connection.online) return;
    if (!cached) {
      if (this.#connection.state === 'offline')
        this.failure = 'The server cannot be reached, and this browser has no copy of the scene.';
      this.#onChange();
      return;
    }
    const scene = this.#start(cached.header, cached.body, cached.defaults);
    for (const body of cached.later) advance(scene, body);
    this.revision += cached.later.length;
  }

  close() {
    this.#closed = true;
    this.presence.close();
    if (this.uid) this.ask('close').catch(() => {});
  }

  /** @param {Message} event */
  receive({ header, body }) {
    if (header.scene !== this.uid || !this.#confirmed) return;
    if (header.type === 'revision') this.#advance(this.#confirmed, header, body);
    else if (header.type === 'preview') this.#showPreview(header, body);
    else if (header.type === 'scene')
      Object.assign(this, { name: header.name, archived: header.archived });
    else this.presence.receive(header);
    this.#onChange();
  }

  #pending() {
    return this.#outbox.waiting.flatMap(({ fields, effects }) =>
      fields.scene === this.uid ? effects : [],
    );
  }

  /** @type {(header: Header, body: string, defaults: string) => Scene} */
  #start(header, body, defaults) {
    this.uid = header.scene;
    this.name = header.name;
    this.archived = Boolean(header.archived);
    this.revision = this.#cachedAt = header.revision;
    this.failure = '';
    this.defaults = { ...this.defaults, no_hierarchy: undefined, ...JSON.parse(defaults) };
    this.previews.clear();
    this.#confirmed = readSnapshot(body);
    this.refresh();
    return this.#confirmed;
  }

  /** @type {(scene: Scene, header: Header, body: string) => void} */
  #advance(scene, header, body) {
    const { user } = this.#connection;
    const pairs = advance(scene, body);
    this.revision = header.revision;
    this.#shown = null;
    cacheRevision(user, this.name, header.revision, body);

    if (header.author === user) {
      const effects = pairs.flatMap(([before, after]) => effectsBetween(before, after));
      this.onOwnRevision(header.batch, effects);
    } else {
      this.presence.noteWork(
        header.author,
        pairs.flatMap(([, after]) => after?.id ?? []),
      );
    }
    for (const id of header.resolved ?? []) this.#conflicts.delete(id);
    for (const conflict of header.conflicts ?? []) this.#conflicts.set(conflict.id, conflict);
    if (header.resolved || header.conflicts) this.#unsettled = null;
    if (header.more) this.#fetchConflicts().catch(() => {});
    if (
      header.schema_text ||
      header.dialect ||
      header.revision === this.#cachedAt + CACHED_REVISIONS
    )
      this.open();
  }

  /** @type {(header: Header, body: string) => void} */
  #showPreview({ connection, user }, body) {
    const ids = this.previews.receive(connection, body);
    if (body && user !== this.#connection.user) this.presence.noteWork(user, ids);
    this.#shown = null;
  }

  // Events go on arriving between the pages, so each page replaces only its own range of ids.
  async #fetchConflicts() {
    for (let after = 0, more = true; more;) {
      const { header } = await this.ask('conflicts', { view: 'json', after });
      /** @type {Conflict[]} */
      const page = header.conflicts;
      more = Boolean(header.more) && page.length > 0;
      const last = more ? page[page.length - 1].id : Infinity;
      const others = [...this.#conflicts.values()].filter(({ id }) => id <= after || id > last);
      const all = [...others, ...page].sort((a, b) => a.id - b.id);
      this.#conflicts = new Map(all.map((conflict) => [conflict.id, conflict]));
      after = last;
    }
    this.refresh();
  }
}
