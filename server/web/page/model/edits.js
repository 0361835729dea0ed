// Turns what a person does into batches for the outbox, each one step to undo. Every change says
// what its author saw, so that the server keeps it as a conflict rather than overwrite someone's work.

import { changeOf, writeDiff, writePlan } from './diff.js';
import { creationOf, effectOf } from './effects.js';
import { ancestorsOf, mentions, namePaths, subtreesOf, withIds } from './entity.js';
import { Gesture } from './gesture.js';
import { idMaker } from './ids.js';
import { UndoStack } from './undo.js';

/** @import {Change, Plan} from './diff.js' */
/** @import {Effect} from './effects.js' */
/** @import {Level} from './level.js' */
/** @import {Entity, Header, Scene} from './types.js' */
/** @import {Part} from './undo.js' */
/** @import {Outbox} from '../net/outbox.js' */

const MAX_NAME_IN_LABEL = 80;

/** @type {(entities: Entity[]) => string} */
export const nameAll = (entities) =>
  entities.length === 1
    ? [...entities[0].name].slice(0, MAX_NAME_IN_LABEL).join('') || 'an entity'
    : `${entities.length.toLocaleString('en')} entities`;

/**
 * Those of `ids` that exist and lie below no other of them.
 * @type {(entities: Map<string, Entity>, ids: Set<string>) => Entity[]}
 */
export const topmost = (entities, ids) =>
  [...ids]
    .filter((id) => !ancestorsOf(entities, id).some((above) => ids.has(above)))
    .flatMap((id) => entities.get(id) ?? []);

/**
 * Gives "Crate" if no entity has that name, or else "Crate 2", "Crate 3" and so on.
 * @type {(scene: Scene) => (name: string) => string}
 */
function nameMaker(scene) {
  const taken = new Set(Array.from(scene.entities.values(), (entity) => entity.name));
  /** @type {Map<string, number>} */
  const next = new Map();
  return (name) => {
    const stem = name.replace(/ \d+$/, '');
    let unused = name;
    while (taken.has(unused)) {
      const number = next.get(stem) ?? 2;
      next.set(stem, number + 1);
      unused = `${stem} ${number}`;
    }
    taken.add(unused);
    return unused;
  };
}

/** @type {(entity: Entity, name: string) => Change[]} */
const renaming = (entity, name) =>
  namePaths(entity).flatMap((path) => changeOf(entity, path, name));

/**
 * What the server put into a provisional entity is unknown, and nobody else has seen it.
 * @type {(change: Change) => Change}
 */
const asSent = (change) => (change.entity.provisional ? { ...change, from: undefined } : change);

export class Edits {
  stack = new UndoStack(
    (label, batches, effects) =>
      this.#add(label, 'undo', { batches, message: label }, effects).batch,
  );
  #level;
  #outbox;

  /**
   * @param {Level} level
   * @param {Outbox} outbox
   */
  constructor(level, outbox) {
    this.#level = level;
    this.#outbox = outbox;
    level.onOwnRevision = (batch, effects) => this.stack.learn(batch, effects);
  }

  /**
   * Sends changes that are only part of a step.
   * @type {(label: string, changes: Change[], gesture?: string) => Part}
   */
  send(label, changes, gesture) {
    const body = writeDiff(changes.map(asSent));
    return this.#add(label, 'submit', { message: label, gesture }, changes.map(effectOf), body);
  }

  /**
   * @param {string} label
   * @param {Change[]} changes
   * @param {boolean} [repeated] It comes from a key that is held down, and joins the step before.
   */
  submit(label, changes, repeated) {
    if (changes.length === 0) return;
    const last = this.stack.done.at(-1);
    if (repeated && last?.label === label) last.parts.push(this.send(label, changes));
    else this.stack.push({ label, parts: [this.send(label, changes)] });
  }

