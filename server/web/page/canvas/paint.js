// Paints the scene itself. While the view is only panned, it moves the pixels that it has and paints
// just the strips that came into sight.

import { cssColor, overlap, TEXT_EM } from './figure.js';

/** @import {Box, Figure, Fill, Point} from './figure.js' */
/** @import {Layout} from './layout.js' */
/** @import {Viewport} from './viewport.js' */

/** @typedef {Record<string, string>} Palette The canvas's colours, which the style sheet owns. */
/** @typedef {{context: CanvasRenderingContext2D, zoom: number, origin: Point, ratio: number, palette: Palette}} Brush */

const MARKER_REACH = 12;
const CROWD = 400;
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
  /** @type {{inputs: unknown[], origin: Point} | null} What the canvas holds now. */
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
    const inputs = [layout, palette, guides, brush.zoom, width, height];
    const old = this.#painted;
    this.#painted = { inputs, origin: brush.origin };
    const panned = old?.inputs.every((input, i) => input === inputs[i]);
    const [dx, dy] = brush.origin.map((n, i) => (old && panned ? n - old.origin[i] : Infinity));

    const whole = { left: 0, top: 0, right: width, bottom: height };
    let areas = [whole];
    if (Math.abs(dx) < width && Math.abs(dy) < height) {
      if (dx || dy) brush.context.drawImage(this.canvas, dx, dy);
      areas = [
        dx > 0 ? { ...whole, right: dx } : { ...whole, left: width + dx },
        dy > 0 ? { ...whole, bottom: dy } : { ...whole, top: height + dy },
      ].filter((area) => area.left < area.right && area.top < area.bottom);
    }
    for (const area of areas) paintArea(brush, area, layout, viewport.gridStep, guides);
  }
}

/** @type {(brush: Brush, area: Box, layout: Layout, gridStep: number, guides: boolean) => void} */
function paintArea(brush, area, layout, gridStep, guides) {
  const { context, zoom, origin, ratio, palette } = brush;
  const reach = MARKER_REACH * ratio;
  const inPlane = {
    left: (area.left - reach - origin[0]) / zoom,
    top: (area.top - reach - origin[1]) / zoom,
    right: (area.right + reach - origin[0]) / zoom,
    bottom: (area.bottom + reach - origin[1]) / zoom,
  };
  const figures = layout.ordered.filter(({ extent }) => overlap(extent, inPlane));

  context.save();
  context.beginPath();
  context.rect(area.left, area.top, area.right - area.left, area.bottom - area.top);
  context.clip();
  context.fillStyle = palette.ground;
  context.fill();
  paintGrid(brush, area, gridStep);
  for (const figure of figures) paintFills(brush, figure);
  if (guides) paintGuides(brush, figures, layout.ordered.length > CROWD && zoom < 60 * ratio);
  context.restore();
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
