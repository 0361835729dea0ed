// Paints the scene itself. Panning moves the pixels that it has and paints just the strips that came
// into sight, and an edit paints just where its entities were and are.

import { cssColor, overlap, TEXT_EM } from './figure.js';

/** @import {Box, Figure, Fill, Point} from './figure.js' */
/** @import {Layout} from './layout.js' */
/** @import {Viewport} from './viewport.js' */

/** @typedef {Record<string, string>} Palette The canvas's colours, which the style sheet owns. */
/** @typedef {{context: CanvasRenderingContext2D, zoom: number, origin: Point, ratio: number, palette: Palette}} Brush */

const MARKER_REACH = 12;
const MAX_PATCHES = 16;
// Markers shrink in a scene of more entities than this, until it is zoomed in this far.
const CROWD = 400;
const CROWDED_SCALE = 60;
const FONT_SIZE = 64;
const TURN = 2 * Math.PI;

/** @type {(low: number, high: number, x: number) => number} */
function smoothstep(low, high, x) {
  const t = Math.min(1, Math.max(0, (x - low) / (high - low)));
  return t * t * (3 - 2 * t);
}

/**
 * Follows Hazel's circle shader.
 * @type {(context: CanvasRenderingContext2D, disc: Extract<Fill, {form: 'disc'}>) => void}
 */
function paintDisc(context, { color, thickness, fade }) {
  context.beginPath();
  context.arc(0, 0, 0.5, 0, TURN);
  if (fade > 0.02) {
    const gradient = context.createRadialGradient(0, 0, 0, 0, 0, 0.5);
    for (let step = 0; step <= 24; step++) {
      const inward = 1 - step / 24;
      const alpha = smoothstep(0, fade, inward) * smoothstep(thickness + fade, thickness, inward);
      gradient.addColorStop(step / 24, cssColor(color, alpha));
    }
    context.fillStyle = gradient;
  } else if (thickness < 1) {
    context.arc(0, 0, 0.5 * (1 - Math.max(thickness, 0)), 0, TURN, true);
  }
  context.fill();
}

/** @type {(brush: Brush, text: Extract<Fill, {form: 'text'}>) => void} */
function paintText({ context, palette }, { lines, spacing }) {
  const unit = FONT_SIZE / TEXT_EM;
  context.scale(1 / unit, -1 / unit);
  context.font = `${FONT_SIZE}px ${palette.font}`;
  lines.forEach((line, i) => context.fillText(line, 0, i * spacing * unit));
}

/** @type {(brush: Brush, figure: Figure) => void} */
export function paintFills(brush, { fills, frame }) {
  const { context, zoom, origin } = brush;
  const x = origin[0] + frame[4] * zoom;
  const y = origin[1] + frame[5] * zoom;
  for (const fill of fills) {
    context.fillStyle = fill.css;
    if (fill.form === 'quad' && frame[1] === 0 && frame[2] === 0) {
      const width = Math.max(Math.abs(frame[0] * zoom), 1);
      const height = Math.max(Math.abs(frame[3] * zoom), 1);
      // Whole pixels leave no seams between tiles.
      const left = Math.round(x - width / 2);
      const top = Math.round(y - height / 2);
      context.fillRect(
        left,
        top,
        Math.round(x + width / 2) - left,
        Math.round(y + height / 2) - top,
      );
      continue;
    }
    context.setTransform(frame[0] * zoom, frame[1] * zoom, frame[2] * zoom, frame[3] * zoom, x, y);
    if (fill.form === 'quad') context.fillRect(-0.5, -0.5, 1, 1);
    else if (fill.form === 'disc') paintDisc(context, fill);
    else paintText(brush, fill);
    context.resetTransform();
  }
}

/** @type {(brush: Brush, points: Point[]) => void} */
export function trace({ context, zoom, origin }, points) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(origin[0] + x * zoom, origin[1] + y * zoom);
}

