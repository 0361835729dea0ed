// Two versions of a scene, as history and a review show them: marks on the canvas, and a list.

import { Layout } from '../canvas/layout.js';
import { differences } from '../model/entity.js';
import { compare } from '../model/log.js';
import { h, redraw } from './dom.js';
import { pathInWords, valueView } from './values.js';
import { button, counted } from './widgets.js';

/** @import {Plane} from '../canvas/figure.js' */
/** @import {Conventions} from '../canvas/looks.js' */
/** @import {Mark} from '../canvas/overlay.js' */
/** @import {Difference} from '../model/log.js' */
/** @import {Path, Scene, Value} from '../model/types.js' */
/** @import {Child} from './dom.js' */

const PAGE = 30;
const MAX_FIELDS = 30;
const MAX_MARKED = 2000;
// Of more than this, labels would hide the level, and the colours say enough.
const MAX_LABELLED = 16;

/** @type {(change: {path: Path, from?: Value, to?: Value}, conventions: Conventions) => Child} */
const fieldChangeView = ({ path, from, to }, conventions) =>
  h(
    'p',
    null,
    h('small', null, pathInWords(path)),
    h('del', null, valueView(from, { path, conventions, other: to })),
    ' → ',
    valueView(to, { path, conventions, other: from }),
  );

/** @type {(before: Difference['entity'], after: Difference['entity'], conventions: Conventions) => Child} */
function fieldChangesView(before, after, conventions) {
  const fields = differences(before, after);
  return [
    fields.slice(0, MAX_FIELDS).map((change) => fieldChangeView(change, conventions)),
    fields.length > MAX_FIELDS &&
      h('p', null, `and ${counted(fields.length - MAX_FIELDS, 'other field')}`),
  ];
}

export class Comparison {
  /** @type {Map<Scene, Layout>} */
  #layouts = new Map();
  #limit = PAGE;

  /**
   * @param {Scene} before
   * @param {Scene} after
   */
  constructor(before, after) {
    this.before = before;
    this.after = after;
    this.changes = compare(before, after);
  }

  /** @type {(scene: Scene, plane: Plane) => Layout} */
  layoutOf(scene, plane) {
    const known = this.#layouts.get(scene);
    const layout = known?.plane === plane ? known : new Layout(scene, plane, known);
    this.#layouts.set(scene, layout);
    return layout;
  }

  /** @param {Layout} layout Of either version. */
  otherThan({ scene, plane }) {
    return this.layoutOf(scene === this.after ? this.before : this.after, plane);
  }

  /**
   * What the other version has elsewhere, or alone, is a ghost.
   * @type {(layout: Layout) => Mark[]}
   */
  marks(layout) {
    const other = this.otherThan(layout);
    return this.changes.slice(0, MAX_MARKED).flatMap(({ kind: color, entity }) => {
      const [here, there] = [layout, other].map(({ figures }) => figures.get(entity.id));
      const name = (here?.entity ?? entity).name || entity.id;
      const label = this.changes.length > MAX_LABELLED ? undefined : `${name} ${color}`;
      /** @type {Mark[]} */
      const marks = here ? [{ figure: here, color, label }] : [];
      if (there && String(there.matrix) !== String(here?.matrix))
        marks.unshift({
          figure: there,
          color,
          ghost: true,
          towards: here,
          label: here ? undefined : label,
        });
      return marks;
    });
  }

  /** @type {(conventions: Conventions, goTo: (id: string) => void, chosen?: Set<string>) => Child} */
  view(conventions, goTo, chosen) {
    const { changes } = this;
    /** @param {Difference} difference */
    const item = ({ kind, before, after, entity }) =>
      h(
        'li',
        { key: entity.id, id: `change-${entity.id}`, class: chosen?.has(entity.id) && 'chosen' },
        h('span.kind', { class: kind }, kind),
        button(entity.name || entity.id, () => goTo(entity.id), { class: 'link' }),
        before && after && fieldChangesView(before, after, conventions),
      );
    const more = () => {
      this.#limit *= 2;
      redraw();
    };
    const listed = changes.filter(({ entity }, i) => i < this.#limit || chosen?.has(entity.id));
    return [
      h('ul.differences', null, listed.map(item)),
      changes.length > this.#limit &&
        button(`Show more of ${changes.length.toLocaleString('en')}`, more, { class: 'older' }),
    ];
  }
}
