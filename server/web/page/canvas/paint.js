// Paints the scene itself. Panning moves the pixels that it has and paints just the strips that came
// into sight, and an edit paints just where its entities were and are. Zooming a crowd stretches the
// pixels in the same way, and they are painted sharp when it pauses.

import { cssColor, overlap, TEXT_EM } from './figure.js';

/** @import {Box, Figure, Point} from './figure.js' */
/** @import {Kind, Shape} from './looks.js' */
/** @import {Layout} from './layout.js' */
/** @import {Textures} from './textures.js' */
/** @import {Viewport} from './viewport.js' */

/** @typedef {Record<string, string>} Palette The canvas's colours, which the style sheet owns. */
/** @typedef {{context: CanvasRenderingContext2D, zoom: number, origin: Point, ratio: number, palette: Palette, textures?: Textures}} Brush */

const MARKER_REACH = 12;
const MAX_PATCHES = 16;
// Markers shrink in a scene of more entities than this, until it is zoomed in this far.
const CROWD = 400;
const CROWDED_SCALE = 60;
// More figures than this cannot be painted in one frame without a GPU.
const MAX_SHARP = 1500;
const FONT_SIZE = 64;
const TURN = 2 * Math.PI;

/** @type {(low: number, high: number, x: number) => number} */
function smoothstep(low, high, x) {
  const t = Math.min(1, Math.max(0, (x - low) / (high - low)));
  return t * t * (3 - 2 * t);
}

/**
 * Follows Hazel's circle shader.
 * @type {(context: CanvasRenderingContext2D, disc: Extract<Shape, {form: 'disc'}>) => void}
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

/** @type {(brush: Brush, text: Extract<Shape, {form: 'text'}>) => void} */
function paintText({ context, palette }, { lines, spacing }) {
  const unit = FONT_SIZE / TEXT_EM;
  context.scale(1 / unit, -1 / unit);
  context.font = `${FONT_SIZE}px ${palette.font}`;
  lines.forEach((line, i) => context.fillText(line, 0, i * spacing * unit));
}

/**
 * A texture repeats from the lower left corner, and keeps its pixels square when it is enlarged.
 * @type {(context: CanvasRenderingContext2D, image: HTMLCanvasElement, tiling: number) => void}
 */
function paintTexture(context, image, tiling) {
  const { a, b } = context.getTransform();
  context.imageSmoothingEnabled = Math.hypot(a, b) < 2 * image.width * tiling;
  context.translate(-0.5, -0.5);
  context.scale(1 / (image.width * tiling), -1 / (image.height * tiling));
  if (tiling === 1) {
    context.drawImage(image, 0, -image.height);
    return;
  }
  context.fillStyle = /** @type {CanvasPattern} */ (context.createPattern(image, 'repeat'));
  context.fillRect(0, 0, image.width * tiling, -image.height * tiling);
}

/**
 * Paints in the fill's own space, which the context must be in, and with the context's colour.
 * @type {(brush: Brush, fill: Extract<Shape, {color: number[]}>) => void}
 */
export function paintFill(brush, fill) {
  const { context, textures } = brush;
  if (fill.form === 'disc') return paintDisc(context, fill);
  if (fill.form === 'text') return paintText(brush, fill);
  const image = textures?.imageFor(fill);
  return image
    ? paintTexture(context, image, fill.tiling || 1)
    : context.fillRect(-0.5, -0.5, 1, 1);
}

/** @type {(brush: Brush, figure: Figure) => void} */
export function paintFills(brush, { fills, frame }) {
  const { context, zoom, origin } = brush;
  const x = origin[0] + frame[4] * zoom;
  const y = origin[1] + frame[5] * zoom;
  for (const fill of fills) {
    context.fillStyle = fill.css;
    const image = fill.form === 'quad' ? brush.textures?.imageFor(fill) : undefined;
    if (fill.form === 'quad' && !image && frame[1] === 0 && frame[2] === 0) {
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
    paintFill(brush, fill);
    context.resetTransform();
  }
}

/** @type {(brush: Brush, points: Point[]) => void} */
function trace({ context, zoom, origin }, points) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(origin[0] + x * zoom, origin[1] + y * zoom);
}

