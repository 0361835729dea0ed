// Mouse, pen and touch on the stage: select, drag a handle, pan, orbit, zoom and pinch.

import { boxAround, originOf } from './figure.js';
import { bodyOf, dragOf, handleAt } from './handles.js';

/** @import {Gesture} from '../model/gesture.js' */
/** @import {Figure, Point} from './figure.js' */
/** @import {Handle, Tool} from './handles.js' */
/** @import {Stage} from './stage.js' */

/**
 * What the pointer needs of the editor.
 * @typedef {object} Host
 * @property {() => Set<string>} selection
 * @property {(ids: Iterable<string>) => void} select
 * @property {(figure: Figure) => boolean} movable
 * @property {(tool: Tool) => {gesture: Gesture, figures: Figure[]} | null} begin Of the selection.
 * @property {() => boolean} snapping Ctrl does the opposite.
 */

/** @typedef {{move: (at: Point, event: PointerEvent) => void, end?: () => void, cancel?: () => void}} Drag */

const CLICK_SLOP = 4;

export class Pointer {
  #stage;
  #host;
  /** @type {Map<number, Point>} */
  #down = new Map();
  /** @type {{at: Point, event: PointerEvent} | null} Not a drag yet. */
  #press = null;
  /** @type {Drag | null} */
  #drag = null;

  /**
   * @param {Stage} stage
   * @param {Host} host
   */
  constructor(stage, host) {
    this.#stage = stage;
    this.#host = host;
    const { element } = stage;
    element.onpointerdown = (event) => this.#pressed(event);
    element.onpointermove = (event) => this.#moved(event);
    element.onpointerup = element.onpointercancel = (event) => this.#released(event);
    element.onpointerleave = () => this.#hover(null);
    for (const type of ['contextmenu', 'dragstart'])
      element.addEventListener(type, (event) => event.preventDefault());
    element.addEventListener('wheel', (event) => this.#wheeled(event), { passive: false });
  }

  get dragging() {
    return this.#drag !== null;
  }

  cancel() {
    this.#drag?.cancel?.();
    this.#drag = this.#press = this.#stage.marquee = this.#stage.readout = null;
    this.#stage.repaint();
  }

  /** @type {(event: MouseEvent) => Point} */
  #position({ clientX, clientY }) {
    const { left, top } = this.#stage.element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  /** @type {(at: Point, among?: Figure[]) => Figure | undefined} */
  #figureAt(at, among = this.#stage.shown) {
    const { layout, lens } = this.#stage;
    return layout ? lens.pick(layout, at, among) : undefined;
  }

  /**
   * What a drag from here moves. The selection comes first, whatever lies over it. A backdrop moves
   * only once it is selected, or a level that fills the screen could not be panned.
   * @type {(at: Point, top?: Figure) => Figure | undefined}
   */
  #grabbed(at, top = this.#figureAt(at)) {
    const { layout, lens } = this.#stage;
    const selected = [...this.#host.selection()].flatMap((id) => layout?.figures.get(id) ?? []);
    const held = this.#figureAt(at, selected.filter(this.#host.movable));
    if (held || !top || !this.#host.movable(top)) return held;
    const box = boxAround(lens.outline(top));
    const backdrop =
      box.right - box.left > lens.width / 3 || box.bottom - box.top > lens.height / 3;
    // In perspective there is often nothing but boxes to take hold of in order to orbit.
    return backdrop || this.#stage.orbiting ? undefined : top;
  }

  /** @param {Point | null} at */
  #hover(at) {
    const stage = this.#stage;
    const handle = at ? handleAt(stage.handles, at) : undefined;
    const figure = at && !handle ? this.#figureAt(at) : undefined;
    stage.element.style.cursor = handle
      ? 'grab'
      : at && figure && this.#grabbed(at, figure)
        ? 'move'
        : '';
    if (figure === stage.hovered && handle?.color === stage.activeHandle?.color) return;
    stage.hovered = figure;
    stage.activeHandle = handle;
    stage.repaint();
  }

  /** @param {PointerEvent} event */
  #pressed(event) {
    const at = this.#position(event);
    this.#stage.element.setPointerCapture(event.pointerId);
    this.#down.set(event.pointerId, at);
    if (this.#down.size > 1) this.cancel();
    else this.#press = { at, event };
  }

