// Paints what lies over the scene: names, selections, locks, conflicts, a revision's changes and
// the handles. All of it is in CSS pixels, and seen through any lens.

import { boxAround, middle, originOf, overlap } from './figure.js';
import { NAME_HEIGHT, placeOfName, shortName } from './names.js';
import { paintFills } from './paint.js';

/** @import {Box, Figure, Point} from './figure.js' */
/** @import {Handle} from './handles.js' */
/** @import {Brush} from './paint.js' */
/** @import {Lens} from './viewport.js' */

/**
 * @typedef {object} Mark
 * @property {Figure} figure
 * @property {string} color A key of the palette, or a CSS colour.
 * @property {string} [label]
 * @property {boolean} [ghost] It is not in the scene: it was there, or would be.
 * @property {boolean} [faint]
 * @property {Figure} [towards] Another version of it, to draw a line to.
 */

/**
 * @typedef {object} Overlay
 * @property {Figure[]} named
 * @property {Mark[]} marks
 * @property {Handle[]} handles
 * @property {Handle | undefined} active The handle under the pointer.
 * @property {Box | null} marquee
 * @property {{at: Point, text: string} | null} readout
 * @property {boolean} flat Whether the brush can paint figures as this lens sees them.
 */

const MAX_LABELS = 60;
const MAX_LABEL_LENGTH = 64;
const LABEL_HEIGHT = 19;
const MARKER_RADIUS = 10;
// More marks than this are drawn thin, which is faster.
const MAX_BOLD_MARKS = 300;

/** @type {(context: CanvasRenderingContext2D, points: Point[]) => void} */
function addLine(context, points) {
  points.forEach(([x, y], i) => (i ? context.lineTo(x, y) : context.moveTo(x, y)));
}

/** @type {(brush: Brush, color: string, width: number, dashed?: boolean) => void} */
function stroke({ context, palette }, color, width, dashed) {
  context.strokeStyle = palette.halo;
  context.lineWidth = width + 1.25;
  context.stroke();
  context.setLineDash(dashed ? [5, 4] : []);
  context.strokeStyle = palette[color] ?? color;
  context.lineWidth = width;
  context.stroke();
  context.setLineDash([]);
}

/**
 * A figure's outline, or a ring round its marker.
 * @type {(lens: Lens, figure: Figure) => Point[]}
 */
function surround(lens, figure) {
  const outline = lens.outline(figure);
  const at = outline.length === 0 && lens.project(originOf(figure));
  if (!at) return outline;
  return [
    [0, -1],
    [1, 0],
    [0, 1],
    [-1, 0],
  ].map(([x, y]) => [at[0] + x * MARKER_RADIUS, at[1] + y * MARKER_RADIUS]);
}

/** @type {(brush: Brush, lens: Lens, marks: (Mark & {points: Point[]})[]) => void} */
function paintMarks(brush, lens, marks) {
  const { context, palette } = brush;
  for (const { figure, points, color, ghost, faint, towards } of marks) {
    const ends = towards ? [figure, towards].map((end) => lens.project(originOf(end))) : [];
    if (ends[0] && ends[1]) {
      context.beginPath();
      addLine(context, [ends[0], ends[1]]);
      stroke(brush, color, 2, true);
    }
    context.beginPath();
    addLine(context, points);
    context.closePath();
    if (marks.length <= MAX_BOLD_MARKS) {
      stroke(brush, color, faint ? 1 : 2, ghost);
    } else {
      context.strokeStyle = palette[color] ?? color;
      context.stroke();
    }
  }
}

/**
 * Above `at`, and above any label that is there already.
 * @type {(brush: Brush, at: Point, label: string, color: string, taken: Box[]) => void}
 */
