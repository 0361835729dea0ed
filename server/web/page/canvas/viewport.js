// Which part of the plane is on screen. Screen units are CSS pixels.

/** @import {Box, Point} from './figure.js' */

const MIN_SCALE = 1e-4;
const MAX_SCALE = 1e5;
const SMALLEST_FIT = 4;

/** @param {number} scale */
const clamp = (scale) => Math.min(MAX_SCALE, Math.max(MIN_SCALE, scale));

export class Viewport {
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
