// The handles that move, rotate and scale the selection: where they are on the screen, and what a
// drag of each means in the world. They work through any lens.

import { roundTo } from '../model/numbers.js';
import { CIRCLE, originOf } from './figure.js';
import * as m from './matrix.js';
import { moved, rotated, scaled } from './transform.js';

/** @import {Target} from '../model/gesture.js' */
/** @import {Figure, Point} from './figure.js' */
/** @import {Vector} from './matrix.js' */
/** @import {Lens} from './viewport.js' */

/** @typedef {'move' | 'rotate' | 'scale'} Tool */

/**
 * @typedef {object} Handle
 * @property {Tool} tool
 * @property {Vector | null} axis Null for the one in the middle, which is bound to none.
 * @property {string} color A key of the palette.
 * @property {Vector} pivot
 * @property {Point[]} points On the screen.
 */

/** @typedef {(at: Point, snap: boolean) => {targets: Target[], readout: string}} Drag */

const LENGTH = 72;
const GAP = 16;
const REACH = 7;
const COLORS = ['x', 'y', 'z'];
const AXES = [0, 1, 2].map((i) => m.column(m.IDENTITY, i));
const SNAP_DEGREES = 15;
const SNAP_FACTOR = 0.25;

/** @type {(figures: Figure[]) => Vector} */
const pivotOf = (figures) =>
  figures.reduce((sum, figure) => m.plus(sum, originOf(figure), 1 / figures.length), [0, 0, 0]);

/**
 * Moving and rotating go by the world's axes, and scaling by the entity's own.
 * @type {(lens: Lens, tool: Tool, figures: Figure[]) => Handle[]}
 */
export function handlesFor(lens, tool, figures) {
  const path = /** @type {const} */ ({
    move: 'positionPath',
    rotate: 'rotationPath',
    scale: 'scalePath',
  })[tool];
  const pivot = pivotOf(figures);
  const centre = figures.some(({ look }) => look[path]) && lens.project(pivot);
  if (!centre) return [];
  const pixel = lens.pixelAt(pivot);
  const own = tool === 'scale' && figures.length === 1;
  const axes = own ? AXES.map((_, i) => m.normalized(m.column(figures[0].matrix, i))) : AXES;
  const bound = axes.flatMap((axis, i) => {
    const facing = Math.abs(m.dot(axis, lens.ray(centre).along));
    const [u, v] = [axes[(i + 1) % 3], axes[(i + 2) % 3]];
    const steps =
      tool === 'rotate'
        ? CIRCLE.map(([a, b]) => m.plus(m.times(u, a * LENGTH), v, b * LENGTH))
        : [m.times(axis, GAP), m.times(axis, LENGTH)];
    const points = steps.map((step) => lens.project(m.plus(pivot, step, pixel)) ?? centre);
    const usable = tool === 'rotate' ? facing > 0.1 : facing < 0.97 && m.dot(axis, axis) > 0;
    return usable ? [{ tool, axis, color: COLORS[i], pivot, points }] : [];
  });
  const free = { tool, axis: null, color: 'selected', pivot, points: [centre] };
  return tool === 'rotate' ? bound : [free, ...bound];
}

/** @type {(at: Point, from: Point, to: Point) => number} */
function distanceToSegment(at, from, to) {
  const [along, away] = [m.minus(to, from), m.minus(at, from)];
  const share = (along[0] * away[0] + along[1] * away[1]) / (Math.hypot(...along) ** 2 || 1);
  return Math.hypot(...m.plus(away, along, -Math.min(1, Math.max(0, share))));
}

/** @type {(handles: Handle[], at: Point) => Handle | undefined} */
export const handleAt = (handles, at) =>
  handles.find(({ points }) =>
    points.some((point, i) => distanceToSegment(at, point, points[i + 1] ?? point) <= REACH),
  );

/**
 * The handle that a drag of an entity itself stands for.
 * @type {(figure: Figure) => Handle}
 */
export const bodyOf = (figure) => ({
  tool: 'move',
  axis: null,
  color: '',
  pivot: originOf(figure),
  points: [],
});

/**
 * The axis that a free move leaves alone: the vertical, unless the ground is seen from its edge.
 * @param {Lens} lens
 */
