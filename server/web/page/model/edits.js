// Turns what a person does into batches for the outbox. Each change says what its author saw, so
// that the server keeps it as a conflict rather than overwrite someone's work.

import { writeDiff } from './diff.js';
import { ancestorsOf, childrenByParent, namePath, valueAt, withValue } from './entity.js';
import { newId } from './ids.js';
import { newEntityData } from './schema.js';

/** @import {Change} from './diff.js' */
/** @import {Level} from './level.js' */
/** @import {Entity, Header, Path, Preview, Scene, Value} from './types.js' */
/** @import {Outbox} from '../net/outbox.js' */

/** @type {(entities: Entity[]) => string} */
export const nameAll = (entities) =>
  entities.length === 1 ? entities[0].name || 'an entity' : `${entities.length} entities`;

/**
 * Those of `ids` that exist and lie below no other of them.
 * @type {(scene: Scene, ids: Set<string>) => Entity[]}
 */
export const topmost = ({ entities }, ids) =>
  [...ids]
    .filter((id) => !ancestorsOf(entities, id).some((above) => ids.has(above)))
    .flatMap((id) => entities.get(id) ?? []);

/** @type {(change: Change) => Preview} */
export const previewOf = ({ entity: { id }, path, to }) =>
  path ? { id, path, to } : { id, entity: null };

/**
 * "Crate" if no entity has that name, or else "Crate 2", "Crate 3" and so on.
 * @type {(scene: Scene, name: string) => string}
 */
function unusedName(scene, name) {
  const taken = new Set(Array.from(scene.entities.values(), (entity) => entity.name));
  const stem = name.replace(/ \d+$/, '');
  let unused = name;
  for (let number = 2; taken.has(unused); number++) unused = `${stem} ${number}`;
  return unused;
}

export class Edits {
  #level;
  #outbox;
  /** @type {number[]} The revisions that our latest undos made. */
  #undos = [];

  /**
   * @param {Level} level
   * @param {Outbox} outbox
   */
  constructor(level, outbox) {
    this.#level = level;
    this.#outbox = outbox;
  }

  get canRedo() {
    return this.#undos.length > 0;
  }

  /**
   * @param {string} label
   * @param {Change[]} changes
   * @param {string} [gesture]
   */
  submit(label, changes, gesture) {
    // What the server put into a provisional entity is unknown, and nobody else has seen it.
    const sent = changes.map((change) =>
      change.entity.provisional ? { ...change, from: undefined } : change,
    );
    this.#add(
      label,
      'submit',
      { message: label, gesture },
      changes.map(previewOf),
      writeDiff(sent),
    );
  }

  /**
   * Sets, adds or, when `to` is undefined, removes a field or a component.
   * @param {Entity} entity As its editor saw it.
   * @param {Path} path
   * @param {Value | undefined} to
   */
  set(entity, path, to) {
    const from = valueAt(entity, path);
    if (JSON.stringify(from) === JSON.stringify(to)) return;
    const kind = from === undefined ? 'Add' : to === undefined ? 'Remove' : 'Set';
    const field = path.at(/^(Data|Value)$/.test(path.at(-1) ?? '') ? -2 : -1);
    const preposition = { Add: 'to', Remove: 'from', Set: 'of' }[kind];
    this.submit(`${kind} ${field} ${preposition} ${nameAll([entity])}`, [
      { kind, entity, path, from, to },
    ]);
  }

  /**
   * Makes an entity, which is a copy of `original` and its descendants if that is given.
   * @param {Scene} scene
   * @param {Entity} [original]
   * @returns {string} Its id.
   */
  create(scene, original) {
    const id = newId(scene);
    const name = unusedName(scene, original?.name || 'Entity');
    const model = original ?? {
      id,
      name: 'Entity',
      parent: null,
      data: newEntityData(scene.schema),
    };
    const path = namePath(model);
    const entity = {
      ...(path ? withValue(model, path, name) : model),
      id,
      name,
      provisional: true,
    };
    const label = original ? `Duplicate ${nameAll([original])}` : `Create ${name}`;
    this.#add(label, 'create', { entity: id, name, copy: original?.id, message: label }, [
      { id, entity },
    ]);
    return id;
  }

  /**
   * Deletes entities with their descendants.
   * @param {Scene} scene
   * @param {Entity[]} entities
   */
  delete(scene, entities) {
    const children = childrenByParent(scene.entities);
    const ids = new Set(entities.map(({ id }) => id));
    for (const id of ids) children.get(id)?.forEach((child) => ids.add(child));
    const doomed = [...ids].flatMap((id) => scene.entities.get(id) ?? []);
    this.submit(
      `Delete ${nameAll(entities)}`,
      doomed.map((entity) => ({ kind: 'Delete', entity, from: entity.data })),
    );
  }

  undo() {
    this.#outbox.add({
      label: 'Undo',
      type: 'undo',
      fields: { scene: this.#level.uid, further: true },
    });
  }

  redo() {
    const at = this.#undos.pop();
    if (at)
      this.#outbox.add({ label: 'Redo', type: 'undo', fields: { scene: this.#level.uid, at } });
  }

  /** @param {number} revision The one that an undo of ours made. */
  noteUndo(revision) {
    this.#undos.push(revision);
  }

  /** @param {number} at */
  restore(at) {
    this.#add(`Restore revision ${at}`, 'restore', { at });
  }

  /**
   * @param {number[]} conflicts
   * @param {boolean} take
   */
  resolve(conflicts, take) {
    this.#add(take ? 'Take the waiting change' : 'Keep the scene as it is', 'resolve', {
      conflicts,
      take,
    });
  }

  /**
   * @param {string} label
   * @param {string} type
   * @param {Header} fields
   * @param {Preview[]} [previews]
   * @param {string} [body]
   */
  #add(label, type, fields, previews, body) {
    this.#undos = [];
    this.#outbox.add({
      label,
      type,
      fields: { scene: this.#level.uid, ...fields },
      previews,
      body,
    });
  }
}
