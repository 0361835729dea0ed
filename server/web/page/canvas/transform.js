// Works out the fields that move, turn, scale or reparent entities, in each scene's own spelling.
// A number that does not change keeps its text.

import { subtreesOf, valueAt } from '../model/entity.js';
import { spell } from '../model/numbers.js';
import { originOf } from './figure.js';
import { radiansIn } from './looks.js';
import * as m from './matrix.js';

/** @import {Target} from '../model/gesture.js' */
/** @import {Path} from '../model/types.js' */
/** @import {Figure} from './figure.js' */
/** @import {Layout} from './layout.js' */
/** @import {Matrix, Vector} from './matrix.js' */

const SAME = 1e-7;

/** @type {(figure: Figure, path: Path | null) => number[]} */
const numbersAt = ({ entity }, path) => (path ? [valueAt(entity, path)].flat().map(Number) : []);

/** @type {(figure: Figure, path: Path | null, numbers: number[]) => Target[]} */
function target({ entity }, path, numbers) {
  if (!path || !numbers.every(Number.isFinite)) return [];
  const old = /** @type {string | string[]} */ (valueAt(entity, path));
  const texts = [old].flat().map((text, i) => {
    const same = !(Math.abs(numbers[i] - Number(text)) > SAME * Math.max(1, Math.abs(numbers[i])));
    return same ? text : spell(numbers[i]);
  });
  return [{ entity, path, to: Array.isArray(old) ? texts : texts[0] }];
}

/** @type {(figure: Figure, quaternion: number[]) => Target[]} */
function turnedTo(figure, quaternion) {
  const { rotationPath, conventions } = figure.look;
  const old = numbersAt(figure, rotationPath);
  if (old.length === 4) {
    const numbers = conventions.wFirst ? [quaternion[3], ...quaternion.slice(0, 3)] : quaternion;
    const agreement = numbers.reduce((sum, n, i) => sum + n * old[i], 0);
    return target(figure, rotationPath, m.times(m.normalized(numbers), agreement < 0 ? -1 : 1));
  }
  const unit = radiansIn(conventions);
  const near = old.length === 1 ? [0, 0, old[0]] : [...old, 0, 0, 0].slice(0, 3);
  const angles = m.times(m.eulerOf(quaternion, m.times(near, unit)), 1 / unit);
  return target(figure, rotationPath, old.length === 1 ? [angles[2]] : angles);
}

/**
 * The figures whose own fields must change for `tops` to move as a whole: those, and the
 * descendants that state their place in the world rather than in their parent.
 * @type {(layout: Layout, tops: Figure[]) => Figure[]}
 */
export function movers({ scene, figures, ordered }, tops) {
  if (!ordered.some(({ look }) => look.absolute)) return tops;
  const all = subtreesOf(
    scene.entities,
    tops.map(({ entity }) => entity),
  );
  return all
    .flatMap(({ id }) => figures.get(id) ?? [])
    .filter(({ look }, i) => i < tops.length || look.absolute);
}

/** @type {(figure: Figure, step: Vector) => Target[]} By a step in the world. */
export const moved = (figure, step) =>
  target(
    figure,
    figure.look.positionPath,
    m.plus(m.column(figure.look.matrix, 3), m.localStep(figure.outer, step)),
  );

/** @type {(figure: Figure, scale: number[]) => Target[]} */
export const resized = (figure, scale) => target(figure, figure.look.scalePath, scale);

/** @type {(figure: Figure, pivot: Vector, axis: Vector, radians: number) => Target[]} */
export function rotated(figure, pivot, axis, radians) {
  const { outer, look } = figure;
  const swing = m.compose(pivot, m.turnAbout(axis, radians), [1, 1, 1]);
  const place = m.transformed(swing, m.minus(originOf(figure), pivot));
  const local = m.turnAbout(m.localStep(outer, axis), m.isMirrored(outer) ? -radians : radians);
  return [
    ...moved(figure, m.minus(place, originOf(figure))),
    ...turnedTo(figure, m.turnAfter(local, look.quaternion)),
  ];
}

/**
 * Along `axis`, by whichever of its own axes lies nearest; or, with none, as a whole.
 * @type {(figure: Figure, pivot: Vector, axis: Vector | null, factor: number) => Target[]}
 */
export function scaled(figure, pivot, axis, factor) {
  const { matrix, look } = figure;
  const away = m.minus(originOf(figure), pivot);
  const step = m.times(axis ? m.times(axis, m.dot(axis, away)) : away, factor - 1);
  const nearness = [0, 1, 2].map((i) =>
    Math.abs(m.dot(m.normalized(m.column(matrix, i)), axis ?? away)),
  );
  const flat = look.shapes.some((shape) => 'color' in shape);
  const grows = nearness.map((n, i) =>
    axis ? i === nearness.indexOf(Math.max(...nearness)) : i < 2 || !flat,
  );
  const scale = numbersAt(figure, look.scalePath).map((n, i) => (grows[i] ? n * factor : n));
  return [...moved(figure, step), ...resized(figure, scale)];
}

/**
 * Keeps a figure where it is in the world when `outer` becomes the space that it lies in.
 * @type {(figure: Figure, outer: Matrix) => Target[]}
 */
export function keptInPlace(figure, outer) {
  const { matrix, look } = figure;
  if (look.absolute) return [];
  const { position, quaternion, scale } = m.decompose(
    m.inside(outer, matrix),
    numbersAt(figure, look.scalePath),
  );
  return [
    ...target(figure, look.positionPath, position),
    ...turnedTo(figure, quaternion),
    ...resized(figure, scale),
  ];
}
