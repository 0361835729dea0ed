// The two canvases of a level, kept the size of their element and painted at most once a frame.

import { handlesFor } from './handles.js';
import { namesWithRoom } from './names.js';
import { Orbit } from './orbit.js';
import { paintOverlay } from './overlay.js';
import { brushFor, Painter } from './paint.js';
import { paintPerspective } from './perspective.js';
import { Viewport } from './viewport.js';

/** @import {Box, Figure, Point} from './figure.js' */
/** @import {Handle, Tool} from './handles.js' */
/** @import {Layout} from './layout.js' */
/** @import {Mark} from './overlay.js' */
/** @import {Palette} from './paint.js' */
/** @import {Textures} from './textures.js' */
/** @import {Lens} from './viewport.js' */

const COLORS = `ground minor major axis halo label name plate selected collider camera light audio
  mesh empty lit side shade edge x y z created changed deleted locked current incoming`.split(
  /\s+/,
);
// What is costly waits until nothing has moved for this long.
const REST_MS = 120;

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
  orbit = new Orbit();
  orbiting = false;
  guides = true;
  /** Whether to write names wherever there is room. */
  naming = true;
  /** @type {Tool} */
  tool = 'move';
  /** @type {Layout | null} */
  layout = null;
  /** @type {Figure | undefined} */
  hovered;
  /** @type {Handle | undefined} */
  activeHandle;
  /** @type {Box | null} */
  marquee = null;
  /** @type {{at: Point, text: string} | null} */
  readout = null;

  #painter = new Painter(document.createElement('canvas'));
  #overlay = document.createElement('canvas');
  #observer = new ResizeObserver(() => this.#paint(true));
  /** @type {Mark[]} */
  #marks = [];
  /** @type {Figure[]} Those that the handles hold. */
  #held = [];
  /** @type {string[]} */
  #named = [];
  #frame = 0;
  #restTimer = 0;
  /** What was last painted in perspective or named, so that hovering does neither again. */
  #last = { perspective: /** @type {unknown[]} */ ([]), names: /** @type {unknown[]} */ ([]) };
  /** @type {Map<Lens, number[]>} The focus that fitting the level gave each lens. */
  #fitted = new Map();

  /** @param {Textures} textures */
  constructor(textures) {
    this.#painter.textures = textures;
    Object.assign(this.element, { className: 'stage', tabIndex: 0, role: 'application' });
    this.element.ariaLabel = 'Level. Arrow keys move the selection or pan. Press ? for all keys.';
    this.element.append(this.#painter.canvas, this.#overlay);
    this.#observer.observe(this.element);
  }

  /** @returns {Lens} */
  get lens() {
    return this.orbiting ? this.orbit : this.viewport;
  }

  get handles() {
    return handlesFor(this.lens, this.tool, this.#held);
  }

  /** What is drawn, and so can be clicked; farthest first. */
  get shown() {
    const all = this.layout?.ordered ?? [];
    if (this.guides) return all;
    return all.filter(
      (figure) =>
        figure.fills.length > 0 || (this.orbiting && this.orbit.outline(figure).length > 0),
    );
  }

  close() {
    this.#observer.disconnect();
    cancelAnimationFrame(this.#frame);
    clearTimeout(this.#restTimer);
  }

  /** @type {(layout: Layout, marks: Mark[], held: Figure[]) => void} */
  show(layout, marks, held) {
    if (layout.plane !== this.layout?.plane) this.#fitted.delete(this.viewport);
    this.viewport.plane = layout.plane;
    this.layout = layout;
    this.#marks = marks;
    this.#held = held;
    this.repaint();
  }

  repaint() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#paint(true);
    });
  }

  /** @param {Figure[]} figures None stands for the whole level. */
  fit(figures = []) {
    if (figures.length > 0 && this.layout) this.lens.frame(this.layout, figures);
    else this.#fitted.delete(this.lens);
    this.repaint();
  }

  /** @param {number} factor */
  zoom(factor) {
    this.lens.zoom(factor);
    this.repaint();
  }

  /** @type {(what: 'perspective' | 'names', more: unknown[]) => boolean} */
  #changed(what, more) {
    const { lens, layout, guides } = this;
    const view = [...lens.focus, lens.pixelAt(lens.focus), lens.axes, lens.width, lens.height];
    const [old, now] = [this.#last[what], [...view, layout, guides, ...more]];
    this.#last[what] = now;
    return now.some((input, i) => input !== old[i]);
  }

  /** @param {Layout} layout */
  #fitToElement(layout) {
    const { lens } = this;
    const size = { width: this.element.clientWidth, height: this.element.clientHeight };
    const untouched = String(this.#fitted.get(lens)) === String(lens.focus);
    if (untouched && lens.width !== size.width) this.#fitted.delete(lens);
    Object.assign(this.viewport, size, { ratio: devicePixelRatio });
    Object.assign(this.orbit, size);
    if (this.#fitted.has(lens) || !size.width || !size.height) return;
    lens.frame(layout);
    this.#fitted.set(lens, lens.focus);
  }

  /** @param {boolean} moving */
  #paint(moving) {
    const { layout, viewport, lens, guides } = this;
    if (layout) this.#fitToElement(layout);
    if (!layout || !lens.width || !lens.height) return;
    clearTimeout(this.#restTimer);
    if (moving) this.#restTimer = setTimeout(() => this.#paint(false), REST_MS);

    const palette = currentPalette();
    const { canvas, textures } = this.#painter;
    const moved = this.#changed('perspective', [palette, textures?.version, viewport.ratio]);
    if (!this.orbiting) {
      this.#painter.paint(layout, viewport, palette, guides, moving);
    } else if (moved || !moving) {
      this.#painter.forget();
      const brush = { ...brushFor(canvas, viewport, palette), textures };
      paintPerspective(brush, this.orbit, layout, guides, moving);
    }
    if (!moving && this.#changed('names', [this.naming]))
      this.#named = this.naming ? namesWithRoom(lens, layout, this.shown) : [];
    this.#paintOverlay(layout, palette);
  }

  /** @type {(layout: Layout, palette: Palette) => void} */
  #paintOverlay({ figures }, palette) {
    const figure = this.hovered && figures.get(this.hovered.entity.id);
    const labelled = new Set(this.#marks.filter(({ label }) => label).map((mark) => mark.figure));
    const label = figure && !labelled.has(figure) ? figure.entity.name : undefined;
    const hover = figure ? [{ figure, color: 'selected', faint: true, label }] : [];
    // Names would compete with the marks of a revision or a conflict.
    const comparing = this.#marks.some(({ ghost }) => ghost);
    const named = comparing ? [] : this.#named.flatMap((id) => figures.get(id) ?? []);
    const { textures } = this.#painter;
    paintOverlay({ ...brushFor(this.#overlay, this.viewport, palette), textures }, this.lens, {
      named: named.filter((other) => other !== figure && !labelled.has(other)),
      marks: [...this.#marks, ...hover],
      handles: this.handles,
      active: this.activeHandle,
      marquee: this.marquee,
      readout: this.readout,
      flat: !this.orbiting,
    });
  }
}