  /** @param {string} label */
  begin(label) {
    return new Gesture(this.#level, this, label);
  }

  /** @type {(entity: Entity, name: string) => void} */
  rename(entity, name) {
    const label = `Rename ${nameAll([entity])} to ${nameAll([{ ...entity, name }])}`;
    this.submit(label, renaming(entity, name));
  }

  /**
   * @param {Scene} scene
   * @param {string} stem Of its name.
   * @param {(entity: Entity) => Change[]} furnish What else to do to it.
   * @returns {string} Its id.
   */
  create(scene, stem, furnish) {
    const blank = this.#level.defaults.entity;
    const [id, name] = [idMaker(scene, blank)(), nameMaker(scene)(stem)];
    const entity = { ...withIds(blank, new Map([[blank.id, id]])), provisional: true };
    const effects = [creationOf(entity), ...renaming(entity, name).map(effectOf)];
    this.#edit(`Create ${name}`, { New: [{ Id: id, Name: name }] }, furnish(entity), effects);
    return id;
  }

  /**
   * Copies entities. References among them lead to the copies.
   * @param {Scene} scene
   * @param {Entity[]} originals With all of their descendants.
   * @param {((copy: Entity, original: Entity) => Change[]) | null} place Given when they come from
   *   the clipboard, and not from this scene. It is called for each that becomes a root.
   * @returns {string[]} The ids of the topmost copies.
   */
  copy(scene, originals, place) {
    const [newId, newName] = [idMaker(scene, this.#level.defaults.entity), nameMaker(scene)];
    const ids = new Map(originals.map(({ id }) => [id, newId()]));
    const pairs = originals.map((original) => {
      const top = !ids.has(original.parent ?? '');
      const copy = { ...withIds(original, ids), provisional: true };
      if (top && place) copy.parent = null;
      return { original, copy, top };
    });
    const tops = pairs.filter(({ top }) => top);
    const changes = tops.flatMap(({ original, copy }) => [
      ...(copy.name ? renaming(copy, newName(copy.name)) : []),
      ...(place?.(copy, original) ?? []),
    ]);
    const Copies = pairs.map(({ original, copy }) => ({
      Id: copy.id,
      Of: original.id,
      ...(place && { Entity: original.data }),
    }));
    const label = `${place ? 'Paste' : 'Duplicate'} ${nameAll(tops.map(({ original }) => original))}`;
    const effects = pairs.map(({ copy }) => creationOf(copy));
    this.#edit(label, { Copies }, changes, effects, originals);
    return tops.map(({ copy }) => copy.id);
  }

  /**
   * Deletes entities with their descendants. The server clears the references to them that the
   * author could see; a reference or a child that is newer makes it a conflict.
   * @type {(scene: Scene, entities: Entity[]) => void}
   */
  delete(scene, entities) {
    const doomed = subtreesOf(scene.entities, entities);
    const ids = new Set(doomed.map(({ id }) => id));
    const Referrers = [scene.settings, ...scene.entities.values()]
      .filter(({ id, data }) => !ids.has(id) && mentions(data, ids))
      .map(({ id }) => id);
    /** @type {Change[]} */
    const changes = doomed.map((entity) => ({ kind: 'Delete', entity, from: entity.data }));
    this.#edit(`Delete ${nameAll(entities)}`, { Referrers }, changes, []);
  }

  /**
   * @param {Entity[]} entities
   * @param {Entity | null} parent
   * @param {Change[]} changes Which keep them where they are in the world.
   */
  reparent(entities, parent, changes) {
    const to = parent?.id ?? null;
    const label = `Move ${nameAll(entities)} ${parent ? `into ${nameAll([parent])}` : 'to the top'}`;
    const Parents = entities.map(({ id, parent: from }) => ({ Id: id, From: from, To: to }));
    /** @type {Effect[]} */
    const effects = entities.map(({ id, parent: from }) => ({ kind: 'parent', id, from, to }));
    this.#edit(label, { Parents }, changes, effects);
  }

  /** @param {number} at */
  restore(at) {
    this.#step(`Restore revision ${at}`, 'restore', { at }, []);
  }

  /**
   * @param {string} label
   * @param {number[]} conflicts
   * @param {boolean} take
   * @param {Effect[]} effects On the scene, as far as they can be foreseen.
   */
  resolve(label, conflicts, take, effects) {
    /** @type {Effect} */
    const settled = { kind: 'settled', conflicts, from: false, to: true };
    this.#step(label, 'resolve', { conflicts, take }, [...effects, settled]);
  }

  /** @type {(label: string, plan: Plan, changes: Change[], effects: Effect[], quoted?: Entity[]) => void} */
  #edit(label, plan, changes, effects, quoted = []) {
    const body = writePlan(plan, quoted, changes.map(asSent));
    this.#step(label, 'edit', { message: label }, [...effects, ...changes.map(effectOf)], body);
  }

  /** @type {(label: string, type: string, fields: Header, effects: Effect[], body?: string) => void} */
  #step(label, type, fields, effects, body) {
    this.stack.push({ label, parts: [this.#add(label, type, fields, effects, body)] });
  }

  /** @type {(label: string, type: string, fields: Header, effects: Effect[], body?: string) => Part} */
  #add(label, type, fields, effects, body) {
    const edit = { label, type, fields: { scene: this.#level.uid, ...fields }, effects, body };
    return { batch: this.#outbox.add(edit), effects };
  }
}