export function fixedAxis({ axes: { near } }) {
  if (Math.abs(near[1]) > 0.2) return 1;
  return Math.abs(near[0]) > Math.abs(near[2]) ? 0 : 2;
}

/**
 * Where the pointer is in the plane through `pivot` that a free move keeps to.
 * @type {(lens: Lens, at: Point, pivot: Vector) => Vector}
 */
export function onPlane(lens, at, pivot) {
  const { from, along } = lens.ray(at);
  const fixed = fixedAxis(lens);
  return m.plus(from, along, (pivot[fixed] - from[fixed]) / along[fixed]);
}

/** @type {(lens: Lens, at: Point, pivot: Vector, axis: Vector) => Vector} */
function onAxis(lens, at, pivot, axis) {
  const { from, along } = lens.ray(at);
  const across = m.plus(axis, along, -m.dot(axis, along));
  return m.plus(pivot, axis, m.dot(m.minus(from, pivot), across) / m.dot(axis, across));
}

/** @param {number} number */
const brief = (number) => String(Number(number.toPrecision(4)));

/**
 * All take one step, so their spacing stays. Snapping puts `lead` on the grid.
 * @type {(lens: Lens, handle: Handle, start: Point, figures: Figure[], lead: Vector) => Drag}
 */
function moving(lens, { axis, pivot }, start, figures, lead) {
  /** @param {Point} at */
  const under = (at) => (axis ? onAxis(lens, at, pivot, axis) : onPlane(lens, at, pivot));
  const grip = under(start);
  const free = AXES.map((_, i) => (axis ? axis[i] !== 0 : i !== fixedAxis(lens)));
  return (at, snap) => {
    const step = m.minus(under(at), grip).map((n, i) => {
      if (!free[i]) return 0;
      return snap
        ? roundTo(lead[i] + n, lens.gridStep / 2) - lead[i]
        : roundTo(n, lens.gridStep / 100);
    });
    const readout = m
      .plus(lead, step)
      .filter((_, i) => free[i])
      .map(brief)
      .join(', ');
    return { targets: figures.flatMap((figure) => moved(figure, step)), readout };
  };
}

/** @type {(lens: Lens, handle: Handle, start: Point, figures: Figure[]) => Drag} */
function rotating(lens, handle, start, figures) {
  const { pivot } = handle;
  const axis = /** @type {Vector} */ (handle.axis);
  const centre = lens.project(pivot) ?? start;
  const sense = m.dot(axis, lens.ray(centre).along) > 0 ? 1 : -1;
  /** @param {Point} at */
  const bearing = (at) =>
    (sense * Math.atan2(at[1] - centre[1], at[0] - centre[0]) * 180) / Math.PI;
  let degrees = 0;
  return (at, snap) => {
    const raw = bearing(at) - bearing(start);
    degrees = raw + roundTo(degrees - raw, 360);
    const turn = roundTo(degrees, snap ? SNAP_DEGREES : 0.5);
    const targets = figures.flatMap((figure) =>
      rotated(figure, pivot, axis, (turn * Math.PI) / 180),
    );
    return { targets, readout: `${turn}°` };
  };
}

/** @type {(lens: Lens, handle: Handle, start: Point, figures: Figure[]) => Drag} */
function scaling(lens, { axis, pivot }, start, figures) {
  /** @param {Point} at */
  const reach = (at) =>
    axis
      ? m.dot(m.minus(onAxis(lens, at, pivot, axis), pivot), axis)
      : 2 ** ((at[0] - start[0] - at[1] + start[1]) / (2 * LENGTH));
  const grip = reach(start);
  return (at, snap) => {
    const step = snap ? SNAP_FACTOR : 0.01;
    const factor = Math.max(step, roundTo(reach(at) / grip, step));
    return {
      targets: figures.flatMap((figure) => scaled(figure, pivot, axis, factor)),
      readout: `× ${brief(factor)}`,
    };
  };
}

/** @type {(lens: Lens, handle: Handle, start: Point, figures: Figure[], lead: Vector) => Drag} */
export const dragOf = (lens, handle, start, figures, lead) =>
  ({ move: moving, rotate: rotating, scale: scaling })[handle.tool](
    lens,
    handle,
    start,
    figures,
    lead,
  );
