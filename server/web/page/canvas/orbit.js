// A perspective camera that circles a point. The scene's files do not say how large a mesh is, so
// each is a box of one unit, placed by its transform.

import { encloses, boxAround, localBounds, originOf } from './figure.js';
import { middleOf } from './layout.js';
import { cross, dot, minus, normalized, plus, times, transformed } from './matrix.js';
import { PICK_REACH } from './viewport.js';

/** @import {Figure, Point} from './figure.js' */
/** @import {Vector} from './matrix.js' */
/** @import {Lens} from './viewport.js' */

const FIELD_OF_VIEW = 0.8;
const RADIANS_PER_PIXEL = 0.006;
const STEEPEST = 1.55;
const SMALLEST_FIT = 1.5;
// A model made in centimetres is scaled far down, and is much more than one of its own units.
const SMALLEST_MESH = 0.15;

/** Corner `i` has the bits of i as its x, y and z. */
export const CUBE = Array.from({ length: 8 }, (_, i) =>
  [0, 1, 2].map((bit) => ((i >> bit) & 1) - 0.5),
);

/** @type {(figure: Figure) => number} How long the diagonal of a unit cube is in its space. */
const diagonalOf = ({ matrix }) => Math.hypot(...matrix.slice(0, 9));

/** @type {(figure: Figure) => number} The same, of what is drawn for it. */
export const sizeOf = (figure) =>
  Math.max(diagonalOf(figure), figure.look.kind === 'mesh' ? SMALLEST_MESH : 0);

/**
 * The corners of what a figure fills, in the world; none for a marker.
 * @type {(figure: Figure) => Vector[]}
 */
export function cornersOf(figure) {
  const { look, matrix } = figure;
  const fill = look.shapes.find((shape) => 'color' in shape);
  if (!fill && look.kind !== 'mesh') return [];
  if (!fill) {
    const growth = sizeOf(figure) / (diagonalOf(figure) || 1);
    return CUBE.map((corner) => transformed(matrix, times(corner, growth)));
  }
  const [left, low, right, high] = localBounds(fill);
  const corners = [
    [left, low],
    [right, low],
    [right, high],
    [left, high],
  ];
  return corners.map(([x, y]) => transformed(matrix, [x, y, 0]));
}

/** @type {(a: Point, b: Point, c: Point) => number} */
const bend = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);

/** @type {(points: Point[]) => Point[]} */
function convexHull(points) {
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [sorted, sorted.toReversed()].flatMap((side) => {
    /** @type {Point[]} */
    const hull = [];
    for (const point of side) {
      while (hull.length > 1 && bend(hull[hull.length - 2], hull[hull.length - 1], point) <= 0)
        hull.pop();
      hull.push(point);
    }
    return hull.slice(0, -1);
  });
}

/** @implements {Lens} */
export class Orbit {
  width = 0;
  height = 0;
  focus = [0, 0, 0];
  distance = 20;
  axes = { right: [1, 0, 0], down: [0, -1, 0], near: [0, 0, 1] };
  #yaw = 0.6;
  #pitch = 0.5;

  constructor() {
    this.turn([0, 0]);
  }

  /** Pixels to a unit, at one unit from the eye. */
  get focal() {
    return this.height / 2 / Math.tan(FIELD_OF_VIEW / 2);
  }

  /** What is nearer than this is not drawn. */
  get nearest() {
    return this.distance / 100;
  }

  get gridStep() {
    return 10 ** Math.ceil(Math.log10((12 * this.distance) / this.focal));
  }

