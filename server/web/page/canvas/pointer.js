// Mouse, pen and touch on the stage: select, move, pan, zoom and pinch.

import { boxAround } from './figure.js';

/** @import {Figure, Point} from './figure.js' */
/** @import {Move} from './move.js' */
/** @import {Stage} from './stage.js' */

/**
 * What the pointer needs of the editor.
 * @typedef {object} Host
 * @property {() => Set<string>} selection
 * @property {(ids: Iterable<string>) => void} select
 * @property {(figure: Figure) => boolean} movable
 * @property {() => Move | null} beginMove Of the selection.
 * @property {() => boolean} idle Whether everything so far has reached the server.
 */

/** @typedef {{move: (at: Point, event: PointerEvent) => void, end?: () => void, cancel?: () => void}} Drag */

const CLICK_SLOP = 4;
const PICK_REACH = 7;
const STEP_MS = 100;

export class Pointer {
  #stage;
  #host;
  /** @type {Map<number, Point>} */
  #down = new Map();
  /** @type {{at: Point, figure: Figure | undefined, event: PointerEvent} | null} Not a drag yet. */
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
    element.onpointerleave = () => this.#hover(undefined);
    element.oncontextmenu = (event) => event.preventDefault();
    element.addEventListener('wheel', (event) => this.#wheeled(event), { passive: false });
  }

  get dragging() {
    return this.#drag !== null;
  }

  cancel() {
    this.#drag?.cancel?.();
    this.#drag = this.#press = this.#stage.marquee = null;
    this.#stage.repaint();
  }

  /** @type {(event: MouseEvent) => Point} */
  #position({ clientX, clientY }) {
    const { left, top } = this.#stage.element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  /** @param {Point} at */
  #figureAt(at) {
    const { layout, viewport } = this.#stage;
    return layout?.pick(viewport.toPlane(at), PICK_REACH / viewport.scale);
  }

  /**
   * A backdrop moves only once it is selected, or a level that fills the screen could not be panned.
   * @param {Figure} figure
   */
  #grabs(figure) {
    const { body, entity } = figure;
    const { scale, width, height } = this.#stage.viewport;
    const backdrop =
      (body.right - body.left) * scale > width / 3 || (body.bottom - body.top) * scale > height / 3;
    return this.#host.movable(figure) && (!backdrop || this.#host.selection().has(entity.id));
  }

  /** @param {Figure | undefined} figure */
  #hover(figure) {
    this.#stage.element.style.cursor = figure && this.#grabs(figure) ? 'move' : '';
    if (figure === this.#stage.hovered) return;
    this.#stage.hovered = figure;
    this.#stage.repaint();
  }

  /** @param {PointerEvent} event */
  #pressed(event) {
    const at = this.#position(event);
    this.#stage.element.setPointerCapture(event.pointerId);
    this.#down.set(event.pointerId, at);
    if (this.#down.size > 1) this.cancel();
    else this.#press = { at, event, figure: event.button === 0 ? this.#figureAt(at) : undefined };
  }

  /** @param {PointerEvent} event */
  #moved(event) {
    const at = this.#position(event);
    const last = this.#down.get(event.pointerId);
    if (!last) return this.#hover(this.#figureAt(at));
    const other = [...this.#down.values()].find((point) => point !== last);
    this.#down.set(event.pointerId, at);
    if (other) this.#pinch(other, last, at);

    const press = this.#press;
    if (press && Math.hypot(at[0] - press.at[0], at[1] - press.at[1]) > CLICK_SLOP) {
      this.#press = null;
      this.#hover(undefined);
      this.#drag = this.#beginDrag(press.at, press.figure, press.event);
    }
    this.#drag?.move(at, event);
    return this.#stage.repaint();
  }

  /** @param {PointerEvent} event */
  #released(event) {
    this.#down.delete(event.pointerId);
    if (event.type === 'pointerup') {
      if (this.#press?.event.button === 0) this.#click(this.#press.figure?.entity.id, event);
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

  /** @type {(start: Point, figure: Figure | undefined, event: PointerEvent) => Drag} */
  #beginDrag(start, figure, { shiftKey, button, altKey }) {
    if (shiftKey && button === 0) return this.#marquee(start);
    if (!figure || altKey || !this.#grabs(figure)) return this.#pan(start);
    if (!this.#host.selection().has(figure.entity.id)) this.#host.select([figure.entity.id]);
    const move = this.#host.beginMove();
    return move ? this.#carry(start, move) : this.#pan(start);
  }

  /** @type {(start: Point) => Drag} */
  #pan(start) {
    let last = start;
    return {
      move: (at) => {
        this.#stage.viewport.pan([at[0] - last[0], at[1] - last[1]]);
        last = at;
      },
    };
  }

  /** @type {(start: Point) => Drag} */
  #marquee(start) {
    const stage = this.#stage;
    const corner = stage.viewport.toPlane(start);
    return {
      move: (at) => (stage.marquee = boxAround([corner, stage.viewport.toPlane(at)])),
      end: () => {
        const inside = (stage.marquee && stage.layout?.within(stage.marquee)) ?? [];
        this.#host.select([...this.#host.selection(), ...inside.map(({ entity }) => entity.id)]);
      },
    };
  }

  /**
   * Steps are sent only while the server keeps up, so a drag made offline is one edit.
   * @type {(start: Point, move: Move) => Drag}
   */
  #carry(start, move) {
    const { viewport } = this.#stage;
    const grip = viewport.toPlane(start);
    const timer = setInterval(() => this.#host.idle() && move.send(), STEP_MS);
    /** @type {(last: () => void) => () => void} */
    const finish = (last) => () => {
      clearInterval(timer);
      last();
    };
    return {
      move: (at, { ctrlKey, metaKey }) => {
        const distance = viewport.toPlane(at).map((n, i) => n - grip[i]);
        move.to(distance, viewport.gridStep / (ctrlKey || metaKey ? 2 : 100));
      },
      end: finish(() => move.send()),
      cancel: finish(() => move.cancel()),
    };
  }

  /** @type {(still: Point, from: Point, to: Point) => void} */
  #pinch(still, from, to) {
    /** @param {Point} point */
    const span = ([x, y]) => Math.max(1, Math.hypot(x - still[0], y - still[1]));
    const { viewport } = this.#stage;
    viewport.pan([(to[0] - from[0]) / 2, (to[1] - from[1]) / 2]);
    viewport.zoom(span(to) / span(from), [(still[0] + to[0]) / 2, (still[1] + to[1]) / 2]);
  }

  /** @param {WheelEvent} event */
  #wheeled(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a trackpad arrives as small steps with Ctrl held.
    const rate = event.ctrlKey && Math.abs(pixels) < 50 ? 0.01 : 0.0015;
    this.#stage.viewport.zoom(Math.exp(-pixels * rate), this.#position(event));
    this.#stage.repaint();
  }
}
