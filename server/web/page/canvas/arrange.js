// Aligning and distributing, as steps across the plane that is looked at.

/** @import {Box, Point} from './figure.js' */

/** @type {(box: Box, axis: number) => number[]} */
const span = (box, axis) => (axis === 0 ? [box.left, box.right] : [box.top, box.bottom]);

/** @type {(axis: number, distance: number) => Point} */
const stepAlong = (axis, distance) => [0, 0].with(axis, distance);

/**
 * @param {Box[]} boxes
 * @param {number} axis 0 is across and 1 is down.
 * @param {number} share Which part of each lines up: 0 is its start, 0.5 its middle, 1 its end.
 */
export function aligned(boxes, axis, share) {
  const spans = boxes.map((box) => span(box, axis));
  /** @param {number[]} ends */
  const part = ([start, end]) => start + (end - start) * share;
  const line = part(spans.reduce((a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])]));
  return spans.map((ends) => stepAlong(axis, line - part(ends)));
}

/**
 * Leaves equal gaps between them. The first and the last stay.
 * @type {(boxes: Box[], axis: number) => Point[]}
 */
export function distributed(boxes, axis) {
  const spans = boxes.map((box) => span(box, axis));
  const ordered = spans.toSorted((a, b) => a[0] + a[1] - b[0] - b[1]);
  const filled = spans.reduce((sum, [start, end]) => sum + end - start, 0);
  const gap = (ordered[ordered.length - 1][1] - ordered[0][0] - filled) / (spans.length - 1);
  const steps = new Map();
  let next = ordered[0][0];
  for (const ends of ordered) {
    steps.set(ends, stepAlong(axis, next - ends[0]));
    next += ends[1] - ends[0] + gap;
  }
  return spans.map((ends) => steps.get(ends));
}