/** @type {(brush: Brush, figure: Figure, crowded: boolean) => void} */
function paintMarker({ context, zoom, origin, ratio, palette }, { frame, look }, crowded) {
  const x = origin[0] + frame[4] * zoom;
  const y = origin[1] + frame[5] * zoom;
  const plain = look.kind === 'mesh' || look.kind === 'empty';
  const size = ratio * (crowded ? (plain ? 1.5 : 2.5) : 4.5);
  context.fillStyle = palette[look.kind] ?? palette.empty;
  if (crowded && plain) {
    context.fillRect(Math.round(x - size), Math.round(y - size), 2 * size, 2 * size);
    return;
  }
  context.beginPath();
  if (look.kind === 'mesh') {
    context.rect(x - size, y - size, 2 * size, 2 * size);
  } else if (look.kind === 'camera') {
    const body = [
      [-1.4, -0.9],
      [0.5, -0.9],
      [0.5, -0.2],
      [1.5, -0.9],
      [1.5, 0.9],
      [0.5, 0.2],
      [0.5, 0.9],
      [-1.4, 0.9],
    ];
    for (const [u, v] of body) context.lineTo(x + u * size, y + v * size);
  } else if (look.kind === 'light' || look.kind === 'audio') {
    context.arc(x, y, size, 0, TURN);
  } else {
    for (const [u, v] of [
      [0, -1],
      [1, 0],
      [0, 1],
      [-1, 0],
    ])
      context.lineTo(x + u * size * 1.2, y + v * size * 1.2);
  }
  context.closePath();
  context.stroke();
  context.fill();
}

/** @type {(brush: Brush, area: Box, step: number) => void} */
function paintGrid({ context, zoom, origin, palette }, { left, top, right, bottom }, step) {
  const gap = step * zoom;
  for (const [axis, start, end] of [
    [0, left, right],
    [1, top, bottom],
  ]) {
    const first = Math.floor((start - origin[axis]) / gap);
    for (let count = 0; count <= (end - start) / gap + 2; count++) {
      const line = first + count;
      const at = Math.round(origin[axis] + line * gap);
      context.fillStyle =
        line === 0 ? palette.axis : line % 10 === 0 ? palette.major : palette.minor;
      if (axis === 0) context.fillRect(at, top, 1, bottom - top);
      else context.fillRect(left, at, right - left, 1);
    }
  }
}

/** @type {(canvas: HTMLCanvasElement, viewport: Viewport, palette: Palette) => Brush} */
export function brushFor(canvas, { width, height, ratio, scale, origin }, palette) {
  const size = [width, height].map((side) => Math.max(1, Math.round(side * ratio)));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  return { context, zoom: scale * ratio, origin, ratio, palette };
}

