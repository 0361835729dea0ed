// Reads an entity's fields by the paths that diffs use, and makes changed copies of it.

/** @import {Entity, Path, Scene, Value, ValueMap} from './types.js' */

export const SETTINGS_ID = 'scene';
const NAME_KEY = /^(tag|name|entity|actor)$/i;

/** @type {(value: Value | undefined) => value is ValueMap} */
export const isMap = (value) =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** @param {Value | undefined} value */
export const isNumber = (value) =>
  typeof value === 'string' && /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(value);

/** @type {(value: Value | undefined) => value is string[]} */
export const isVector = (value) =>
  Array.isArray(value) && value.length >= 2 && value.length <= 4 && value.every(isNumber);

/**
 * A map's own entry. Keys are users' text, so "constructor" must not find Object's.
 * @param {Value | undefined} map
 * @param {string} key
 */
export const entry = (map, key) => (isMap(map) && Object.hasOwn(map, key) ? map[key] : undefined);

/** @type {(a: Path, b: Path) => boolean} */
export const samePath = (a, b) => a.length === b.length && a.every((key, i) => key === b[i]);

/** @type {(a: Value | undefined, b: Value | undefined) => boolean} */
export const sameValue = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

/** @type {(entity: Entity, path: Path) => {keys: string[], wrapped?: boolean} | undefined} */
const keyingAt = (entity, path) => entity.keyed?.find((list) => samePath(list.path, path));

/**
 * The parts of a map or keyed list, each under its key in a path; null for a single field.
 * @param {Entity} entity
 * @param {Path} path
 * @param {Value | undefined} value What lies at `path`.
 * @returns {[string, Value][] | null}
 */
export function partsOf(entity, path, value) {
  if (isMap(value)) return Object.entries(value);
  const keying = Array.isArray(value) && keyingAt(entity, path);
  if (!keying) return null;
  return value.map((item, i) => [
    keying.keys[i],
    keying.wrapped && isMap(item) ? Object.values(item)[0] : item,
  ]);
}

/**
 * @param {Entity} entity
 * @param {Path} path
 * @returns {Value | undefined}
 */
export function valueAt(entity, path) {
  /** @type {Value | undefined} */
  let value = entity.data;
  for (const [depth, key] of path.entries()) {
    value = isMap(value)
      ? entry(value, key)
      : partsOf(entity, path.slice(0, depth), value)?.find((part) => part[0] === key)?.[1];
  }
  return value;
}

/**
 * Every single field, in the file's order.
 * @param {Entity} entity
 * @param {Path} path
 * @param {Value} value
 * @returns {{path: Path, value: Value}[]}
 */
export function fieldsOf(entity, path = [], value = entity.data) {
  const parts = partsOf(entity, path, value);
  if (!parts) return [{ path, value }];
  return parts.flatMap(([key, part]) => fieldsOf(entity, [...path, key], part));
}

/**
 * Where an entity states its name. Some engines open the entity with it, and state it again.
 * @param {Entity} entity
 */
export const namePaths = (entity) =>
  fieldsOf(entity)
    .filter(({ path, value }) => (value ?? '') === entity.name && NAME_KEY.test(path.at(-1) ?? ''))
    .map(({ path }) => path)
    .filter((path, i) => i === 0 || path.length === 1);

/**
 * A copy with `to` at `path`, or with nothing there when `to` is undefined.
 * @param {Entity} entity
 * @param {Path} path
 * @param {Value | undefined} to
 * @returns {Entity}
 */
export function withValue(entity, path, to) {
  let keyed = entity.keyed;

  /** @type {(value: Value | undefined, depth: number) => Value | undefined} */
  const rebuild = (value, depth) => {
    if (depth === path.length) return to;
    const here = path.slice(0, depth);
    const parts = partsOf(entity, here, value) ?? [];
    const found = parts.findIndex(([key]) => key === path[depth]);
    const part = rebuild(parts[found]?.[1], depth + 1);
    const index = found < 0 ? parts.length : found;
    if (part === undefined) parts.splice(index, 1);
    else parts[index] = [path[depth], part];

    const keying = Array.isArray(value) && keyingAt(entity, here);
    if (!keying) return Object.fromEntries(parts);
    const keys = parts.map(([key]) => key);
    keyed = keyed?.map((list) => (samePath(list.path, here) ? { ...list, keys } : list));
    return parts.map(([key, item]) => (keying.wrapped ? { [key]: item } : item));
  };

  const data = rebuild(entity.data, 0);
  const renamed =
    typeof to === 'string' &&
    NAME_KEY.test(path.at(-1) ?? '') &&
    namePaths(entity).some((named) => samePath(named, path));
  return { ...entity, data: isMap(data) ? data : {}, keyed, name: renamed ? to : entity.name };
}

