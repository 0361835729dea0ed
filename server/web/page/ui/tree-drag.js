// Dragging rows of the tree onto another, to give them a new parent.

import { nameAll } from '../model/edits.js';
import { entitiesOf, reparent, reparentFault } from './actions.js';
import { redraw } from './dom.js';

/** @import {Editor} from './editor.js' */

const SLOP = 6;
const EDGE = 24;
const SCROLL_MS = 30;

export class TreeDrag {
  /** @type {{parent: string | null | undefined, hint: string} | null} With no parent, it drops nowhere. */
  state = null;
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  /** @type {(id: string, down: PointerEvent) => void} */
  press(id, down) {
    const editor = this.#editor;
    if (down.button !== 0 || down.pointerType === 'touch' || !editor.mayEdit(id)) return;
    const stop = new AbortController();
    const options = { signal: stop.signal, capture: true };
    let latest = down;
    const timer = setInterval(() => this.state && this.#scroll(latest), SCROLL_MS);
    /** @param {boolean} dropped */
    const finish = (dropped) => {
      const parent = this.state?.parent;
      stop.abort();
      clearInterval(timer);
      this.state = null;
      if (dropped && parent !== undefined) reparent(editor, editor.editable(), parent);
      redraw();
    };
    /** @param {PointerEvent} event */
    const move = (event) => {
      latest = event;
      if (
        !this.state &&
        Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < SLOP
      )
        return;
      if (!editor.selection.has(id)) editor.select([id]);
      this.#aim(event);
    };
    /** @param {KeyboardEvent} event */
    const press = (event) => {
      if (event.key !== 'Escape') return;
      event.preventDefault();
      finish(false);
    };
    addEventListener('pointermove', move, options);
    addEventListener('keydown', press, options);
    addEventListener('pointerup', () => finish(true), options);
    addEventListener('pointercancel', () => finish(false), options);
  }

  /** @param {PointerEvent} event */
  #aim({ clientX, clientY }) {
    const editor = this.#editor;
    const under = document.elementFromPoint(clientX, clientY);
    const row = under?.closest('.row')?.id.slice('row-'.length);
    const ids = editor.editable().map(({ entity }) => entity.id);
    const parent =
      under?.closest('.tree, .tree + .count') && !ids.includes(row ?? '')
        ? (row ?? null)
        : undefined;
    const into = editor.layout?.scene.entities.get(parent ?? '');
    const hint = into
      ? `Put ${nameAll(entitiesOf(editor.editable()))} into ${nameAll([into])}`
      : 'Drop here for no parent';
    this.state = { parent, hint: reparentFault(editor, ids, parent ?? null) ?? hint };
    redraw();
  }

  /** @param {PointerEvent} event */
  #scroll(event) {
    const tree = /** @type {HTMLElement} */ (document.getElementById('tree'));
    const { top, bottom } = tree.getBoundingClientRect();
    const y = event.clientY;
    const step = y < top + EDGE ? -1 : y > bottom - EDGE && y < bottom ? 1 : 0;
    tree.scrollTop += (step * EDGE) / 2;
    if (step) this.#aim(event);
  }
}
