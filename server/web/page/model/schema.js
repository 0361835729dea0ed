// What the scene's schema (docs/schemas.md) says of a field, or else what its value suggests.

import { entry, isMap, isNumber, isVector, partsOf, SETTINGS_ID } from './entity.js';

/** @import {Entity, Path, Value, ValueMap} from './types.js' */

/**
 * @typedef {object} Type
 * @property {string} name As in a schema's file: "vec3", "enum" and so on.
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
  return isNumber(value) && !/^(tag|name|text)/i.test(key) ? 'float' : 'string';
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
 * @param {Value | undefined} written
 * @returns {Value}
 */
function defaultOf(written) {
  const { name, spec } = readType(written);
  if (spec.Default !== undefined) return spec.Default;
  if (/^(vec|color)\d$/.test(name)) return Array(Number(name.at(-1))).fill('0');
  if (name === 'enum') return Array.isArray(spec.Values) ? spec.Values[0] : '';
  if (name === 'list') return [];
  if (name === 'map') {
    const wanted = Object.entries(asMap(spec.Fields)).filter(
      ([, field]) => readType(field).required || entry(field, 'Default') !== undefined,
    );
    return Object.fromEntries(wanted.map(([key, field]) => [key, defaultOf(field)]));
  }
  return name === 'bool' ? 'false' : ['int', 'float', 'entity'].includes(name) ? '0' : '';
}

/**
 * The components or fields that the schema knows and this one lacks, with their defaults.
 * @param {Field} field
 * @returns {[string, Value][]}
 */
export const missingParts = ({ type, parts }) =>
  Object.entries(asMap(type.spec.Fields))
    .filter(([key]) => !parts?.some((part) => part.key === key))
    .map(([key, written]) => [key, defaultOf(written)]);

/**
 * Whether every new entity gets this component, so that removing it is not offered.
 * @type {(schema: ValueMap, component: string) => boolean}
 */
export const isBasic = ({ NewEntity: names }, component) =>
  Array.isArray(names) ? names.includes(component) : /(^|::)(Tag|Transform|ID)/.test(component);

/**
 * What the server is expected to put into a new entity.
 * @param {ValueMap} schema
 * @returns {ValueMap}
 */
export function newEntityData(schema) {
  const names =
    Array.isArray(schema.NewEntity) && !schema.ComponentsIn ? schema.NewEntity.map(String) : [];
  return Object.fromEntries(
    names.map((name) => [name, defaultOf({ Fields: asMap(entry(schema.Components, name)) })]),
  );
}

/**
 * Why `text` cannot be a value of this type, or nothing if it can. The server has the last word.
 * @param {Type} type
 * @param {string} text
 */
export function faultIn({ name, spec }, text) {
  if (name === 'float' && !isNumber(text)) return `“${text}” is not a number.`;
  if (name !== 'int') return undefined;
  if (!/^-?\d+$/.test(text)) return `“${text}” is not a whole number.`;
  if (typeof spec.Min === 'string' && BigInt(text) < BigInt(spec.Min))
    return `The least is ${spec.Min}.`;
  if (typeof spec.Max === 'string' && BigInt(text) > BigInt(spec.Max))
    return `The most is ${spec.Max}.`;
  return undefined;
}