/** @type {(brush: Brush, kind: Kind, at: Point, crowded: boolean) => void} In device pixels. */
export function paintMarker({ context, ratio, palette }, kind, [x, y], crowded) {
  const plain = kind === 'mesh' || kind === 'empty';
  const size = ratio * (crowded ? (plain ? 1.5 : 2.5) : 4.5);
  context.fillStyle = palette[kind] ?? palette.empty;
  if (crowded && plain) {
    context.fillRect(Math.round(x - size), Math.round(y - size), 2 * size, 2 * size);
    return;
  }
  context.beginPath();
  if (kind === 'mesh') {
    context.rect(x - size, y - size, 2 * size, 2 * size);
  } else if (kind === 'camera') {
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
  } else if (kind === 'light' || kind === 'audio') {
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
  /** @type {Textures | undefined} */
  textures;
  /** @type {{inputs: unknown[], layout: Layout, brush: Brush, sharp: boolean} | null} What the canvas holds now. */
  #painted = null;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    canvas.getContext('2d', { alpha: false });
    canvas.addEventListener('contextrestored', () => this.forget());
  }

  /** To be called when something else has drawn on the canvas. */
  forget() {
    this.#painted = null;
  }

  /**
   * @param {Layout} layout
   * @param {Viewport} viewport
   * @param {Palette} palette
   * @param {boolean} guides Whether to show colliders, cameras and markers.
   * @param {boolean} [moving] Whether another paint will follow, so that this one may be blurred.
   */
  paint(layout, viewport, palette, guides, moving) {
    const brush = { ...brushFor(this.canvas, viewport, palette), textures: this.textures };
    const { width, height } = this.canvas;
    const crowded = layout.ordered.length > CROWD && viewport.scale < CROWDED_SCALE;
    const inputs = [
      palette,
      guides,
      layout.ordered.length > CROWD,
      width,
      height,
      layout.plane,
      this.textures?.version,
    ];
    const whole = { left: 0, top: 0, right: width, bottom: height };
    const old = this.#painted?.inputs.every((input, i) => input === inputs[i])
      ? this.#painted
      : null;
    const exact = Boolean(old?.sharp && old.brush.zoom === brush.zoom);
    const reused = old && (exact || (moving && figuresIn(brush, whole, layout).length > MAX_SHARP));
    this.#painted = { inputs, layout, brush, sharp: exact || !reused };

    const areas = reused
      ? [...shift(brush, whole, old.brush), ...changedAreas(brush, whole, old.layout, layout)]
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
 * Moves the pixels that were painted with another origin or zoom, and returns what that leaves bare.
 * @type {(brush: Brush, whole: Box, old: Brush) => Box[]}
 */
function shift({ context, origin, zoom }, whole, old) {
  const factor = zoom / old.zoom;
  const [left, top] = origin.map((n, i) => n - old.origin[i] * factor);
  const [width, height] = [whole.right * factor, whole.bottom * factor];
  if (!overlap({ left, top, right: left + width, bottom: top + height }, whole)) return [whole];
  if (left || top || factor !== 1) context.drawImage(context.canvas, left, top, width, height);
  return [
    { ...whole, right: Math.ceil(left) },
    { ...whole, left: Math.floor(left + width) },
    { ...whole, bottom: Math.ceil(top) },
    { ...whole, top: Math.floor(top + height) },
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
  return layout.touching(inPlane);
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
  const { context, zoom, origin, ratio, palette } = brush;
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
  for (const { fills, look, frame } of figures) {
    const at = [origin[0] + frame[4] * zoom, origin[1] + frame[5] * zoom];
    if (fills.length === 0) paintMarker(brush, look.kind, at, crowded);
  }
}
