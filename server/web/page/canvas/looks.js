// What an entity looks like, in its own space. Engines spell one idea in many ways, so components
// and fields are recognised by the words in their names.

import { componentsOf, plainName } from '../model/components.js';
import { entry, isMap, isNumber, isVector } from '../model/entity.js';
import { compose, quaternionOf, times } from './matrix.js';

/** @import {Component} from '../model/components.js' */
/** @import {Entity, Path, Value, ValueMap} from '../model/types.js' */
/** @import {Matrix, Vector} from './matrix.js' */

/** @typedef {'sprite' | 'circle' | 'text' | 'camera' | 'light' | 'audio' | 'mesh' | 'empty'} Kind */

/**
 * @typedef {{form: 'quad', color: number[], texture?: string, tiling: number}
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
 * @property {Path | null} rotationPath To one angle about z, three Euler angles or a quaternion.
 * @property {Path | null} scalePath
 * @property {number[]} quaternion
 * @property {Conventions} conventions
 */

/** @typedef {{wFirst: boolean, degrees: boolean}} Conventions */

const IMAGE = /\.(png|jpe?g|gif|webp|bmp)$/i;
const TRANSFORM = /^transform/;
const POSITION = /^(world|local|relative)?_?(translation|position|location|transform|pos)$/i;
const ROTATION = /^(world|local|relative)?_?(rotation|orientation|euler_?angles)$/i;
const SCALE = /^(world|local|relative)?_?scale$/i;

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

/** @type {(value: Value) => string | undefined} */
const imageIn = (value) =>
  typeof value === 'string'
    ? IMAGE.test(value)
      ? value
      : undefined
    : Object.values(value ?? {})
        .map(imageIn)
        .find(Boolean);

/** @type {(fields: ValueMap) => Shape} */
const sprite = (fields) => ({
  form: 'quad',
  color: color(fields),
  texture: imageIn(fields),
  tiling: number(fields, /^til(ing|e)_?factor$/i, 1),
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
  [/^(animated)?sprite|^quad/, 'sprite', sprite],
  [/^circle/, 'circle', disc],
  [/^text(?!ure)/, 'text', writing],
  [/^camera/, 'camera', camera],
  [/light(source)?(h2m|\d*)$/, 'light'],
  [/audio|sound/, 'audio'],
  [/mesh|model/, 'mesh'],
];

/** @param {Component[]} components */
const transformIn = (components) => components.find(({ kind }) => TRANSFORM.test(plainName(kind)));

/** @type {(component: string) => Kind | undefined} */
export const kindShownBy = (component) =>
  RECOGNISED.find(([pattern]) => pattern.test(plainName(component)))?.[1] ?? undefined;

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
    const rotation = vector(transformIn(componentsOf(entity))?.fields ?? {}, ROTATION, []).map(
      Math.abs,
    );
    const most = Math.max(0, ...rotation);
    if (rotation.length === 4) wFirst += rotation[0] - rotation[3];
    else if (most > 0.01) degrees += most > 2 * Math.PI + 0.01 ? 1 : -1;
  }
  return { wFirst: wFirst > 0, degrees: degrees > 0 };
}

/** @type {(transform: Component | undefined, conventions: Conventions) => Omit<Look, 'kind' | 'shapes' | 'layer'>} */
function placement(transform, conventions) {
  const { fields = {}, path = null } = transform ?? {};
  const positionKey = vectorKey(fields, POSITION);
  const angleKey = Object.keys(fields).find((key) => ROTATION.test(key) && isNumber(fields[key]));
  const rotationKey = vectorKey(fields, ROTATION);
  const turn = vector(fields, ROTATION, [0, 0, rotationKey ? 0 : number(fields, ROTATION, 0)]);
  let quaternion = conventions.wFirst ? [...turn.slice(1), turn[0]] : turn;
  if (turn.length < 4) quaternion = quaternionOf(times(turn, radiansIn(conventions)));
  /** @param {string | undefined} key */
  const pathTo = (key) => (path && key ? [...path, key] : null);
  const position = vector(fields, POSITION, [0, 0, 0]).slice(0, 3);
  return {
    matrix: compose(position, quaternion, vector(fields, SCALE, [1, 1, 1])),
    absolute: /^world/i.test(positionKey ?? ''),
    positionPath: pathTo(positionKey),
    rotationPath: pathTo(rotationKey ?? angleKey),
    scalePath: pathTo(vectorKey(fields, SCALE)),
    quaternion,
    conventions,
  };
}

/** @type {(conventions: Conventions) => number} Radians to one of the scene's units of angle. */
export const radiansIn = ({ degrees }) => (degrees ? Math.PI / 180 : 1);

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
  for (const { kind: spelled, fields } of components) {
    const name = plainName(spelled);
    const row = RECOGNISED.findIndex(([pattern]) => pattern.test(name));
    if (row < 0) continue;
    const [, kind, read] = RECOGNISED[row];
    if (read) shapes.push(read(fields, name));
    if (kind) first = Math.min(first, row);
    if (kind && read) layer ||= number(fields, /^(z_?index|layer|sortingorder)$/i, 0);
  }
  return {
    kind: RECOGNISED[first]?.[1] ?? 'empty',
    shapes,
    layer,
    ...placement(transformIn(components), conventions),
  };
}

/**
 * Assimp, which most engines import with, puts up to a dozen empty entities above each mesh of an
 * FBX file. They place it, and are nothing to look at.
 * @param {Entity} entity
 */
export const isPivot = ({ name }) => name.includes('$AssimpFbx$');

/**
 * Whether a field holds a transform's angles in radians, which a person reads in degrees.
 * @type {(path: Path, value: Value | undefined, conventions: Conventions) => boolean}
 */
export const isRadians = (path, value, { degrees }) =>
  !degrees &&
  ROTATION.test(path.at(-1) ?? '') &&
  TRANSFORM.test(plainName(path.at(-2) ?? '')) &&
  (isNumber(value) || (isVector(value) && value.length < 4));
