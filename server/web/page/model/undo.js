// A tab's undo and redo. A step is one thing that the designer did, and the batches that did it.
// Undoing asks the server to take back exactly those batches, so it can wait in the outbox behind
// them, and never reaches an edit from another tab, the editor or the command line. The undo is a
// batch too, and redoing takes that back.

import { inverse } from './effects.js';

/** @import {Effect} from './effects.js' */

/** @typedef {{batch: string, effects: Effect[]}} Part */
/** @typedef {{label: string, parts: Part[]}} Step */
/** @typedef {(label: string, batches: string[], effects: Effect[]) => string} TakeBack */

const MAX_STEPS = 200;

export class UndoStack {
  /** @type {Step[]} */
  done = [];
  /** @type {Step[]} */
  undone = [];
  #takeBack;

  /** @param {TakeBack} takeBack Sends an undo, and returns its batch. */
  constructor(takeBack) {
    this.#takeBack = takeBack;
  }

  /** @param {Step} step */
  push(step) {
    this.done = [...this.done.slice(1 - MAX_STEPS), step];
    this.undone = [];
  }

  /** @returns {string | undefined} What it took back. */
  undo() {
    return this.#turn('Undo', this.done, this.undone);
  }

  redo() {
    return this.#turn('Redo', this.undone, this.done);
  }

  /**
   * Takes back a step, which need not be on the stack.
   * @type {(label: string, step: Step) => Part}
   */
  revert(label, { parts }) {
    const effects = inverse(parts.flatMap((part) => part.effects));
    const batches = parts.map(({ batch }) => batch);
    return { batch: this.#takeBack(label, batches, effects), effects };
  }

  /**
   * Replaces the guess at what a batch does by what the server made of it.
   * @type {(batch: string, effects: Effect[]) => void}
   */
  learn(batch, effects) {
    const parts = [...this.done, ...this.undone].flatMap((step) => step.parts);
    const part = parts.findLast((candidate) => candidate.batch === batch);
    if (part) part.effects = [...effects, ...part.effects.filter(({ kind }) => kind === 'settled')];
  }

  /** @type {(verb: string, from: Step[], to: Step[]) => string | undefined} */
  #turn(verb, from, to) {
    const step = from.pop();
    if (step) to.push({ label: step.label, parts: [this.revert(`${verb} “${step.label}”`, step)] });
    return step?.label;
  }
}
