// What the scene's schema (docs/schemas.md) says of a field, or else what its value suggests.

import { entry, isMap, isNumber, isVector, partsOf, SETTINGS_ID } from './entity.js';

/** @import {Entity, Path, Value, ValueMap} from './types.js' */

/**
 * @typedef {object} Type
 * @property {string} name As in a schema's file: "vec3", "enum" and so on; or "number", for a guess.
 * @property {boolean} required
 * @property {ValueMap} spec
 */

/**
 * @typedef {object} Field
 * @property {string} key
 * @property {Path} path
 * @property {Value} value
 * @property {Type} type
 * @property {Field[] | null} parts Null for a single field.
 */

/** @type {(value: Value | undefined) => ValueMap} */
const asMap = (value) => (isMap(value) ? value : {});

/**
 * @param {Value | undefined} written A type's name, or a map that describes one.
 * @returns {Type}
 */
function readType(written) {
  if (typeof written === 'string') {
    const name = written.replace(/\?$/, '').replace(/^double$/, 'float');
    return { name, required: !written.endsWith('?'), spec: {} };
  }
  const spec = asMap(written);
  const implied = spec.Fields ? 'map' : spec.Items || spec.Key ? 'list' : 'any';
  const type = readType(typeof spec.Type === 'string' ? spec.Type : implied);
  return {
    ...type,
    required: written !== undefined && type.required && !/^false$/i.test(String(spec.Required)),
    spec,
  };
}

/** @type {(key: string, value: Value, siblings: Value) => string} */
function guessType(key, value, siblings) {
  if (isVector(value)) {
    return `${value.length > 2 && /colou?r|tint|albedo|radiance/i.test(key) ? 'color' : 'vec'}${value.length}`;
  }
  if (typeof value !== 'string') return value === null ? 'string' : 'any';
  if (/^(Data|Value)$/.test(key) && entry(siblings, 'Type') === 'Entity') return 'entity';
  if (/^Parent(ID|Entity)?$/i.test(key)) return 'entity';
  if (/^(true|false)$/i.test(value)) return 'bool';
  return isNumber(value) && !/^(tag|name|text)/i.test(key) ? 'number' : 'string';
}

/** @type {(schema: ValueMap) => Path} */
export function componentsPath({ ComponentsIn: path }) {
  return typeof path === 'string' ? path.split('.') : Array.isArray(path) ? path.map(String) : [];
}

/** @type {(schema: ValueMap, entity: Entity) => Value} */
function rootSpec(schema, entity) {
  if (entity.id === SETTINGS_ID) return { Fields: asMap(schema.Settings) };
  const components = Object.entries(asMap(schema.Components)).map(([name, fields]) => [
    name,
    { Required: 'false', Fields: asMap(fields) },
  ]);
  return componentsPath(schema).reduceRight(
    (inner, key) => ({ Fields: { [key]: inner } }),
    /** @type {Value} */ ({ Fields: Object.fromEntries(components) }),
  );
}

/**
 * The entity as a tree of typed fields.
 * @param {ValueMap} schema
 * @param {Entity} entity
 */
export function describe(schema, entity) {
  /** @type {(path: Path, value: Value, written: Value | undefined, siblings: Value) => Field} */
  const field = (path, value, written, siblings) => {
    const key = path.at(-1) ?? '';
    let type = readType(written);
    if (typeof type.spec.TypedBy === 'string') {
      type = readType(entry(schema.ScriptTypes, String(entry(siblings, type.spec.TypedBy))));
    }
    if (type.name === 'any') type = { ...type, name: guessType(key, value, siblings) };
    const { Fields, Items } = type.spec;
    const parts = partsOf(entity, path, value)?.map(([name, part]) =>
      field([...path, name], part, entry(Fields, name) ?? Items, value),
    );
    return { key, path, value, type, parts: parts ?? null };
  };
  return field([], entity.data, rootSpec(schema, entity), null);
}

/**
 * Why the number `text` cannot be a value of this type, or nothing if it can. The server has the last word.
 * @param {Type} type
 * @param {string} text
 */
export function faultIn({ name, spec }, text) {
  if (name !== 'int') return undefined;
  if (!/^-?\d+$/.test(text)) return `“${text}” is not a whole number.`;
  if (typeof spec.Min === 'string' && BigInt(text) < BigInt(spec.Min))
    return `The least is ${spec.Min}.`;
  if (typeof spec.Max === 'string' && BigInt(text) > BigInt(spec.Max))
    return `The most is ${spec.Max}.`;
  return undefined;
}