export class Painter {
  /** @type {{inputs: unknown[], layout: Layout, origin: Point} | null} What the canvas holds now. */
  #painted = null;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    canvas.getContext('2d', { alpha: false });
    canvas.addEventListener('contextrestored', () => (this.#painted = null));
  }

  /**
   * @param {Layout} layout
   * @param {Viewport} viewport
   * @param {Palette} palette
   * @param {boolean} guides Whether to show colliders, cameras and markers.
   */
  paint(layout, viewport, palette, guides) {
    const brush = brushFor(this.canvas, viewport, palette);
    const { width, height } = this.canvas;
    const crowded = layout.ordered.length > CROWD && viewport.scale < CROWDED_SCALE;
    const inputs = [palette, guides, crowded, brush.zoom, width, height];
    const old = this.#painted;
    this.#painted = { inputs, layout, origin: brush.origin };

    const whole = { left: 0, top: 0, right: width, bottom: height };
    const areas = old?.inputs.every((input, i) => input === inputs[i])
      ? [...scroll(brush, whole, old.origin), ...changedAreas(brush, whole, old.layout, layout)]
      : [whole];
    for (const area of areas) {
      const figures = figuresIn(brush, area, layout);
      brush.context.save();
      paintGround(brush, area, viewport.gridStep);
      for (const figure of figures) paintFills(brush, figure);
      if (guides) paintGuides(brush, figures, crowded);
      brush.context.restore();
    }
  }
}

/**
 * Moves the pixels that were painted with another origin, and returns what that leaves bare.
 * @type {(brush: Brush, whole: Box, oldOrigin: Point) => Box[]}
 */
function scroll({ context, origin }, whole, oldOrigin) {
  const [dx, dy] = origin.map((n, i) => n - oldOrigin[i]);
  if (!(Math.abs(dx) < whole.right && Math.abs(dy) < whole.bottom)) return [whole];
  if (dx || dy) context.drawImage(context.canvas, dx, dy);
  return [
    dx > 0 ? { ...whole, right: dx } : { ...whole, left: whole.right + dx },
    dy > 0 ? { ...whole, bottom: dy } : { ...whole, top: whole.bottom + dy },
  ].filter((area) => area.left < area.right && area.top < area.bottom);
}

/** @type {(brush: Brush, whole: Box, before: Layout, after: Layout) => Box[]} */
function changedAreas({ zoom, origin, ratio }, whole, before, after) {
  const figures = before === after ? [] : after.differenceFrom(before);
  if (figures.length > MAX_PATCHES) return [whole];
  const reach = MARKER_REACH * ratio;
  const areas = figures
    .map(({ extent }) => ({
      left: Math.max(whole.left, Math.floor(origin[0] + extent.left * zoom - reach)),
      top: Math.max(whole.top, Math.floor(origin[1] + extent.top * zoom - reach)),
      right: Math.min(whole.right, Math.ceil(origin[0] + extent.right * zoom + reach)),
      bottom: Math.min(whole.bottom, Math.ceil(origin[1] + extent.bottom * zoom + reach)),
    }))
    .filter((area) => area.left < area.right && area.top < area.bottom);
  const pixels = areas.reduce(
    (sum, area) => sum + (area.right - area.left) * (area.bottom - area.top),
    0,
  );
  return pixels > whole.right * whole.bottom ? [whole] : areas;
}

/** @type {(brush: Brush, area: Box, layout: Layout) => Figure[]} */
function figuresIn({ zoom, origin, ratio }, area, layout) {
  const reach = MARKER_REACH * ratio;
  const inPlane = {
    left: (area.left - reach - origin[0]) / zoom,
    top: (area.top - reach - origin[1]) / zoom,
    right: (area.right + reach - origin[0]) / zoom,
    bottom: (area.bottom + reach - origin[1]) / zoom,
  };
  return layout.ordered.filter(({ extent }) => overlap(extent, inPlane));
}

/**
 * Clears an area, and clips what follows to it.
 * @type {(brush: Brush, area: Box, gridStep: number) => void}
 */
function paintGround(brush, area, gridStep) {
  const { context, palette } = brush;
  context.beginPath();
  context.rect(area.left, area.top, area.right - area.left, area.bottom - area.top);
  context.clip();
  context.fillStyle = palette.ground;
  context.fill();
  paintGrid(brush, area, gridStep);
}

/** @type {(brush: Brush, figures: Figure[], crowded: boolean) => void} */
function paintGuides(brush, figures, crowded) {
  const { context, zoom, ratio, palette } = brush;
  context.lineWidth = ratio;
  for (const { lines, extent } of figures) {
    if (Math.max(extent.right - extent.left, extent.bottom - extent.top) * zoom < 8 * ratio)
      continue;
    for (const { role, points } of lines) {
      context.strokeStyle = palette[role];
      trace(brush, points);
      context.stroke();
    }
  }
  context.lineWidth = 2 * ratio;
  context.strokeStyle = palette.ground;
  for (const figure of figures) {
    if (figure.fills.length === 0) paintMarker(brush, figure, crowded);
  }
}
