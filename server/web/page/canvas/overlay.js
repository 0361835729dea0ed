// Paints what lies over the scene: selections, names, locks, conflicts and a revision's changes.

import { overlap } from './figure.js';
import { brushFor, paintFills, trace } from './paint.js';

/** @import {Box, Figure, Point} from './figure.js' */
/** @import {Brush, Palette} from './paint.js' */
/** @import {Viewport} from './viewport.js' */

/**
 * @typedef {object} Mark
 * @property {Figure} figure
 * @property {string} color A key of the palette, or a CSS colour.
 * @property {string} [label]
 * @property {boolean} [ghost] It is not in the scene: it was there, or would be.
 * @property {boolean} [faint]
 * @property {Figure} [towards] Another version of it, to draw a line to.
 */

const MAX_LABELS = 60;
const MAX_LABEL_LENGTH = 40;
const LABEL_HEIGHT = 19;

/** @type {(brush: Brush, point: Point) => Point} */
const inPixels = ({ origin, zoom }, point) => origin.map((n, i) => n + point[i] * zoom);

/** @type {(brush: Brush, mark: Mark, color: string) => void} */
function paintMark(brush, { figure, ghost, faint, towards }, color) {
  const { context, ratio, palette } = brush;
  if (ghost) {
    context.globalAlpha = 0.5;
    paintFills(brush, figure);
    context.globalAlpha = 1;
  }
  /** @param {boolean | undefined} dashed */
  const stroke = (dashed) => {
    context.setLineDash([]);
    context.strokeStyle = palette.halo;
    context.lineWidth = (faint ? 2 : 4) * ratio;
    context.stroke();
    context.setLineDash(dashed ? [5 * ratio, 4 * ratio] : []);
    context.strokeStyle = color;
    context.lineWidth = (faint ? 1 : 2) * ratio;
    context.stroke();
  };
  if (towards) {
    trace(brush, [figure.frame.slice(4), towards.frame.slice(4)]);
    stroke(true);
  }
  trace(brush, figure.contour);
  if (figure.contour.length === 0) {
    const [x, y] = inPixels(brush, figure.frame.slice(4));
    context.arc(x, y, 10 * ratio, 0, 2 * Math.PI);
  }
  context.closePath();
  stroke(ghost);
}

/**
 * Above its figure, and above any label that is there already.
 * @type {(brush: Brush, figure: Figure, label: string, color: string, taken: Box[]) => void}
 */
function paintLabel(brush, { body, contour }, label, color, taken) {
  const { context, ratio, palette } = brush;
  const text = label.length > MAX_LABEL_LENGTH ? `${label.slice(0, MAX_LABEL_LENGTH)}…` : label;
  const width = context.measureText(text).width + 12 * ratio;
  const height = LABEL_HEIGHT * ratio;
  const [x, y] = inPixels(brush, [(body.left + body.right) / 2, body.top]);
  const left = Math.max(0, Math.min(x - width / 2, context.canvas.width - width));
  const top = Math.max(0, y - height - (contour.length > 0 ? 5 : 14) * ratio);
  const box = { left, top, right: left + width, bottom: top + height };
  while (taken.some((other) => overlap(other, box))) {
    box.top -= height + 2 * ratio;
    box.bottom = box.top + height;
  }
  taken.push(box);

  context.fillStyle = color;
  context.beginPath();
  context.roundRect(box.left, box.top, width, height, 5 * ratio);
  context.fill();
  context.fillStyle = palette.label;
  context.fillText(text, box.left + 6 * ratio, box.top + 13.5 * ratio);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Viewport} viewport
 * @param {Palette} palette
 * @param {Mark[]} marks
 * @param {Box | null} marquee
 */
export function paintOverlay(canvas, viewport, palette, marks, marquee) {
  const { visible } = viewport;
  const shown = marks.filter(({ figure, towards }) => towards || overlap(figure.body, visible));
  canvas.hidden = shown.length === 0 && !marquee;
  if (canvas.hidden) return;

  const brush = brushFor(canvas, viewport, palette);
  const { context } = brush;
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.lineJoin = 'round';
  for (const mark of shown) paintMark(brush, mark, palette[mark.color] ?? mark.color);

  context.font = `600 ${11 * brush.ratio}px ${palette.font}`;
  /** @type {Box[]} */
  const taken = [];
  for (const { figure, label, color } of shown) {
    if (label && taken.length < MAX_LABELS && overlap(figure.body, visible)) {
      paintLabel(brush, figure, label, palette[color] ?? color, taken);
    }
  }

  if (marquee) {
    const { left, top, right, bottom } = marquee;
    trace(brush, [
      [left, top],
      [right, top],
      [right, bottom],
      [left, bottom],
    ]);
    context.fillStyle = palette.selected;
    context.globalAlpha = 0.25;
    context.fill();
    context.globalAlpha = 1;
  }
}