  /** @param {Point} pixels */
  turn([across, down]) {
    this.#yaw -= across * RADIANS_PER_PIXEL;
    this.#pitch = Math.max(-STEEPEST, Math.min(STEEPEST, this.#pitch + down * RADIANS_PER_PIXEL));
    const level = Math.cos(this.#pitch);
    const near = [Math.sin(this.#yaw) * level, Math.sin(this.#pitch), Math.cos(this.#yaw) * level];
    const right = normalized(cross([0, 1, 0], near));
    this.axes = { right, down: cross(right, near), near };
  }

  /**
   * How far a point is to the right of the eye, below it and in front of it.
   * @type {(point: Vector) => Vector}
   */
  seen([x, y, z]) {
    const { focus, axes } = this;
    const away = [x - focus[0], y - focus[1], z - focus[2]];
    return [dot(away, axes.right), dot(away, axes.down), this.distance - dot(away, axes.near)];
  }

  /** @type {(seen: Vector) => Point} */
  onScreen([x, y, depth]) {
    const scale = this.focal / depth;
    return [this.width / 2 + x * scale, this.height / 2 + y * scale];
  }

  /**
   * The part of a polygon, or of one line, that is in front of the eye.
   * @type {(seen: Vector[]) => Point[]}
   */
  clipped(seen) {
    const { nearest } = this;
    const points = [];
    for (const [i, point] of seen.entries()) {
      const next = seen[(i + 1) % seen.length];
      const share = (nearest - point[2]) / (next[2] - point[2]);
      if (point[2] >= nearest) points.push(this.onScreen(point));
      if (share > 0 && share < 1)
        points.push(this.onScreen(plus(point, minus(next, point), share)));
    }
    return points;
  }

  /** @type {Lens['project']} */
  project(point) {
    const seen = this.seen(point);
    return seen[2] >= this.nearest ? this.onScreen(seen) : null;
  }

  /** @type {Lens['ray']} */
  ray([x, y]) {
    const { right, down, near } = this.axes;
    const aside = plus(times(right, x - this.width / 2), down, y - this.height / 2);
    return {
      from: plus(this.focus, near, this.distance),
      along: normalized(plus(aside, near, -this.focal)),
    };
  }

  /** @type {Lens['pixelAt']} */
  pixelAt(point) {
    return this.seen(point)[2] / this.focal;
  }

  /** @type {Lens['outline']} */
  outline(figure) {
    const seen = cornersOf(figure).map((corner) => this.seen(corner));
    if (seen.every((corner) => corner[2] >= this.nearest)) return convexHull(this.clipped(seen));
    return convexHull(
      seen.flatMap((a, i) => seen.slice(i + 1).flatMap((b) => this.clipped([a, b]))),
    );
  }

  /**
   * Boxes are only guesses, and often lie inside each other, so the smallest on the screen wins.
   * @type {Lens['pick']}
   */
  pick(_, at, among) {
    let best;
    let least = Infinity;
    for (const figure of among) {
      const origin = originOf(figure);
      const centre = this.project(origin);
      const away = centre ? Math.hypot(at[0] - centre[0], at[1] - centre[1]) : 0;
      const radius = sizeOf(figure) / this.pixelAt(origin);
      if (centre && figure.look.kind !== 'text' && away > PICK_REACH + radius) continue;
      const hull = this.outline(figure);
      const inside =
        hull.length > 2 && hull.every((p, i) => bend(p, hull[(i + 1) % hull.length], at) >= 0);
      const size = hull.length > 0 ? Math.abs(radius) + away / 100 : away;
      if ((inside || (centre && away <= PICK_REACH)) && size < least)
        [best, least] = [figure, size];
    }
    return best;
  }

  /** @type {Lens['within']} */
  within({ ordered }, box) {
    return ordered.filter((figure) => {
      const centre = this.project(originOf(figure));
      return centre && encloses(box, boxAround([centre, ...this.outline(figure)]));
    });
  }

  /** @type {Lens['pan']} */
  pan([across, down]) {
    const step = plus(times(this.axes.right, across), this.axes.down, down);
    this.focus = plus(this.focus, step, -this.distance / this.focal);
  }

  /** @type {Lens['zoom']} */
  zoom(factor, anchor = [this.width / 2, this.height / 2]) {
    const distance = Math.min(1e7, Math.max(1e-2, this.distance / factor));
    const share = 1 - distance / this.distance;
    this.pan([(this.width / 2 - anchor[0]) * share, (this.height / 2 - anchor[1]) * share]);
    this.distance = distance;
  }

  /** @type {Lens['frame']} */
  frame({ ordered }, figures) {
    const points = (figures ?? ordered).flatMap((figure) => [
      originOf(figure),
      ...(figures ? cornersOf(figure) : []),
    ]);
    const ranges = [0, 1, 2].map((i) => middleOf(points.map((point) => point[i])));
    const size = Math.hypot(...ranges.map(([low, high]) => high - low));
    if (!Number.isFinite(size)) return;
    this.focus = ranges.map(([low, high]) => (low + high) / 2);
    const pixels = Math.min(this.width, this.height) * (figures ? 0.4 : 0.9);
    this.distance = (Math.max(size, SMALLEST_FIT * (figures ? 1 : 4)) * this.focal) / pixels;
  }

  /** @type {Lens['reveal']} */
  reveal([figure]) {
    const at = this.project(originOf(figure));
    const screen = { left: 0, top: 0, right: this.width, bottom: this.height };
    if (!at || !encloses(screen, boxAround([at]))) this.focus = originOf(figure);
  }
}
