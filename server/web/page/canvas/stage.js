// The two canvases of a level, kept the size of their element and painted at most once a frame.

import { overlap } from './figure.js';
import { paintOverlay } from './overlay.js';
import { Painter } from './paint.js';
import { Viewport } from './viewport.js';

/** @import {Box, Figure} from './figure.js' */
/** @import {Layout} from './layout.js' */
/** @import {Mark} from './overlay.js' */
/** @import {Palette} from './paint.js' */

const COLORS = `ground minor major axis halo label selected collider camera light audio mesh empty
  created changed deleted locked current incoming`.split(/\s+/);

/** @type {Palette | null} */
let cachedPalette = null;

/** The same object for as long as the theme stays. */
export function currentPalette() {
  const style = getComputedStyle(document.documentElement);
  /** @param {string} name */
  const color = (name) => style.getPropertyValue(`--canvas-${name}`).trim();
  if (cachedPalette?.ground !== color('ground')) {
    const colors = COLORS.map((name) => [name, color(name)]);
    cachedPalette = Object.assign(Object.create(null), Object.fromEntries(colors), {
      font: style.fontFamily,
    });
  }
  return /** @type {Palette} */ (cachedPalette);
}

export class Stage {
  element = document.createElement('div');
  viewport = new Viewport();
  guides = true;
  /** @type {Layout | null} */
  layout = null;
  /** @type {Figure | undefined} */
  hovered;
  /** @type {Box | null} */
  marquee = null;

  #painter = new Painter(document.createElement('canvas'));
  #overlay = document.createElement('canvas');
  #observer = new ResizeObserver(() => this.#paint());
  /** @type {Mark[]} */
  #marks = [];
  #frame = 0;
  /** @type {number[] | null} The centre that fitting the level gave; null asks for a new fit. */
  #fitted = null;

  constructor() {
    Object.assign(this.element, { className: 'stage', tabIndex: 0, role: 'application' });
    this.element.ariaLabel = 'Level. Arrow keys move the selection or pan. Press ? for all keys.';
    this.element.append(this.#painter.canvas, this.#overlay);
    this.#observer.observe(this.element);
  }

  close() {
    this.#observer.disconnect();
    cancelAnimationFrame(this.#frame);
  }

  /**
   * @param {Layout} layout
   * @param {Mark[]} marks
   */
  show(layout, marks) {
    if (layout.plane !== this.layout?.plane) this.#fitted = null;
    this.layout = layout;
    this.#marks = marks;
    this.repaint();
  }

  repaint() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#paint();
    });
  }

  /** @param {Box} [box] By default the whole level. */
  fit(box) {
    if (box) this.viewport.fit(box, 0.6);
    else this.#fitted = null;
    this.repaint();
  }

  /** @param {number} factor */
  zoom(factor) {
    this.viewport.zoom(factor);
    this.repaint();
  }

  /**
   * Pans to `box` if it is out of sight.
   * @param {Box} box
   */
  reveal(box) {
    const centre = [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
    if (!overlap(box, this.viewport.visible) && centre.every(Number.isFinite))
      this.viewport.centre = centre;
    this.repaint();
  }

  #paint() {
    const { layout, viewport, element } = this;
    const untouched = viewport.centre === this.#fitted;
    if (untouched && viewport.width !== element.clientWidth) this.#fitted = null;
    Object.assign(viewport, {
      width: element.clientWidth,
      height: element.clientHeight,
      ratio: devicePixelRatio,
    });
    if (!layout || !viewport.width || !viewport.height) return;
    if (!this.#fitted) viewport.fit(layout.bounds(), 0.92);
    this.#fitted ??= viewport.centre;

    const palette = currentPalette();
    const figure = this.hovered && layout.figures.get(this.hovered.entity.id);
    const hover = figure ? [{ figure, color: 'selected', faint: true }] : [];
    this.#painter.paint(layout, viewport, palette, this.guides);
    paintOverlay(this.#overlay, viewport, palette, [...hover, ...this.#marks], this.marquee);
  }
}