/**
 * The fields that are spelled differently in two versions, for a person to read.
 * @param {Entity} before
 * @param {Entity} after
 * @returns {{path: Path, from?: Value, to?: Value}[]}
 */
export function differences(before, after) {
  /** @type {Map<string, {path: Path, from?: Value, to?: Value}>} */
  const fields = new Map();
  for (const { path, value } of fieldsOf(before))
    fields.set(JSON.stringify(path), { path, from: value });
  for (const { path, value } of fieldsOf(after)) {
    const key = JSON.stringify(path);
    fields.set(key, { ...fields.get(key), path, to: value });
  }
  return [...fields.values()].filter(({ from, to }) => !sameValue(from, to));
}

/** @type {(data: Value) => Entity} */
export const settingsEntity = (data) => ({
  id: SETTINGS_ID,
  name: 'Scene settings',
  parent: null,
  data: isMap(data) ? data : {},
});

/**
 * @param {string} json A snapshot in the JSON view.
 * @returns {Scene}
 */
export function readSnapshot(json) {
  /** @type {{settings: Value, schema: ValueMap, entities: Entity[]}} */
  const { settings, schema, entities } = JSON.parse(json);
  return {
    entities: new Map(entities.map((entity) => [entity.id, entity])),
    settings: settingsEntity(settings),
    schema,
  };
}

/**
 * The ids of each entity's children. Roots, and entities whose parent is gone, are under null.
 * @param {Map<string, Entity>} entities
 */
export function childrenByParent(entities) {
  /** @type {Map<string | null, string[]>} */
  const children = new Map();
  for (const { id, parent } of entities.values()) {
    const key = parent !== null && entities.has(parent) ? parent : null;
    const siblings = children.get(key);
    if (siblings) siblings.push(id);
    else children.set(key, [id]);
  }
  return children;
}

/**
 * The ids above an entity, nearest first. A file may hold a cycle, which ends the walk.
 * @param {Map<string, Entity>} entities
 * @param {string} id
 */
export function ancestorsOf(entities, id) {
  const chain = new Set([id]);
  for (const link of chain) {
    const parent = entities.get(link)?.parent;
    if (parent && entities.has(parent)) chain.add(parent);
  }
  return [...chain].slice(1);
}

/**
 * The entities, followed by all that lie below them.
 * @type {(entities: Map<string, Entity>, tops: Entity[]) => Entity[]}
 */
export function subtreesOf(entities, tops) {
  const children = childrenByParent(entities);
  const ids = new Set(tops.map(({ id }) => id));
  for (const id of ids) children.get(id)?.forEach((child) => ids.add(child));
  return [...ids].flatMap((id) => entities.get(id) ?? []);
}

/** @type {(value: Value, texts: Set<string>) => boolean} */
export const mentions = (value, texts) =>
  typeof value === 'string'
    ? texts.has(value)
    : Object.values(value ?? {}).some((part) => mentions(part, texts));

/**
 * Roughly how a copy will look, given the new id for each old one. Only the server knows which
 * values are references, so one that could as well be a number is left alone.
 * @type {(entity: Entity, ids: Map<string, string>) => Entity}
 */
export function withIds(entity, ids) {
  /** @type {(key: string, value: Value) => Value} */
  const renewed = (_, value) =>
    typeof value === 'string' && value.length > 6 ? (ids.get(value) ?? value) : value;
  return {
    ...entity,
    id: ids.get(entity.id) ?? entity.id,
    parent: ids.get(entity.parent ?? '') ?? entity.parent,
    data: JSON.parse(JSON.stringify(entity.data), renewed),
  };
}
