// The conflict inbox: what the scene has beside what is waiting, and one click to choose.

import { differences, isMap, isVector, valueAt, withValue } from '../model/entity.js';
import { h } from './dom.js';
import { pathInWords, valueView } from './values.js';
import { button, counted, emptyState, when } from './widgets.js';

/** @import {Layout} from '../canvas/layout.js' */
/** @import {Mark} from '../canvas/overlay.js' */
/** @import {Conflict, Entity, Path, Value} from '../model/types.js' */
/** @import {Child} from './dom.js' */
/** @import {Editor} from './editor.js' */

const MAX_SHOWN = 100;
const MAX_FIELDS = 8;

/** @type {(conflict: Conflict) => Path} */
const pathOf = ({ path }) => (path ? path.split('.') : []);

/** @type {(data: Value) => Entity} */
const asEntity = (data) => ({ id: '', name: '', parent: null, data: isMap(data) ? data : {} });

/**
 * A conflict holds the value that it met, which may have been changed again since.
 * @type {(conflict: Conflict, editor: Editor) => Pick<Conflict, 'current_author'> & {value: Value}}
 */
function standing(conflict, { level }) {
  const entity = level.scene?.entities.get(conflict.entity);
  const met = conflict.values.current;
  const value = (entity && valueAt(entity, pathOf(conflict))) ?? met;
  const unchanged = JSON.stringify(value) === JSON.stringify(met);
  return { value, current_author: unchanged ? conflict.current_author : undefined };
}

/**
 * One side's value. Of a whole entity or component, only what differs from `other` is of interest.
 * @type {(value: Value, other: Value, conflict: Conflict, absent: string) => Child}
 */
function sideView(value, other, conflict, absent) {
  if (value === null) return h('span.value.none', null, absent);
  if (!isMap(value)) return valueView(value, conflict.path);
  const comparable = isMap(other) || conflict.kind === 'gone';
  const changed = comparable ? differences(asEntity(other), asEntity(value)) : [];
  if (changed.length === 0) return valueView(conflict.path ? value : conflict.name);
  return changed
    .slice(0, MAX_FIELDS)
    .map(({ path, to }) =>
      h(
        'div',
        null,
        h('small', null, pathInWords(path.join('.').split('.').slice(-1))),
        valueView(to, path.join('.')),
      ),
    );
}

/** @type {(conflict: Conflict, editor: Editor) => Child} */
function conflictView(conflict, editor) {
  const { id, entity, name, path, author, reason, time } = conflict;
  const { base, incoming } = conflict.values;
  const { value: current, current_author: currentAuthor } = standing(conflict, editor);
  const subject = name || entity;
  const gone = path && editor.level.scene?.entities.has(entity) ? 'removed' : 'deleted';
  /** @type {(label: string, take: boolean) => Child} */
  const choose = (label, take) => {
    const resolve = () => {
      editor.edits.resolve([id], take);
      document.getElementById('tab-conflicts')?.focus();
    };
    return editor.writable && button(label, resolve, { 'aria-label': `${label}: ${subject}` });
  };
  const before =
    base !== null && !isMap(base) && h('small', null, 'Before: ', valueView(base, path));
  const kept = h(
    'div.current',
    null,
    h('h4', null, 'In the scene', h('span', null, currentAuthor || '\u00a0')),
    h('div', null, sideView(current, incoming ?? base, conflict, gone)),
    choose('Keep this', false),
  );
  const waiting = h(
    'div.incoming',
    null,
    h('h4', null, 'Waiting', h('span', null, author)),
    h('div', null, sideView(incoming, current ?? base, conflict, gone)),
    choose('Take this', true),
  );
  return h(
    'article.conflict',
    { key: id, class: editor.level.selection.has(entity) && 'chosen' },
    h(
      'h3',
      null,
      button(subject, () => editor.goTo(entity), { class: 'link' }),
      when(time),
    ),
    path && h('p.path', null, pathInWords(pathOf(conflict))),
    h('p.reason', null, `${reason}.`, before),
    h('div.sides', null, kept, waiting),
  );
}

/** @param {Editor} editor */
export function inboxView(editor) {
  const { conflicts } = editor.level;
  if (conflicts.length === 0) {
    return emptyState(
      'check',
      'No conflicts',
      'When two people change the same thing, the later change waits here.',
    );
  }
  const ids = conflicts.map(({ id }) => id);
  return [
    conflicts.length > 1 &&
      h(
        'div.heading',
        null,
        h('span', null, counted(conflicts.length, 'conflict')),
        editor.writable && [
          button('Keep all', () => editor.edits.resolve(ids, false)),
          button('Take all', () => editor.edits.resolve(ids, true)),
        ],
      ),
    conflicts.slice(0, MAX_SHOWN).map((conflict) => conflictView(conflict, editor)),
    conflicts.length > MAX_SHOWN && h('p.count', null, `The first ${MAX_SHOWN} are shown.`),
  ];
}

/** @type {(path: string, value: Value) => boolean} */
const isMove = (path, value) => isVector(value) && /translation|position|location/i.test(path);

/**
 * The entity as it would be if the conflict were taken, as far as the conflict tells.
 * @type {(conflict: Conflict, entity: Entity | undefined) => Entity | undefined}
 */
function ifTaken(conflict, entity) {
  const { incoming } = conflict.values;
  // The edits of a deleted entity are a map from path to value.
  if (conflict.kind === 'gone' && !conflict.path && isMap(incoming)) {
    const move = Object.entries(incoming).find(([path, value]) => isMove(path, value));
    return move && withValue(asEntity(null), move[0].split('.'), move[1]);
  }
  if (!conflict.path)
    return isMap(incoming) ? { ...asEntity(incoming), parent: entity?.parent ?? null } : undefined;
  if (!entity && !isMove(conflict.path, incoming)) return undefined;
  return withValue(entity ?? asEntity(null), pathOf(conflict), incoming ?? undefined);
}

/** @type {(editor: Editor, layout: Layout) => Mark[]} */
export const conflictMarks = ({ level }, layout) =>
  level.conflicts.slice(0, MAX_SHOWN).flatMap((conflict) => {
    const figure = layout.figures.get(conflict.entity);
    const other = ifTaken(conflict, figure?.entity);
    const ghost = other && layout.place(other);
    /** @type {Mark[]} */
    const marks = figure
      ? [{ figure, color: 'current', label: conflict.current_author || 'In the scene' }]
      : [];
    if (ghost && String(ghost.frame) !== String(figure?.frame)) {
      marks.push({
        figure: ghost,
        color: 'incoming',
        label: conflict.author,
        ghost: true,
        towards: figure,
      });
    }
    return marks;
  });
