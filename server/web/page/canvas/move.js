// One move of some entities across the plane. Its steps are sent while it lasts, so that others
// see it happen, and share a gesture, so that one undo takes them all back.

import { nameAll, previewOf } from '../model/edits.js';
import { valueAt } from '../model/entity.js';
import { randomHex } from '../model/ids.js';
import { PLANES } from './figure.js';
import { localStep } from './matrix.js';

/** @import {Change} from '../model/diff.js' */
/** @import {Edits} from '../model/edits.js' */
/** @import {Level} from '../model/level.js' */
/** @import {Figure, Plane, Point} from './figure.js' */

export class Move {
  #level;
  #edits;
  #axes;
  #gesture = randomHex(8);
  #items;

  /**
   * @param {Level} level
   * @param {Edits} edits
   * @param {Plane} plane
   * @param {Figure[]} figures Those with no position stay behind.
   */
  constructor(level, edits, plane, figures) {
    this.#level = level;
    this.#edits = edits;
    this.#axes = PLANES[plane];
    this.#items = figures.flatMap(({ entity, outer, look: { positionPath: path } }) => {
      if (!path) return [];
      const start = /** @type {string[]} */ (valueAt(entity, path));
      return [{ entity, outer, path, start, sent: start, now: start }];
    });
  }

  /**
   * Shows the entities this far from where they began. A coordinate that stays keeps its spelling.
   * @param {Point} distance
   * @param {number} precision Coordinates are rounded to a multiple of this.
   */
  to([across, down], precision) {
    const step = this.#axes.right.map((n, i) => n * across + this.#axes.down[i] * down);
    for (const item of this.#items) {
      const local = localStep(item.outer, step);
      const unit =
        precision / 10 ** Math.round(Math.log10(Math.hypot(...item.outer.slice(0, 3)) || 1));
      item.now = item.start.map((text, i) => {
        if (!(Math.abs(local[i]) > unit / 100)) return text;
        return String(Number((Math.round((Number(text) + local[i]) / unit) * unit).toPrecision(9)));
      });
    }
    this.#level.showDraft(this.#unsent().map(previewOf));
  }

  /** Sends how far it has come. Each From is our last step, so a colleague's move is a conflict. */
  send() {
    const changes = this.#unsent();
    for (const item of this.#items) item.sent = item.now;
    this.#level.showDraft([]);
    const label = `Move ${nameAll(this.#items.map(({ entity }) => entity))}`;
    if (changes.length > 0) this.#edits.submit(label, changes, this.#gesture);
  }

  cancel() {
    for (const item of this.#items) item.now = item.start;
    this.send();
  }

  /** @returns {Change[]} */
  #unsent() {
    return this.#items
      .filter(({ sent, now }) => String(sent) !== String(now))
      .map(({ entity, path, sent, now }) => ({ kind: 'Set', entity, path, from: sent, to: now }));
  }
}
