// Fills a catalog from the open scene at once, and from its neighbours in the background, the first
// time that it is wanted.

import { RequestError } from '../net/connection.js';
import { Catalog } from './catalog.js';
import { readSnapshot } from './entity.js';
import { scenesBeside } from './project.js';

/** @import {Connection} from '../net/connection.js' */
/** @import {Level} from './level.js' */
/** @import {Scene} from './types.js' */

// Each neighbour costs a whole snapshot.
const MAX_SCENES = 30;
const MAX_ENTITIES = 10_000;

/** @param {Scene} scene The first key of an entity is the id or the name, as its engine spells that. */
const engineOf = ({ entities }) =>
  Object.keys(entities.values().next().value?.data ?? {})
    .slice(0, 2)
    .join();

export class Learning {
  #connection;
  #level;
  #onChange;
  #catalog = new Catalog();
  #learntAt = -1;
  #fetched = false;

  /**
   * @param {Connection} connection
   * @param {Level} level
   * @param {() => void} onChange
   */
  constructor(connection, level, onChange) {
    this.#connection = connection;
    this.#level = level;
    this.#onChange = onChange;
  }

  get catalog() {
    const { scene, revision } = this.#level;
    if (scene && revision !== this.#learntAt) this.#catalog.learn(scene);
    this.#learntAt = revision;
    if (scene && !this.#fetched && this.#connection.online) this.#fetchNeighbours(scene);
    return this.#catalog;
  }

  /**
   * Those of its project; or, outside any, those that are written as it is.
   * @param {Scene} own
   */
  async #fetchNeighbours(own) {
    this.#fetched = true;
    try {
      const scenes = await scenesBeside(this.#connection, this.#level.name);
      const self = scenes.find(({ scene }) => scene === this.#level.uid);
      const neighbours = scenes.filter(
        (other) =>
          other !== self &&
          !other.archived &&
          other.project === self?.project &&
          other.schema === self?.schema,
      );
      let budget = MAX_ENTITIES;
      let count = 0;
      for (const { scene, entities } of neighbours.sort((a, b) => b.entities - a.entities)) {
        if (entities > budget / 2 || ++count > MAX_SCENES) continue;
        budget -= entities;
        const other = readSnapshot(
          (await this.#connection.request('export', { scene, view: 'json' })).body,
        );
        if (self?.project || engineOf(other) === engineOf(own)) this.#catalog.learn(other);
      }
      this.#onChange();
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      this.#fetched = this.#connection.online;
    }
  }
}
