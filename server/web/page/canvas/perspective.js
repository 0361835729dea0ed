// Paints a level through an orbiting camera, from the farthest thing to the nearest.

import { roundTo } from '../model/numbers.js';
import { cssColor, originOf, outline } from './figure.js';
import { column, cross, dot, minus, normalized, times, transformed } from './matrix.js';
import { cornersOf, sizeOf } from './orbit.js';
import { paintFill, paintMarker } from './paint.js';

/** @import {Figure, Point} from './figure.js' */
/** @import {Layout} from './layout.js' */
/** @import {Orbit} from './orbit.js' */
/** @import {Brush} from './paint.js' */

const GRID_LINES = 30;
const CROWD = 400;
// In pixels: a smaller box is a dot.
const SMALLEST_BOX = 5;
// While the camera moves, only this many of the largest boxes are more than dots.
const MAX_MOVING_BOXES = 400;
/** Corners of the cube, anticlockwise from outside. */
const FACES = [
  [0, 4, 6, 2],
  [1, 3, 7, 5],
  [0, 1, 5, 4],
  [2, 6, 7, 3],
  [0, 2, 3, 1],
  [4, 5, 7, 6],
];
const SPECKS = new Set(['sprite', 'circle']);
const SUN = normalized([0.35, 0.85, 0.4]);

/** @type {(brush: Brush, points: Point[]) => void} */
function trace({ context, ratio }, points) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x * ratio, y * ratio);
}

/** @type {(brush: Brush, orbit: Orbit) => void} */
function paintGround(brush, orbit) {
  const { context, palette } = brush;
  const step = orbit.gridStep;
  context.fillStyle = palette.ground;
  context.fillRect(0, 0, context.canvas.width, context.canvas.height);
  const [x, , z] = orbit.focus.map((n) => roundTo(n, step));
  const reach = GRID_LINES * step;
  for (let offset = -reach; offset < reach + step / 2; offset += step) {
    const lines = [
      [
        [x + offset, 0, z - reach],
        [x + offset, 0, z + reach],
      ],
      [
        [x - reach, 0, z + offset],
        [x + reach, 0, z + offset],
      ],
    ];
    lines.forEach((ends, i) => {
      const line = Math.round(((i ? z : x) + offset) / step);
      context.strokeStyle = line === 0 ? palette.axis : line % 10 ? palette.minor : palette.major;
      trace(brush, orbit.clipped(ends.map((end) => orbit.seen(end))));
      context.stroke();
    });
  }
}

/**
 * A wall or a floor is see-through, or a room could not be looked into.
 * @type {(brush: Brush, orbit: Orbit, figure: Figure, large: boolean) => void}
 */
function paintBox(brush, orbit, figure, large) {
  const { context, palette } = brush;
  const corners = cornersOf(figure);
  const seen = corners.map((corner) => orbit.seen(corner));
  const eye = orbit.ray([0, 0]).from;
  context.strokeStyle = palette.edge;
  for (const face of FACES) {
    const [a, b, c] = face.map((i) => corners[i]);
    const normal = normalized(cross(minus(b, a), minus(c, a)));
    const outward = dot(normal, minus(a, originOf(figure))) < 0 ? -1 : 1;
    if (outward * dot(normal, minus(eye, a)) <= 0) continue;
    const light = outward * dot(normal, SUN);
    context.fillStyle =
      palette[light > 0.6 ? 'lit' : light > 0.37 || light < -0.37 ? 'side' : 'shade'];
    trace(brush, orbit.clipped(face.map((i) => seen[i])));
    context.closePath();
    context.globalAlpha = large ? 0.4 : 1;
    context.fill();
    context.globalAlpha = 1;
    context.stroke();
  }
}

/**
 * A canvas cannot draw in perspective, so what is more than a colour is drawn as a parallelogram.
 * @type {(brush: Brush, orbit: Orbit, figure: Figure) => void}
 */
function paintFlat(brush, orbit, figure) {
  const { context, ratio, textures } = brush;
  const corners = [
    [0, 0, 0],
    [0.5, 0, 0],
    [-0.5, 0, 0],
    [0, 0.5, 0],
    [0, -0.5, 0],
  ];
  const [origin, east, west, north, south] = corners.map((corner) =>
    orbit.project(transformed(figure.matrix, corner)),
  );
  for (const shape of figure.look.shapes.filter((part) => 'color' in part)) {
    context.fillStyle = cssColor(shape.color);
    const plain = shape.form === 'quad' && !textures?.imageFor(shape);
    if (!plain && origin && east && west && north && south) {
      const [a, b, c, d, x, y] = times(
        [...minus(east, west), ...minus(north, south), ...origin],
        ratio,
      );
      context.setTransform(a, b, c, d, x, y);
      paintFill(brush, shape);
      context.resetTransform();
    } else if (shape.form === 'quad') {
      trace(brush, orbit.clipped(cornersOf(figure).map((corner) => orbit.seen(corner))));
      context.fill();
    }
  }
}

