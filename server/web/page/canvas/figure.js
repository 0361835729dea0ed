// One entity flattened onto the plane that is looked at. Plane units are the world's, with y down.

import { column, dot, plus } from './matrix.js';

/** @import {Entity} from '../model/types.js' */
/** @import {Look, Shape} from './looks.js' */
/** @import {Matrix, Vector} from './matrix.js' */

/** @typedef {'front' | 'top' | 'side'} Plane */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */
/** @typedef {number[]} Point */
/** @typedef {number[]} Frame The plane's view of a local x axis, y axis and origin: six numbers. */
/** @typedef {Extract<Shape, {color: number[]}> & {css: string}} Fill */
/** @typedef {{role: 'collider' | 'camera', points: Point[]}} Line */

/**
 * @typedef {object} Figure
 * @property {Entity} entity
 * @property {Look} look
 * @property {Matrix} outer The space that its position is in.
 * @property {Matrix} matrix
 * @property {Frame} frame
 * @property {number} depth Greater is nearer.
 * @property {Fill[]} fills Drawn in `frame`.
 * @property {Line[]} lines
 * @property {Point[]} contour Around its fills; empty when it is shown by a marker.
 * @property {Box} body Of the contour, or of the origin.
 * @property {Box} extent Of everything that it draws.
 */

/** @type {Record<Plane, {right: Vector, down: Vector, near: Vector}>} */
export const PLANES = {
  front: { right: [1, 0, 0], down: [0, -1, 0], near: [0, 0, 1] },
  top: { right: [1, 0, 0], down: [0, 0, 1], near: [0, 1, 0] },
  side: { right: [0, 0, -1], down: [0, -1, 0], near: [1, 0, 0] },
};

// Hazel fits a line of text, from descender to ascender, into one unit.
export const TEXT_EM = 0.73;
const GLYPH_WIDTH = 0.56 * TEXT_EM;
const ASPECT = 16 / 9;
const CONE_LENGTH = 1.5;
const SQUARE = [
  [-1, -1],
  [1, -1],
  [1, 1],
  [-1, 1],
  [-1, -1],
];
export const CIRCLE = Array.from({ length: 41 }, (_, i) => [
  Math.cos((i * Math.PI) / 20),
  Math.sin((i * Math.PI) / 20),
]);

/** @type {(color: number[], alpha?: number) => string} */
export const cssColor = ([r, g, b, a = 1], alpha = 1) =>
  `rgba(${[r, g, b].map((part) => Math.round(part * 255)).join(',')},${a * alpha})`;

/** @type {(points: Point[]) => Box} */
export function boxAround(points) {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const [x, y] of points) {
    box.left = Math.min(box.left, x);
    box.right = Math.max(box.right, x);
    box.top = Math.min(box.top, y);
    box.bottom = Math.max(box.bottom, y);
  }
  return box;
}

/** @type {(box: Box) => Point} */
export const middle = ({ left, top, right, bottom }) => [(left + right) / 2, (top + bottom) / 2];

/** @type {(figure: Figure) => Vector} Where it is in the world. */
export const originOf = ({ matrix }) => column(matrix, 3);

/** @type {(outer: Box, inner: Box) => boolean} */
export const encloses = (outer, inner) =>
  inner.left >= outer.left &&
  inner.right <= outer.right &&
  inner.top >= outer.top &&
  inner.bottom <= outer.bottom;

/** @type {(a: Box, b: Box) => boolean} */
export const overlap = (a, b) =>
  a.left <= b.right && a.right >= b.left && a.top <= b.bottom && a.bottom >= b.top;

/**
 * The local rectangle that a fill covers: left, bottom, right, top.
 * @param {Extract<Shape, {color: number[]}>} fill
 */
export function localBounds(fill) {
  if (fill.form !== 'text') return [-0.5, -0.5, 0.5, 0.5];
  const ems = fill.lines.map((line) => line.length + (line.match(/[\u2e80-\uffff]/g)?.length ?? 0));
  return [
    0,
    -0.25 - (fill.lines.length - 1) * fill.spacing,
    Math.max(1, ...ems) * GLYPH_WIDTH,
    0.75,
  ];
}

/**
 * The outline of a collider or camera. As in Hazel, a collider's size is scaled and its offset is not.
 * @param {Shape} shape
 * @param {Vector} scale
 * @param {(unscaled: Vector) => Point} at
 * @returns {Point[][]}
 */
