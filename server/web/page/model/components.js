// Finds an entity's components, which may be its own keys, the keys of one map, or items of a list.

import { entry, isMap, partsOf } from './entity.js';

/** @import {Entity, Path, Value, ValueMap} from './types.js' */

/**
 * @typedef {object} Component
 * @property {string} kind As the file spells it.
 * @property {Path | null} path Null in a list with no keys, which no path leads into.
 * @property {ValueMap} fields
 */

const HOLDER = /^(Entity|Actor|Components)$/i;
/** The field that names a script's class. */
export const CLASS_KEY = /^(class|module|script)_?name$/i;

/**
 * "struct Moon::SpriteComponent" gives "sprite".
 * @param {string} kind
 */
export const plainName = (kind) =>
  kind
    .slice(kind.lastIndexOf(':') + 1)
    .replace(/component|[\s_]/gi, '')
    .toLowerCase();

/**
 * A component that is an item of a list may carry its kind inside. A second of one kind is "Kind#2".
 * @type {(key: string, value: Value) => string}
 */
export function kindOf(key, value) {
  const inner = entry(value, 'ComponentName') ?? entry(value, 'Component');
  return typeof inner === 'string' ? inner : key.replace(/#\d+$/, '');
}

/** @type {(key: string, value: Value) => boolean} */
export const holdsComponents = (key, value) =>
  HOLDER.test(key) && typeof value === 'object' && value !== null;

/** @type {(entity: Entity, path?: Path, value?: Value) => Component[]} */
export function componentsOf(entity, path = [], value = entity.data) {
  const parts = partsOf(entity, path, value);
  if (parts) {
    return parts.flatMap(([key, part]) => {
      if (holdsComponents(key, part)) return componentsOf(entity, [...path, key], part);
      return isMap(part) ? [{ kind: kindOf(key, part), path: [...path, key], fields: part }] : [];
    });
  }
  return (Array.isArray(value) ? value : []).filter(isMap).map((item) => {
    const [key, inner] = Object.entries(item)[0] ?? ['', null];
    const kind = kindOf(key, item);
    return { kind, path: null, fields: kind === key && isMap(inner) ? inner : item };
  });
}
