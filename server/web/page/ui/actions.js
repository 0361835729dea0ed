// What the editor does to the selection as a whole.

import { aligned, distributed } from '../canvas/arrange.js';
import { boundsOf } from '../canvas/layout.js';
import { IDENTITY, plus, times } from '../canvas/matrix.js';
import { keptInPlace, moved, movers } from '../canvas/transform.js';
import { changeOf } from '../model/diff.js';
import { nameAll } from '../model/edits.js';
import { ancestorsOf, subtreesOf } from '../model/entity.js';
import { load, store } from '../net/storage.js';
import { notify } from './notices.js';

/** @import {Figure, Point} from '../canvas/figure.js' */
/** @import {Layout} from '../canvas/layout.js' */
/** @import {Matrix} from '../canvas/matrix.js' */
/** @import {Target} from '../model/gesture.js' */
/** @import {Entity} from '../model/types.js' */
/** @import {Editor} from './editor.js' */

/** @typedef {{entities: Entity[], places: Record<string, Matrix>}} Clipboard With each top's place in the world. */

/** @type {Clipboard | undefined} What was copied last, if the browser had no room to store it. */
let unstored;

/** @param {Editor} editor */
export const layoutOf = (editor) => /** @type {Layout} */ (editor.layout);

/** @param {Figure[]} figures */
export const entitiesOf = (figures) => figures.map(({ entity }) => entity);

/** @param {Target[]} targets */
export const changesFor = (targets) =>
  targets.flatMap(({ entity, path, to }) => changeOf(entity, path, to));

/** @type {(editor: Editor, tops: Figure[]) => Entity[]} */
const withDescendants = (editor, tops) =>
  subtreesOf(layoutOf(editor).scene.entities, entitiesOf(tops));

/** @param {Editor} editor */
export function duplicate(editor) {
  editor.select(
    editor.edits.copy(layoutOf(editor).scene, withDescendants(editor, editor.tops), null),
  );
}

/**
 * Half a delete is of no use, so one that would meet a lock is not begun.
 * @param {Editor} editor
 * @returns {boolean} False if a lock prevented it.
 */
export function remove(editor) {
  const { tops, level } = editor;
  const locked = withDescendants(editor, tops).find(({ id }) => level.presence.foreignLock(id));
  if (locked) {
    const { user } = level.presence.foreignLock(locked.id) ?? {};
    notify({ text: `Nothing was deleted: ${nameAll([locked])} is locked by ${user}.`, bad: true });
  } else {
    editor.edits.delete(layoutOf(editor).scene, entitiesOf(tops));
  }
  return !locked;
}

/** @param {Editor} editor */
export function cut(editor) {
  const names = nameAll(entitiesOf(editor.tops));
  copy(editor);
  if (remove(editor)) notify({ text: `Cut ${names}.`, topic: 'clipboard' });
}

/** @param {Editor} editor */
export function copy(editor) {
  const { tops } = editor;
  const places = Object.fromEntries(tops.map(({ entity, matrix }) => [entity.id, matrix]));
  const clipboard = { entities: withDescendants(editor, tops), places };
  unstored = store('localStorage', 'clipboard', clipboard) ? undefined : clipboard;
  if (unstored) store('localStorage', 'clipboard', undefined);
  notify({ text: `Copied ${nameAll(entitiesOf(tops))}.`, topic: 'clipboard' });
}

/** @returns {Clipboard | undefined} */
const copied = () => load('localStorage', 'clipboard') ?? unstored;

export function forgetCopied() {
  unstored = undefined;
  store('localStorage', 'clipboard', undefined);
}

/** @param {Editor} editor */
export function paste(editor) {
  const clipboard = copied();
  const layout = layoutOf(editor);
  if (!clipboard) return notify({ text: 'Nothing has been copied yet.', topic: 'clipboard' });
  const ids = editor.edits.copy(layout.scene, clipboard.entities, (entity, original) => {
    const figure = { ...layout.place(entity), matrix: clipboard.places[original.id] };
    return original.parent ? changesFor(keptInPlace(figure, IDENTITY)) : [];
  });
  return editor.goTo(...ids);
}

/**
 * Gives each figure its own step across the screen, in the world's units.
 * @type {(editor: Editor, verb: string, tops: Figure[], steps: Point[], repeated?: boolean) => void}
 */
export function shift(editor, verb, tops, steps, repeated) {
  const layout = layoutOf(editor);
  const { right, down } = editor.stage.viewport.axes;
  const stepOf = new Map(tops.map(({ entity }, i) => [entity.id, steps[i]]));
  const targets = movers(layout, tops).flatMap((figure) => {
    const { id } = figure.entity;
    const top = [id, ...ancestorsOf(layout.scene.entities, id)].find((above) => stepOf.has(above));
    const [x, y] = stepOf.get(top ?? id) ?? [0, 0];
    return editor.mayEdit(id) ? moved(figure, plus(times(right, x), down, y)) : [];
  });
  editor.edits.submit(`${verb} ${nameAll(entitiesOf(tops))}`, changesFor(targets), repeated);
}

/** @type {(editor: Editor, axis: number, share?: number) => void} With no share, it distributes. */
export function arrange(editor, axis, share) {
  const tops = editor.editable();
  const boxes = tops.map((figure) => boundsOf([figure]));
  if (share === undefined) shift(editor, 'Distribute', tops, distributed(boxes, axis));
  else shift(editor, 'Align', tops, aligned(boxes, axis, share));
}

/**
 * Why these cannot be given this parent, if they cannot.
 * @type {(editor: Editor, ids: string[], parent: string | null) => string | undefined}
 */
export function reparentFault(editor, ids, parent) {
  const { scene } = layoutOf(editor);
  const { no_hierarchy: reason } = editor.level.defaults;
  if (reason) return `Entities have no parents here: ${reason.split(';')[0]}.`;
  const above = new Set(parent === null ? [] : [parent, ...ancestorsOf(scene.entities, parent)]);
  return ids.some((id) => above.has(id)) ? 'An entity cannot lie inside itself.' : undefined;
}

/** @type {(editor: Editor, figures: Figure[], parent: string | null) => void} */
export function reparent(editor, figures, parent) {
  const fault = reparentFault(
    editor,
    figures.map(({ entity }) => entity.id),
    parent,
  );
  const moving = figures.filter(({ entity }) => entity.parent !== parent);
  if (fault) notify({ text: fault, bad: true });
  if (fault || moving.length === 0) return;
  const above = parent === null ? undefined : layoutOf(editor).figures.get(parent);
  const targets = moving.flatMap((figure) => keptInPlace(figure, above?.matrix ?? IDENTITY));
  editor.edits.reparent(entitiesOf(moving), above?.entity ?? null, changesFor(targets));
  editor.tree.reveal(moving[0].entity.id);
}