export function outline(shape, scale, at) {
  switch (shape.form) {
    case 'box': {
      /** @type {(corner: Vector) => Point} */
      const corner = (signs) =>
        at(signs.map((sign, i) => shape.offset[i] + sign * shape.half[i] * scale[i]));
      const faces = (shape.half[2] ? [-1, 1] : [0]).map((z) =>
        SQUARE.map(([x, y]) => corner([x, y, z])),
      );
      return faces[1]
        ? [...faces, ...faces[0].slice(1).map((point, i) => [point, faces[1][i + 1]])]
        : faces;
    }
    case 'ring': {
      const [x, y, z] = shape.offset;
      const radius = shape.radius * scale[0];
      return [CIRCLE.map(([u, v]) => at([x + u * radius, y + v * radius, z]))];
    }
    case 'sphere': {
      const radius = shape.radius * Math.max(...scale);
      return [0, 1, 2].map((axis) =>
        CIRCLE.map((point) => at(plus(shape.offset, point.toSpliced(axis, 0, 0), radius))),
      );
    }
    case 'polygon':
      return [
        [...shape.points, ...shape.points.slice(0, 1)].map((point) =>
          at(point.map((n, i) => n * scale[i])),
        ),
      ];
    case 'frame':
      return [
        SQUARE.map(([x, y]) => at([(x * shape.height * ASPECT) / 2, (y * shape.height) / 2, 0])),
      ];
    case 'cone': {
      const half = Math.tan(shape.angle / 2) * CONE_LENGTH;
      const end = SQUARE.map(([x, y]) => at([x * half * ASPECT, y * half, -CONE_LENGTH]));
      return [end, ...end.slice(1).map((point) => [at([0, 0, 0]), point])];
    }
    default:
      return [];
  }
}

/** @type {(shapes: Shape[], axes: Vector[], project: (vector: Vector) => Point) => Line[]} */
function linesOf(shapes, axes, project) {
  const scale = axes.slice(0, 3).map((axis) => Math.hypot(...axis));
  const [x, y, z, origin] = axes.map((axis, i) => project(axis).map((n) => n / (scale[i] || 1)));
  /** @type {(unscaled: Vector) => Point} */
  const at = ([u, v, w]) => origin.map((n, i) => n + u * x[i] + v * y[i] + w * z[i]);
  return shapes.flatMap((shape) => {
    const role = shape.form === 'frame' || shape.form === 'cone' ? 'camera' : 'collider';
    return outline(shape, scale, at).map((points) => ({ role, points }));
  });
}

/** @type {(fills: Fill[], frame: Frame) => Point[]} */
function contourOf(fills, [a, b, c, d, x, y]) {
  if (fills.length === 0) return [];
  const corners = fills.map(localBounds).flatMap(([left, low, right, high]) => [
    [left, low],
    [right, high],
  ]);
  const { left, top, right, bottom } = boxAround(corners);
  const local = [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
  return local.map(([u, v]) => [x + a * u + c * v, y + b * u + d * v]);
}

/**
 * @param {Entity} entity
 * @param {Look} look
 * @param {Matrix} outer
 * @param {Matrix} matrix
 * @param {Plane} plane
 * @returns {Figure}
 */
export function flatten(entity, look, outer, matrix, plane) {
  const { right, down, near } = PLANES[plane];
  /** @type {(vector: Vector) => Point} */
  const project = (vector) => [dot(vector, right), dot(vector, down)];
  const axes = [0, 1, 2, 3].map((i) => column(matrix, i));
  const frame = [...project(axes[0]), ...project(axes[1]), ...project(axes[3])];

  // A flat thing seen from its edge would vanish, so it gets a marker instead.
  const area = Math.abs(frame[0] * frame[3] - frame[1] * frame[2]);
  const facing = area > 0.02 * Math.hypot(...axes[0]) * Math.hypot(...axes[1]);
  const fills = look.shapes.flatMap((shape) =>
    facing && 'color' in shape ? [{ ...shape, css: cssColor(shape.color) }] : [],
  );
  const outlined = look.shapes.filter((shape) => !('color' in shape));
  const lines = outlined.length > 0 ? linesOf(outlined, axes, project) : [];
  const contour = contourOf(fills, frame);
  const solid = contour.length > 0 ? contour : [frame.slice(4)];
  const body = boxAround(solid);
  // How wide text is depends on the font, so its contour is a guess and its extent allows for more.
  const spill = fills.some(({ form }) => form === 'text')
    ? [
        [0, 1],
        [3, 2],
      ].map(([from, to]) => contour[to].map((n, i) => 2 * n - contour[from][i]))
    : [];
  const beyond = [...spill, ...lines.flatMap(({ points }) => points)];
  const extent = beyond.length > 0 ? boxAround([...solid, ...beyond]) : body;
  return {
    entity,
    look,
    outer,
    matrix,
    frame,
    depth: dot(axes[3], near),
    fills,
    lines,
    contour,
    body,
    extent,
  };
}

/**
 * How opaque a figure is at a point of the plane. The hole of a ring counts for a little.
 * @type {(figure: Figure, point: Point) => number}
 */
export function opacityAt({ fills, frame: [a, b, c, d, x, y] }, [px, py]) {
  const u = (d * (px - x) - c * (py - y)) / (a * d - b * c);
  const v = (a * (py - y) - b * (px - x)) / (a * d - b * c);
  const opacities = fills.map((fill) => {
    const [left, low, right, high] = localBounds(fill);
    if (u < left || u > right || v < low || v > high) return 0;
    const alpha = Math.max(fill.color[3], 0.01);
    if (fill.form !== 'disc') return alpha;
    const inward = 1 - 2 * Math.hypot(u, v);
    if (inward < 0) return 0;
    const hole = inward > fill.thickness + fill.fade && fill.thickness < 0.3;
    return hole ? 0.01 : alpha * Math.min(1, inward / Math.max(fill.fade, 1e-9));
  });
  return Math.max(0, ...opacities);
}
