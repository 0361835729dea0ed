// One conflict: what the scene has beside what is waiting, on a card and on the canvas.

import {
  differences,
  isMap,
  isVector,
  sameValue,
  SETTINGS_ID,
  valueAt,
  withValue,
} from '../model/entity.js';
import { h } from './dom.js';
import { pathInWords, valueView } from './values.js';
import { button, onceButton, when } from './widgets.js';

/** @import {Layout} from '../canvas/layout.js' */
/** @import {Mark} from '../canvas/overlay.js' */
/** @import {Effect} from '../model/effects.js' */
/** @import {Conflict, Entity, Path, Scene, Value} from '../model/types.js' */
/** @import {Child} from './dom.js' */
/** @import {Setting} from './values.js' */

/**
 * Where a card is shown: in the inbox, or in a review.
 * @typedef {object} Host
 * @property {Scene} scene
 * @property {string[]} headings Of the side that stands, and of the other.
 * @property {Set<string>} selection
 * @property {(id: string) => void} goTo
 * @property {(conflict: Conflict | null) => void} [hover]
 * @property {(conflict: Conflict, take: boolean) => void} [settle]
 */

const MAX_FIELDS = 8;

/** @type {(conflict: Conflict) => Path} */
const pathOf = ({ path }) => (path ? path.split('.') : []);

/** @type {(data: Value) => Entity} */
const asEntity = (data) => ({ id: '', name: '', parent: null, data: isMap(data) ? data : {} });

/** @type {(scene: Scene, conflict: Conflict) => Entity | undefined} */
const entityOf = (scene, { entity }) =>
  entity === SETTINGS_ID ? scene.settings : scene.entities.get(entity);

/**
 * The server may give just a part of a long value, as {at 63: [...]}, the keys of a list that was
 * reordered, or the other fields that this one belongs with. None is the field's value.
 * @type {(conflict: Conflict, value: Value | undefined) => boolean}
 */
function isPartial({ kind, values: { current } }, value) {
  if (kind === 'coupled') return true;
  if (isMap(current)) return Object.keys(current).some((key) => /^(at|line) [\d.]+$/.test(key));
  return Array.isArray(current) && Array.isArray(value) && typeof current[0] !== typeof value[0];
}

/**
 * A conflict holds the value that it met, which may have been changed or deleted since.
 * @type {(conflict: Conflict, scene: Scene) => Value}
 */
function standing(conflict, scene) {
  const entity = entityOf(scene, conflict);
  const value = entity && valueAt(entity, pathOf(conflict));
  // A path with a dot in a key is written as a list, which the page does not read.
  const unknown =
    entity &&
    (conflict.path.startsWith('[') || (value !== undefined && isPartial(conflict, value)));
  return unknown ? conflict.values.current : (value ?? null);
}

/**
 * What taking it is sure to do, to be shown until the server has answered.
 * @type {(conflict: Conflict, scene: Scene) => Effect[]}
 */
export function effectsOfTaking(conflict, scene) {
  const entity = entityOf(scene, conflict);
  const path = pathOf(conflict);
  const from = entity && valueAt(entity, path);
  const to = conflict.values.incoming;
  const plain =
    conflict.kind === 'changed' &&
    from !== undefined &&
    to !== null &&
    !isMap(to) &&
    !isPartial(conflict, from);
  return plain ? [{ kind: 'field', id: conflict.entity, path, from, to }] : [];
}

/**
 * One side's value. Of a whole entity or component, only what differs from the other is of interest.
 * @type {(value: Value, conflict: Conflict, absent: string, setting: Setting) => Child}
 */
function sideView(value, conflict, absent, setting) {
  if (value === null) return h('span.value.none', null, absent);
  if (!isMap(value)) return valueView(value, setting);
  const comparable = isMap(setting.other) || conflict.kind === 'gone';
  const changed = comparable ? differences(asEntity(setting.other ?? null), asEntity(value)) : [];
  const held = changed.filter(({ to }) => to !== undefined);
  if (changed.length === 0) return valueView(conflict.path ? value : conflict.name);
  return (held.length > 0 ? held : changed).slice(0, MAX_FIELDS).map((difference) => {
    const path = [...setting.path, ...difference.path.join('.').split('.')];
    const view = valueView(difference.to, { ...setting, path, other: difference.from });
    return h('div', null, h('small', null, pathInWords(path.slice(-1))), view);
  });
}

/** @type {(conflict: Conflict, host: Host, setting: Setting) => Child} */
function sidesView(conflict, { scene, headings, settle }, setting) {
  const { base, incoming } = conflict.values;
  const current = standing(conflict, scene);
  const gone = conflict.path && entityOf(scene, conflict) ? 'removed' : 'deleted';
  /** @type {(label: string, take: boolean) => Child} */
  const choose = (label, take) =>
    settle &&
    onceButton(label, () => settle(conflict, take), {
      'aria-label': `${label}: ${conflict.name || conflict.entity}`,
    });
  const currentAuthor = sameValue(current, conflict.values.current) && conflict.current_author;
  const kept = h(
    'div.current',
    null,
    h('h4', null, headings[0], h('span', null, currentAuthor || '\u00a0')),
    h(
      'div',
      null,
      sideView(
        current,
        conflict,
        base === null && conflict.kind === 'locked' ? 'not there' : gone,
        {
          ...setting,
          other: incoming ?? base,
        },
      ),
    ),
    choose('Keep this', false),
  );
  const waiting = h(
    'div.incoming',
    null,
    h('h4', null, headings[1], h('span', null, conflict.author)),
    h(
      'div',
      null,
      sideView(incoming, conflict, conflict.path ? 'removed' : 'deleted', {
        ...setting,
        other: current ?? base,
      }),
    ),
    choose('Take this', true),
  );
  return h('div.sides', null, kept, waiting);
}

/** @type {(conflict: Conflict, host: Host, layout: Layout) => Child} */
export function conflictView(conflict, host, { conventions }) {
  const { id, entity, name, reason, time } = conflict;
  const { base, incoming } = conflict.values;
  const setting = { path: pathOf(conflict), conventions };
  const before =
    base !== null &&
    !isMap(base) &&
    h('small', null, 'Before: ', valueView(base, { ...setting, other: incoming }));
  return h(
    'article.conflict',
    {
      key: id || undefined,
      class: host.selection.has(entity) && 'chosen',
      onpointerenter: () => host.hover?.(conflict),
      onpointerleave: () => host.hover?.(null),
    },
    h(
      'h3',
      null,
      button(name || entity, () => host.goTo(entity), { class: 'link' }),
      id > 0 && when(time),
    ),
    conflict.path && h('p.path', null, pathInWords(setting.path)),
    h('p.reason', null, `${reason}.`, before),
    sidesView(conflict, host, setting),
  );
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

/** @type {(conflict: Conflict, layout: Layout) => Mark[]} */
export function conflictMarks(conflict, layout) {
  const figure = layout.figures.get(conflict.entity);
  const other = ifTaken(conflict, figure?.entity);
  const ghost = other && layout.place(other);
  /** @type {Mark[]} */
  const marks = figure
    ? [{ figure, color: 'current', label: conflict.current_author || 'In the scene' }]
    : [];
  if (ghost && String(ghost.matrix) !== String(figure?.matrix))
    marks.push({
      figure: ghost,
      color: 'incoming',
      label: conflict.author,
      ghost: true,
      towards: figure,
    });
  return marks;
}