  /** @param {PointerEvent} event */
  #moved(event) {
    const at = this.#position(event);
    const last = this.#down.get(event.pointerId);
    if (!last) return this.#hover(at);
    const other = [...this.#down.values()].find((point) => point !== last);
    this.#down.set(event.pointerId, at);
    if (other) this.#pinch(other, last, at);

    const press = this.#press;
    if (press && Math.hypot(at[0] - press.at[0], at[1] - press.at[1]) > CLICK_SLOP) {
      this.#press = null;
      this.#stage.hovered = undefined;
      this.#drag = this.#beginDrag(press.at, press.event);
    }
    this.#drag?.move(at, event);
    return this.#stage.repaint();
  }

  /** @param {PointerEvent} event */
  #released(event) {
    this.#down.delete(event.pointerId);
    if (event.type === 'pointerup') {
      if (this.#press?.event.button === 0)
        this.#click(this.#figureAt(this.#press.at)?.entity.id, event);
      this.#drag?.end?.();
      this.#drag = null;
    }
    this.cancel();
  }

  /** @type {(id: string | undefined, event: PointerEvent) => void} */
  #click(id, { shiftKey, ctrlKey, metaKey }) {
    const ids = new Set(shiftKey || ctrlKey || metaKey ? this.#host.selection() : []);
    if (id !== undefined && !ids.delete(id)) ids.add(id);
    this.#host.select(ids);
  }

  /** @type {(start: Point, event: PointerEvent) => Drag} */
  #beginDrag(start, { shiftKey, button, altKey }) {
    if (button !== 0 || altKey)
      return this.#look(start, button === 2 || (button === 0 && !shiftKey));
    if (shiftKey) return this.#marquee(start);
    const handle = handleAt(this.#stage.handles, start);
    const figure = handle ? undefined : this.#grabbed(start);
    if (figure && !this.#host.selection().has(figure.entity.id))
      this.#host.select([figure.entity.id]);
    const held = handle ?? (figure && bodyOf(figure));
    return (held && this.#transform(start, held, figure)) ?? this.#look(start, true);
  }

  /** @type {(start: Point, mayOrbit: boolean) => Drag} */
  #look(start, mayOrbit) {
    const { lens, orbit, orbiting } = this.#stage;
    let last = start;
    return {
      move: (at) => {
        const pixels = [at[0] - last[0], at[1] - last[1]];
        if (orbiting && mayOrbit) orbit.turn(pixels);
        else lens.pan(pixels);
        last = at;
      },
    };
  }

  /** @type {(start: Point) => Drag} */
  #marquee(start) {
    const stage = this.#stage;
    return {
      move: (at) => (stage.marquee = boxAround([start, at])),
      end: () => {
        const { layout, lens, marquee } = stage;
        const shown = new Set(stage.shown);
        const inside =
          layout && marquee
            ? lens.within(layout, marquee).filter((figure) => shown.has(figure))
            : [];
        this.#host.select([...this.#host.selection(), ...inside.map(({ entity }) => entity.id)]);
      },
    };
  }

  /** @type {(start: Point, handle: Handle, grabbed: Figure | undefined) => Drag | undefined} */
  #transform(start, handle, grabbed) {
    const begun = this.#host.begin(handle.tool);
    if (!begun) return undefined;
    const { gesture, figures } = begun;
    const drag = dragOf(this.#stage.lens, handle, start, figures, originOf(grabbed ?? figures[0]));
    return {
      move: (at, { ctrlKey, metaKey }) => {
        const { targets, readout } = drag(at, this.#host.snapping() !== (ctrlKey || metaKey));
        this.#stage.readout = { at, text: readout };
        gesture.show(targets);
      },
      end: () => gesture.end(),
      cancel: () => gesture.cancel(),
    };
  }

  /** @type {(still: Point, from: Point, to: Point) => void} */
  #pinch(still, from, to) {
    /** @param {Point} point */
    const span = ([x, y]) => Math.max(1, Math.hypot(x - still[0], y - still[1]));
    const { lens } = this.#stage;
    lens.pan([(to[0] - from[0]) / 2, (to[1] - from[1]) / 2]);
    lens.zoom(span(to) / span(from), [(still[0] + to[0]) / 2, (still[1] + to[1]) / 2]);
  }

  /** @param {WheelEvent} event */
  #wheeled(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a trackpad arrives as small steps with Ctrl held.
    const rate = event.ctrlKey && Math.abs(pixels) < 50 ? 0.01 : 0.0015;
    this.#stage.lens.zoom(Math.exp(-pixels * rate), this.#position(event));
    this.#stage.repaint();
  }
}