/** @type {(brush: Brush, figure: Figure, at: Point, size: number) => void} For what is too small to have a shape. */
function paintSpeck({ context, ratio }, { look }, [x, y], size) {
  const side = Math.max(1, Math.round((size * ratio) / 2));
  context.fillStyle = cssColor(look.shapes.find((shape) => 'color' in shape)?.color ?? []);
  context.fillRect(Math.round(x * ratio - side / 2), Math.round(y * ratio - side / 2), side, side);
}

/** @type {(brush: Brush, orbit: Orbit, figure: Figure) => void} */
function paintLines(brush, orbit, { look, matrix }) {
  const axes = [0, 1, 2].map((i) => column(matrix, i));
  const unscaled = [...axes.flatMap(normalized), ...column(matrix, 3)];
  const scale = axes.map((axis) => Math.hypot(...axis));
  for (const shape of look.shapes) {
    brush.context.strokeStyle =
      brush.palette[/frame|cone/.test(shape.form) ? 'camera' : 'collider'];
    for (const line of outline(shape, scale, (point) => orbit.seen(transformed(unscaled, point)))) {
      if (line.some((point) => point[2] < orbit.nearest)) continue;
      trace(
        brush,
        line.map((point) => orbit.onScreen(point)),
      );
      brush.context.stroke();
    }
  }
}

/**
 * What may be in sight, with its size in pixels. A floor goes by its far edge, and so comes first.
 * @type {(layout: Layout, orbit: Orbit) => {figure: Figure, at: Point | null, size: number, depth: number}[]}
 */
function inSight({ ordered }, orbit) {
  const { width, height, focal, nearest } = orbit;
  const items = [];
  for (const figure of ordered) {
    const seen = orbit.seen(originOf(figure));
    const radius = sizeOf(figure) / 2;
    const at = seen[2] >= nearest ? orbit.onScreen(seen) : null;
    const size = seen[2] > radius ? (2 * radius * focal) / (seen[2] - radius) : Infinity;
    const margin = figure.look.kind === 'text' ? Infinity : size + 20;
    const beside =
      at &&
      (Math.abs(at[0] - width / 2) > width / 2 + margin ||
        Math.abs(at[1] - height / 2) > height / 2 + margin);
    if (!beside && seen[2] + radius > nearest)
      items.push({ figure, at, size, depth: seen[2] + radius });
  }
  return items.sort((a, b) => b.depth - a.depth);
}

/** @type {(brush: Brush, orbit: Orbit, layout: Layout, guides: boolean, moving: boolean) => void} */
export function paintPerspective(brush, orbit, layout, guides, moving) {
  const { context, ratio, palette } = brush;
  const items = inSight(layout, orbit);
  const sizes = Float64Array.from(
    items.filter(({ figure }) => figure.look.kind === 'mesh'),
    ({ size }) => size,
  );
  const smallest = Math.max(SMALLEST_BOX, (moving && sizes.sort().at(-MAX_MOVING_BOXES)) || 0);
  context.save();
  context.lineWidth = ratio;
  context.lineJoin = 'round';
  paintGround(brush, orbit);
  for (const { figure, at, size } of items) {
    const { kind, shapes } = figure.look;
    const flat = shapes.some((shape) => 'color' in shape);
    if (at && size < SMALLEST_BOX && SPECKS.has(kind)) {
      paintSpeck(brush, figure, at, size);
      continue;
    }
    const boxed = kind === 'mesh' && size >= smallest;
    if (flat) paintFlat(brush, orbit, figure);
    else if (boxed) paintBox(brush, orbit, figure, size > orbit.height);
    if (guides && size >= smallest) paintLines(brush, orbit, figure);
    context.strokeStyle = palette.ground;
    if (at && !flat && !boxed && (guides || kind === 'mesh'))
      paintMarker(brush, kind, times(at, ratio), items.length > CROWD || kind === 'mesh');
  }
  context.restore();
}