function paintLabel({ context, ratio, palette }, [x, y], label, color, taken) {
  const text = shortName(label, MAX_LABEL_LENGTH);
  const width = context.measureText(text).width + 12;
  const left = Math.max(0, Math.min(x - width / 2, context.canvas.width / ratio - width));
  const top = Math.max(0, y - LABEL_HEIGHT - 5);
  const box = { left, top, right: left + width, bottom: top + LABEL_HEIGHT };
  while (taken.some((other) => overlap(other, box))) {
    box.top -= LABEL_HEIGHT + 2;
    box.bottom = box.top + LABEL_HEIGHT;
  }
  taken.push(box);

  context.fillStyle = palette[color] ?? color;
  context.beginPath();
  context.roundRect(box.left, box.top, width, LABEL_HEIGHT, 5);
  context.fill();
  context.fillStyle = palette.label;
  context.fillText(text, box.left + 6, box.top + 13.5);
}

/** @type {(brush: Brush, lens: Lens, figures: Figure[], taken: Box[]) => void} */
function paintNames({ context, palette }, lens, figures, taken) {
  context.font = `11px ${palette.font}`;
  for (const figure of figures) {
    const box = placeOfName(lens, figure);
    if (!box || taken.some((other) => overlap(other, box))) continue;
    const text = shortName(figure.entity.name);
    context.fillStyle = palette.plate;
    context.fillRect(box.left - 3, box.top, context.measureText(text).width + 6, NAME_HEIGHT);
    context.fillStyle = palette.name;
    context.fillText(text, box.left, box.top + 11);
  }
}

/** @type {(brush: Brush, handle: Handle, active: boolean) => void} */
function paintHandle(brush, { tool, axis, color, points }, active) {
  const { context, palette } = brush;
  const [x, y] = points[points.length - 1];
  context.beginPath();
  addLine(context, points);
  stroke(brush, color, active ? 3.5 : 2.25);
  if (tool === 'rotate') return;
  const size = active ? 6 : 4.5;
  context.beginPath();
  if (tool === 'move' && axis) {
    const angle = Math.atan2(y - points[0][1], x - points[0][0]);
    const tips = [0, 2.2, -2.2].map((turn) => [Math.cos(angle + turn), Math.sin(angle + turn)]);
    addLine(
      context,
      tips.map(([u, v]) => [x + 1.7 * size * u, y + 1.7 * size * v]),
    );
    context.closePath();
  } else {
    context.rect(x - size, y - size, 2 * size, 2 * size);
  }
  stroke(brush, color, 1.25);
  context.fillStyle = palette[color];
  if (axis || active) context.fill();
}

/** @type {(brush: Brush, lens: Lens, overlay: Overlay) => void} */
export function paintOverlay(
  brush,
  lens,
  { named, marks, handles, active, marquee, readout, flat },
) {
  const { context, ratio, palette } = brush;
  const { canvas } = context;
  const screen = { left: 0, top: 0, right: lens.width, bottom: lens.height };
  const shown = marks
    .map((mark) => ({ ...mark, points: surround(lens, mark.figure) }))
    .filter(({ points, towards }) => towards || overlap(boxAround(points), screen));
  canvas.hidden = shown.length + named.length + handles.length === 0 && !marquee;
  if (canvas.hidden) return;

  context.clearRect(0, 0, canvas.width, canvas.height);
  context.save();
  context.globalAlpha = 0.5;
  for (const { figure, ghost } of shown) if (ghost && flat) paintFills(brush, figure);
  context.globalAlpha = 1;
  context.scale(ratio, ratio);
  context.lineJoin = 'round';
  const taken = handles.map(({ points }) => boxAround(points));
  paintNames(brush, lens, named, taken);
  paintMarks(brush, lens, shown);
  for (const handle of handles) paintHandle(brush, handle, handle.color === active?.color);

  context.font = `600 11px ${palette.font}`;
  for (const { points, label, color } of shown) {
    const box = boxAround(points);
    if (label && taken.length < MAX_LABELS && overlap(box, screen))
      paintLabel(brush, [middle(box)[0], box.top], label, color, taken);
  }
  if (readout)
    paintLabel(brush, [readout.at[0] + 40, readout.at[1] + 44], readout.text, 'locked', []);
  if (marquee) {
    context.fillStyle = palette.selected;
    context.globalAlpha = 0.25;
    context.fillRect(
      marquee.left,
      marquee.top,
      marquee.right - marquee.left,
      marquee.bottom - marquee.top,
    );
  }
  context.restore();
}
