// What an entity looks like, in its own space. Engines spell one idea in many ways, so components
// and fields are recognised by the words in their names.

import { entry, isMap, isNumber, isVector, partsOf } from '../model/entity.js';
import { compose, IDENTITY, quaternionOf } from './matrix.js';

/** @import {Entity, Path, Value, ValueMap} from '../model/types.js' */
/** @import {Matrix, Vector} from './matrix.js' */

/** @typedef {'sprite' | 'circle' | 'text' | 'camera' | 'light' | 'audio' | 'mesh' | 'empty'} Kind */

/**
 * @typedef {{form: 'quad', color: number[]}
 *   | {form: 'disc', color: number[], thickness: number, fade: number}
 *   | {form: 'text', color: number[], lines: string[], spacing: number}
 *   | {form: 'box', offset: Vector, half: Vector}
 *   | {form: 'ring' | 'sphere', offset: Vector, radius: number}
 *   | {form: 'polygon', points: Vector[]}
 *   | {form: 'frame', height: number}
 *   | {form: 'cone', angle: number}} Shape
 */

/**
 * @typedef {object} Look
 * @property {Kind} kind
 * @property {Shape[]} shapes
 * @property {number} layer
 * @property {Matrix} matrix
 * @property {boolean} absolute Its transform is in the world's space, not its parent's.
 * @property {Path | null} positionPath Null when it has no position that a diff can name.
 * @property {Path | null} radiansPath Its rotation, when that is Euler angles in radians.
 */

/** @typedef {{wFirst: boolean, degrees: boolean}} Conventions */
/** @typedef {{name: string, path: Path | null, fields: ValueMap}} Component */

const HOLDER = /^(Entity|Actor|Components)$/i;
const TRANSFORM = /^transform/;
const POSITION = /^(world|local|relative)?_?(translation|position|location|transform|pos)$/i;
const ROTATION = /^(world|local|relative)?_?(rotation|orientation|euler_?angles)$/i;
const SCALE = /^(world|local|relative)?_?scale$/i;

/**
 * "struct Moon::SpriteComponent" gives "sprite".
 * @param {string} key
 */
const plainName = (key) =>
  key
    .slice(key.lastIndexOf(':') + 1)
    .replace(/component|[\s_]/gi, '')
    .toLowerCase();

/**
 * A component that is an item of a list may carry its name inside.
 * @type {(key: string, value: Value) => string}
 */
export function componentName(key, value) {
  const inner = entry(value, 'ComponentName') ?? entry(value, 'Component');
  return typeof inner === 'string' ? inner : key;
}

/** @type {(key: string, value: Value) => boolean} */
export const holdsComponents = (key, value) =>
  HOLDER.test(key) && typeof value === 'object' && value !== null;

/** @type {(entity: Entity, path?: Path, value?: Value) => Component[]} */
function componentsOf(entity, path = [], value = entity.data) {
  const parts = partsOf(entity, path, value);
  if (parts) {
    return parts.flatMap(([key, part]) => {
      if (holdsComponents(key, part)) return componentsOf(entity, [...path, key], part);
      return isMap(part)
        ? [{ name: plainName(componentName(key, part)), path: [...path, key], fields: part }]
        : [];
    });
  }
  // The items of a list with no keys can be drawn, but no path leads into them.
  return (Array.isArray(value) ? value : []).filter(isMap).flatMap((item) => {
    const [key, inner] = Object.entries(item)[0] ?? ['', null];
    const name = componentName(key, item);
    return [
      { name: plainName(name), path: null, fields: name === key && isMap(inner) ? inner : item },
    ];
  });
}

/** @type {(fields: ValueMap, pattern: RegExp) => string | undefined} */
const vectorKey = (fields, pattern) =>
  Object.keys(fields).find((key) => pattern.test(key) && isVector(fields[key]));

/** @type {(value: Value | undefined, fallback: number[]) => number[]} */
function numbers(value, fallback) {
  const given = isVector(value) ? value.map(Number).filter(Number.isFinite) : [];
  return [...given, ...fallback.slice(given.length)];
}

/** @type {(fields: ValueMap, pattern: RegExp, fallback: number[]) => number[]} */
const vector = (fields, pattern, fallback) =>
  numbers(entry(fields, vectorKey(fields, pattern) ?? ''), fallback);

/** @type {(fields: ValueMap, pattern: RegExp) => string | undefined} */
function text(fields, pattern) {
  const found = Object.entries(fields).find(
    ([key, value]) => pattern.test(key) && typeof value === 'string',
  );
  return /** @type {string | undefined} */ (found?.[1]);
}

/** @type {(fields: ValueMap, pattern: RegExp, fallback: number) => number} */
function number(fields, pattern, fallback) {
  const found = text(fields, pattern);
  return isNumber(found) && Number.isFinite(Number(found)) ? Number(found) : fallback;
}

/** @param {ValueMap} fields */
const color = (fields) => vector(fields, /^(colou?r|tint)$/i, [1, 1, 1, 1]);

/** @param {ValueMap} fields */
const offset = (fields) => vector(fields, /^(offset|center)$/i, [0, 0, 0]).slice(0, 3);

/**
 * A 2D box is given by half its size, as Box2D takes it; a 3D one says so when it is.
 * @type {(fields: ValueMap, name: string) => Shape}
 */
function box(fields, name) {
  const key = vectorKey(fields, /size|extents/i) ?? '';
  const flat = name.includes('2d');
  const factor = flat || /half/i.test(key) || !key ? 1 : 0.5;
  const half = numbers(entry(fields, key), [0.5, 0.5, flat ? 0 : 0.5]).slice(0, 3);
  return { form: 'box', offset: offset(fields), half: half.map((side) => side * factor) };
}

