// Which part of the plane is on screen, when a level is seen from the front, top or side. Screen
// units are CSS pixels.

import { boxAround, encloses, middle, overlap, PLANES } from './figure.js';
import { boundsOf } from './layout.js';
import { dot, plus, times } from './matrix.js';

/** @import {Box, Figure, Plane, Point} from './figure.js' */
/** @import {Layout} from './layout.js' */
/** @import {Vector} from './matrix.js' */

/**
 * What the pointer, the handles and the overlay need of a way of looking: a Viewport or an Orbit.
 * @typedef {object} Lens
 * @property {number} width
 * @property {number} height
 * @property {{right: Vector, down: Vector, near: Vector}} axes Of the screen, in the world.
 * @property {Vector} focus The point of the world in the middle of the screen.
 * @property {number} gridStep
 * @property {(point: Vector) => Point | null} project Null for what is behind the eye.
 * @property {(at: Point) => {from: Vector, along: Vector}} ray
 * @property {(point: Vector) => number} pixelAt How long a pixel is there.
 * @property {(figure: Figure) => Point[]} outline On the screen; empty for a marker.
 * @property {(layout: Layout, at: Point, among: Figure[]) => Figure | undefined} pick
 * @property {(layout: Layout, box: Box) => Figure[]} within
 * @property {(pixels: Point) => void} pan
 * @property {(factor: number, anchor?: Point) => void} zoom
 * @property {(layout: Layout, figures?: Figure[]) => void} frame By default, the whole level.
 * @property {(figures: Figure[]) => void} reveal Pans to them if they are out of sight.
 */

export const PICK_REACH = 7;

const MIN_SCALE = 1e-4;
const MAX_SCALE = 1e5;
const SMALLEST_FIT = 4;

/** @param {number} scale */
const clamp = (scale) => Math.min(MAX_SCALE, Math.max(MIN_SCALE, scale));

/** @implements {Lens} */
export class Viewport {
  /** @type {Plane} */
  plane = 'front';
  width = 0;
  height = 0;
  /** Device pixels to a CSS pixel. */
  ratio = 1;
  /** CSS pixels to a unit. */
  scale = 40;
  /** @type {Point} The point of the plane in the middle of the screen. */
  centre = [0, 0];

  /**
   * Where the plane's origin is, in device pixels. It is whole, so that panning can reuse pixels.
   * @returns {Point}
   */
  get origin() {
    return [this.width, this.height].map((size, i) =>
      Math.round((size / 2 - this.centre[i] * this.scale) * this.ratio),
    );
  }

  /** @type {(point: Point) => Point} */
  toScreen(point) {
    return this.origin.map((origin, i) => origin / this.ratio + point[i] * this.scale);
  }

  /** @type {(point: Point) => Point} */
  toPlane(point) {
    return this.origin.map((origin, i) => (point[i] - origin / this.ratio) / this.scale);
  }

  /** @returns {Box} */
  get visible() {
    const [left, top] = this.toPlane([0, 0]);
    const [right, bottom] = this.toPlane([this.width, this.height]);
    return { left, top, right, bottom };
  }

  /** The power of ten between grid lines that keeps them a readable distance apart. */
  get gridStep() {
    return 10 ** Math.ceil(Math.log10(12 / this.scale));
  }

  get axes() {
    return PLANES[this.plane];
  }

  get focus() {
    return this.#inWorld(this.centre);
  }

  /** @param {Point} point */
  #inWorld([across, down]) {
    return plus(times(this.axes.right, across), this.axes.down, down);
  }

  /** @type {Lens['project']} */
  project(point) {
    return this.toScreen([dot(point, this.axes.right), dot(point, this.axes.down)]);
  }

  /** @type {Lens['ray']} */
  ray(at) {
    return { from: this.#inWorld(this.toPlane(at)), along: times(this.axes.near, -1) };
  }

  pixelAt() {
    return 1 / this.scale;
  }

  /** @type {Lens['outline']} */
  outline({ contour }) {
    return contour.map((point) => this.toScreen(point));
  }

  /** @type {Lens['pick']} */
  pick(layout, at, among) {
    return layout.pick(this.toPlane(at), PICK_REACH / this.scale, among);
  }

  /** @type {Lens['within']} */
  within({ ordered }, { left, top, right, bottom }) {
    const box = boxAround([this.toPlane([left, top]), this.toPlane([right, bottom])]);
    return ordered.filter(({ body }) => encloses(box, body));
  }

  /** @type {Lens['frame']} */
  frame(layout, figures) {
    this.fit(figures ? boundsOf(figures) : layout.bounds(), figures ? 0.6 : 0.92);
  }

  /** @type {Lens['reveal']} */
  reveal(figures) {
    const box = boundsOf(figures);
    if (!overlap(box, this.visible) && middle(box).every(Number.isFinite))
      this.centre = middle(box);
  }

  /** @param {Point} pixels */
  pan(pixels) {
    this.centre = this.centre.map((n, i) => n - pixels[i] / this.scale);
  }

  /**
   * @param {number} factor
   * @param {Point} anchor The point of the screen that stays where it is.
   */
  zoom(factor, anchor = [this.width / 2, this.height / 2]) {
    const scale = clamp(this.scale * factor);
    const away = [anchor[0] - this.width / 2, anchor[1] - this.height / 2];
    this.centre = this.centre.map((n, i) => n + away[i] / this.scale - away[i] / scale);
    this.scale = scale;
  }

  /**
   * @param {Box} box
   * @param {number} share Of the screen, for the box to fill.
   */
  fit({ left, top, right, bottom }, share) {
    if (!Number.isFinite(left + top + right + bottom)) return;
    this.centre = [(left + right) / 2, (top + bottom) / 2];
    const across = this.width / Math.max(right - left, SMALLEST_FIT);
    this.scale = clamp(
      share * Math.min(across, this.height / Math.max(bottom - top, SMALLEST_FIT)),
    );
  }
}
