// One drag of a handle or a number: many values, of which only the last matters. Colleagues see each
// as a preview. It is committed when it ends and now and then meanwhile, and is one step to undo.

import { writeDiff } from './diff.js';
import { effectOf } from './effects.js';
import { sameValue, valueAt } from './entity.js';
import { randomHex } from './ids.js';

/** @import {Change} from './diff.js' */
/** @import {Edits} from './edits.js' */
/** @import {Level} from './level.js' */
/** @import {Entity, Path, Value} from './types.js' */
/** @import {Step} from './undo.js' */

/** @typedef {{entity: Entity, path: Path, to: Value}} Target `entity` is as the gesture found it. */

const COMMIT_MS = 1200;
// More fields would not fit in a preview.
const MAX_PREVIEWED = 500;

export class Gesture {
  #level;
  #edits;
  #id = randomHex(8);
  /** @type {Step} */
  #step;
  /** @type {Map<string, Target & {committed: Value | undefined}>} */
  #fields = new Map();
  // Only while the server keeps up, so that a drag made offline is one edit.
  #timer = setInterval(() => this.#level.idle && this.#commit(), COMMIT_MS);

  /**
   * @param {Level} level
   * @param {Edits} edits
   * @param {string} label
   */
  constructor(level, edits, label) {
    this.#level = level;
    this.#edits = edits;
    this.#step = { label, parts: [] };
  }

  /** @param {Target[]} targets */
  show(targets) {
    for (const target of targets) {
      const key = JSON.stringify([target.entity.id, target.path]);
      const known = this.#fields.get(key);
      const committed = known ? known.committed : valueAt(target.entity, target.path);
      this.#fields.set(key, { ...target, committed });
    }
    this.#level.showDraft(this.#uncommitted().map(effectOf));
    if (this.#fields.size > MAX_PREVIEWED) return;
    this.#level.previews.share(() =>
      writeDiff([...this.#fields.values()].map((field) => ({ ...field, kind: 'Set' }))),
    );
  }

  end() {
    this.#commit();
    this.#close();
    if (this.#step.parts.length > 0) this.#edits.stack.push(this.#step);
  }

  cancel() {
    const step = this.#step;
    if (step.parts.length > 0) this.#edits.stack.revert(`Cancel “${step.label}”`, step);
    this.#close();
  }

  #close() {
    clearInterval(this.#timer);
    this.#level.previews.end();
    this.#level.showDraft([]);
  }

  // Each From is our last commit, so a colleague's change meanwhile is a conflict.
  #commit() {
    const changes = this.#uncommitted();
    if (changes.length === 0) return;
    for (const field of this.#fields.values()) field.committed = field.to;
    this.#step.parts.push(this.#edits.send(this.#step.label, changes, this.#id));
    this.#level.showDraft([]);
  }

  /** @returns {Change[]} */
  #uncommitted() {
    return [...this.#fields.values()]
      .filter(({ committed, to }) => !sameValue(committed, to))
      .map(({ entity, path, committed, to }) => ({
        kind: 'Set',
        entity,
        path,
        from: committed,
        to,
      }));
  }
}
