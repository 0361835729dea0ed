// What an edit does to a scene, in a form that can be shown before the server has answered, and
// turned round to show an undo. Only the server decides: an effect is a guess at what it will say.

import { partsOf, sameValue, SETTINGS_ID, valueAt, withValue } from './entity.js';

/** @import {Change} from './diff.js' */
/** @import {Entity, Path, Scene, Value} from './types.js' */

/**
 * A field's effect shows only where the scene holds its `from`, as the server would apply it,
 * unless it is `blind`.
 * @typedef {{kind: 'field', id: string, path: Path, from?: Value, to?: Value, blind?: boolean}} FieldEffect
 * @typedef {{kind: 'parent', id: string, from: string | null, to: string | null}} ParentEffect
 * @typedef {{kind: 'entity', id: string, from: Entity | null, to: Entity | null}} EntityEffect
 * @typedef {{kind: 'settled', conflicts: number[], from: boolean, to: boolean}} SettledEffect
 * @typedef {FieldEffect | ParentEffect | EntityEffect | SettledEffect} Effect
 */

/** @type {(change: Change) => Effect} */
export const effectOf = ({ entity, path, from, to }) =>
  path
    ? { kind: 'field', id: entity.id, path, from, to }
    : { kind: 'entity', id: entity.id, from: entity, to: null };

/** @type {(entity: Entity) => Effect} */
export const creationOf = (entity) => ({ kind: 'entity', id: entity.id, from: null, to: entity });

/** @type {(preview: {id: string, path?: Path, to?: Value, entity?: Entity | null}) => Effect} */
export const upgradePreview = ({ id, path, to, entity = null }) =>
  path
    ? { kind: 'field', id, path, to, blind: true }
    : { kind: 'entity', id, from: null, to: entity };

/** @type {(effects: Effect[]) => Effect[]} */
export const inverse = (effects) =>
  effects
    .map((effect) => /** @type {Effect} */ ({ ...effect, from: effect.to, to: effect.from }))
    .reverse();

/** @type {(entity: Entity | undefined, effect: Exclude<Effect, SettledEffect>) => Entity | null | undefined} */
function after(entity, effect) {
  if (effect.kind === 'entity') return effect.to && (entity ?? effect.to);
  if (!entity) return entity;
  if (effect.kind === 'parent')
    return entity.parent === effect.from ? { ...entity, parent: effect.to } : entity;
  const applies = effect.blind || sameValue(valueAt(entity, effect.path), effect.from);
  return applies ? withValue(entity, effect.path, effect.to) : entity;
}

/** @type {(scene: Scene, effects: Effect[]) => Scene} */
export function withEffects(scene, effects) {
  const entities = new Map(scene.entities).set(SETTINGS_ID, scene.settings);
  for (const effect of effects) {
    if (effect.kind === 'settled') continue;
    const entity = after(entities.get(effect.id), effect);
    if (entity) entities.set(effect.id, entity);
    else entities.delete(effect.id);
  }
  const settings = entities.get(SETTINGS_ID) ?? scene.settings;
  entities.delete(SETTINGS_ID);
  return { ...scene, entities, settings };
}

/**
 * What turns one version of an entity into another. Either may be absent.
 * @type {(before: Entity | undefined, later: Entity | undefined) => Effect[]}
 */
export function effectsBetween(before, later) {
  if (!before || !later) {
    const id = (before ?? later)?.id;
    return id === undefined
      ? []
      : [{ kind: 'entity', id, from: before ?? null, to: later ?? null }];
  }
  const { id } = later;
  /** @type {(path: Path, from: Value | undefined, to: Value | undefined) => Effect[]} */
  const walk = (path, from, to) => {
    if (sameValue(from, to)) return [];
    const [old, now] = [partsOf(before, path, from), partsOf(later, path, to)];
    if (!old || !now) return [{ kind: 'field', id, path, from, to }];
    const [oldParts, parts] = [new Map(old), new Map(now)];
    return [...new Set([...oldParts.keys(), ...parts.keys()])].flatMap((key) =>
      walk([...path, key], oldParts.get(key), parts.get(key)),
    );
  };
  const effects = walk([], before.data, later.data);
  if (before.parent !== later.parent)
    effects.push({ kind: 'parent', id, from: before.parent, to: later.parent });
  return effects;
}