/** @type {(fields: ValueMap) => Shape} */
function polygon(fields) {
  const points = Object.values(fields.Vertices ?? fields.Points ?? []).filter(isVector);
  return { form: 'polygon', points: points.map((point) => numbers(point, [0, 0, 0]).slice(0, 3)) };
}

/** @type {(component: ValueMap) => Shape} */
function camera(component) {
  const fields = isMap(component.Camera) ? component.Camera : component;
  const projection = text(fields, /^projection/i);
  const angle = number(fields, /fov/i, 0);
  if (projection === undefined ? !angle : /^(1|ortho)/i.test(projection)) {
    return { form: 'frame', height: number(fields, /^(orthographic)?size$/i, 10) };
  }
  return {
    form: 'cone',
    angle: Math.min(angle > Math.PI ? (angle * Math.PI) / 180 : angle || 0.8, 2),
  };
}

/** @type {(fields: ValueMap) => Shape} */
const writing = (fields) => ({
  form: 'text',
  color: color(fields),
  lines: (text(fields, /^text(string)?$/i) ?? '').slice(0, 2000).split(/\r?\n/),
  spacing: 1 + number(fields, /^linespac/i, 0),
});

/** @type {(fields: ValueMap) => Shape} */
const disc = (fields) => ({
  form: 'disc',
  color: color(fields),
  thickness: number(fields, /^thickness$/i, 1),
  fade: number(fields, /^fade$/i, 0),
});

/** @type {(form: 'ring' | 'sphere') => (fields: ValueMap) => Shape} */
const round = (form) => (fields) => ({
  form,
  offset: offset(fields),
  radius: number(fields, /^radius$/i, 0.5),
});

/**
 * The first row that matches a component's name decides. The earliest kind names the entity.
 * @type {[RegExp, Kind | null, ((fields: ValueMap, name: string) => Shape)?][]}
 */
const RECOGNISED = [
  [/box(2d)?collider/, null, box],
  [/circle(2d)?collider/, null, round('ring')],
  [/(sphere|capsule)collider/, null, round('sphere')],
  [/polygoncollider/, null, polygon],
  [/collider|^text2d|listener/, null],
  [/^(animated)?sprite|^quad/, 'sprite', (fields) => ({ form: 'quad', color: color(fields) })],
  [/^circle/, 'circle', disc],
  [/^text(?!ure)/, 'text', writing],
  [/^camera/, 'camera', camera],
  [/light(source)?(h2m|\d*)$/, 'light'],
  [/audio|sound/, 'audio'],
  [/mesh|model/, 'mesh'],
];

/** @param {Entity} entity */
const transformOf = (entity) => componentsOf(entity).find(({ name }) => TRANSFORM.test(name));

/**
 * No file says how it spells rotations, so they are judged together: most quaternions lie near the
 * identity, and few angles in radians exceed a full turn.
 * @param {Iterable<Entity>} entities
 * @returns {Conventions}
 */
export function conventionsOf(entities) {
  let wFirst = 0;
  let degrees = 0;
  for (const entity of entities) {
    const rotation = vector(transformOf(entity)?.fields ?? {}, ROTATION, []).map(Math.abs);
    const most = Math.max(0, ...rotation);
    if (rotation.length === 4) wFirst += rotation[0] - rotation[3];
    else if (most > 0.01) degrees += most > 2 * Math.PI + 0.01 ? 1 : -1;
  }
  return { wFirst: wFirst > 0, degrees: degrees > 0 };
}

/** @type {(transform: Component | undefined, conventions: Conventions) => Omit<Look, 'kind' | 'shapes' | 'layer'>} */
function placement(transform, { wFirst, degrees }) {
  if (!transform)
    return { matrix: IDENTITY, absolute: false, positionPath: null, radiansPath: null };
  const { fields, path } = transform;
  const positionKey = vectorKey(fields, POSITION);
  const rotationKey = vectorKey(fields, ROTATION);
  const turn = vector(fields, ROTATION, [0, 0, rotationKey ? 0 : number(fields, ROTATION, 0)]);
  let quaternion = wFirst ? [...turn.slice(1), turn[0]] : turn;
  if (turn.length < 4)
    quaternion = quaternionOf(turn.map((angle) => (degrees ? (angle * Math.PI) / 180 : angle)));
  return {
    matrix: compose(
      vector(fields, POSITION, [0, 0, 0]).slice(0, 3),
      quaternion,
      vector(fields, SCALE, [1, 1, 1]),
    ),
    absolute: /^world/i.test(positionKey ?? ''),
    positionPath: path && positionKey ? [...path, positionKey] : null,
    radiansPath: path && rotationKey && turn.length < 4 && !degrees ? [...path, rotationKey] : null,
  };
}

/**
 * @param {Entity} entity
 * @param {Conventions} conventions
 * @returns {Look}
 */
export function lookOf(entity, conventions) {
  const components = componentsOf(entity);
  /** @type {Shape[]} */
  const shapes = [];
  let first = RECOGNISED.length;
  let layer = 0;
  for (const { name, fields } of components) {
    const row = RECOGNISED.findIndex(([pattern]) => pattern.test(name));
    if (row < 0) continue;
    const [, kind, read] = RECOGNISED[row];
    if (read) shapes.push(read(fields, name));
    if (kind) first = Math.min(first, row);
    if (kind && read) layer ||= number(fields, /^(z_?index|layer|sortingorder)$/i, 0);
  }
  const transform = components.find(({ name }) => TRANSFORM.test(name));
  return {
    kind: RECOGNISED[first]?.[1] ?? 'empty',
    shapes,
    layer,
    ...placement(transform, conventions),
  };
}
