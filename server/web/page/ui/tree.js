// The searchable tree of entities. Only the rows in sight exist in the document.

import { cssColor } from '../canvas/figure.js';
import { ancestorsOf, childrenByParent } from '../model/entity.js';
import { h, redraw } from './dom.js';
import { othersAtWork } from './presence.js';
import { avatar, counted, icon } from './widgets.js';

/** @import {Figure} from '../canvas/figure.js' */
/** @import {Layout} from '../canvas/layout.js' */
/** @import {Entity} from '../model/types.js' */
/** @import {Child} from './dom.js' */
/** @import {Editor} from './editor.js' */

/** @typedef {{id: string, depth: number, branch: boolean}} Row */

const ROW_HEIGHT = 28;
// Browsers cannot lay out an element much taller than this many rows.
const MAX_ROWS = 500_000;
const PAGE = 15;
const byName = new Intl.Collator('en', { numeric: true }).compare;

/** @type {(a: Map<string, Entity>, b: Map<string, Entity>) => boolean} */
function sameOutline(a, b) {
  if (a === b) return true;
  for (const { id, name, parent } of a.values()) {
    const other = b.get(id);
    if (other?.name !== name || other.parent !== parent) return false;
  }
  return a.size === b.size;
}

/**
 * An entity's icon, in its own colour if it has one.
 * @param {Figure} figure
 */
export function entityIcon({ look }) {
  const shape = look.shapes.find(({ form }) => form === 'quad' || form === 'disc');
  const fill = shape && 'color' in shape ? cssColor(shape.color.slice(0, 3)) : undefined;
  return icon(look.kind, { class: fill && 'filled', style: { fill } });
}

/** @type {(name: 'warning' | 'lock', title: string) => Child} */
const sign = (name, title) =>
  h('span', { class: name, role: 'img', 'aria-label': title, title }, icon(name));

export class Tree {
  #editor;
  #query = '';
  /** @type {Set<string>} */
  #expanded = new Set();
  /** @type {Map<string, Entity>} */
  #entities = new Map();
  /** @type {Row[] | null} */
  #rows = null;
  /** The row that the keyboard is on. */
  #cursor = '';
  #scrollToCursor = false;
  #scrollTop = 0;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  /** @param {string | undefined} id */
  reveal(id) {
    if (id === undefined) return;
    const entities = this.#editor.layout?.scene.entities ?? this.#entities;
    const closed = ancestorsOf(entities, id).filter((above) => !this.#expanded.has(above));
    for (const above of closed) this.#toggle(above);
    this.#cursor = id;
    this.#scrollToCursor = true;
  }

  /** @param {string} id */
  #toggle(id) {
    if (!this.#expanded.delete(id)) this.#expanded.add(id);
    this.#rows = null;
    redraw();
  }

  /**
   * The order of a file's entities means nothing, so they are shown by name.
   * @param {string[]} ids
   */
  #sorted(ids) {
    const named = ids.flatMap((id) => this.#entities.get(id) ?? []);
    return named.sort((a, b) => byName(a.name, b.name)).map(({ id }) => id);
  }

  /**
   * Those with each word in their name, or else in the name of a component.
   * @returns {Row[]}
   */
  #matches() {
    const words = this.#query.toLowerCase().split(/\s+/);
    /** @param {(entity: Entity) => string} textOf */
    const matching = (textOf) => {
      const found = [...this.#entities.values()].filter((entity) =>
        words.every((word) => word === entity.id || textOf(entity).toLowerCase().includes(word)),
      );
      return this.#sorted(found.map(({ id }) => id));
    };
    const named = matching(({ name }) => name);
    const ids =
      named.length > 0 ? named : matching(({ name, data }) => `${name} ${Object.keys(data)}`);
    return ids.map((id) => ({ id, depth: 0, branch: false }));
  }

  /** @returns {Row[]} */
  #outline() {
    const children = childrenByParent(this.#entities);
    const roots = children.get(null) ?? [];
    const rooted = new Set(roots);
    for (const id of rooted) children.get(id)?.forEach((child) => rooted.add(child));
    const inCycles = [...this.#entities.keys()].filter((id) => !rooted.has(id));

    /** @type {(ids: string[], depth: number) => Row[]} */
    const stacked = (ids, depth) =>
      this.#sorted(ids)
        .reverse()
        .map((id) => ({ id, depth, branch: children.has(id) && rooted.has(id) }));
    const rows = [];
    const stack = stacked([...roots, ...inCycles], 0);
    for (let row = stack.pop(); row; row = stack.pop()) {
      rows.push(row);
      const below = row.branch && this.#expanded.has(row.id) ? children.get(row.id) : undefined;
      for (const child of stacked(below ?? [], row.depth + 1)) stack.push(child);
    }
    return rows;
  }

  /** @param {Layout} layout */
  view({ scene: { entities }, figures }) {
    if (!sameOutline(entities, this.#entities)) this.#rows = null;
    this.#entities = entities;
    this.#rows ??= (this.#query ? this.#matches() : this.#outline()).slice(0, MAX_ROWS);
    const rows = this.#rows;

    const first = Math.max(
      0,
      Math.min(Math.floor(this.#scrollTop / ROW_HEIGHT), rows.length) - PAGE,
    );
    const inSight = rows.slice(first, first + Math.ceil(innerHeight / ROW_HEIGHT) + 2 * PAGE);
    const others = [...othersAtWork(this.#editor)];
    const views = inSight.map((row) =>
      this.#row(row, /** @type {Figure} */ (figures.get(row.id)), others),
    );
    const style = {
      height: `${rows.length * ROW_HEIGHT}px`,
      'padding-top': `${first * ROW_HEIGHT}px`,
    };
    const props = {
      id: 'tree',
      role: 'tree',
      tabindex: 0,
      'aria-label': 'Entities',
      'aria-multiselectable': true,
      'aria-activedescendant': inSight.some(({ id }) => id === this.#cursor)
        ? `row-${this.#cursor}`
        : undefined,
      onscroll: (/** @type {{target: HTMLElement}} */ { target }) => this.#scrolled(target),
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.#pressed(event, rows),
      after: (/** @type {HTMLElement} */ element) => this.#keepCursorInSight(element, rows),
    };
    const total = counted(entities.size, 'entity', 'entities');
    return [
      this.#searchBox(),
      h('div.tree', props, h('div', { style }, views)),
      h('p.count', null, this.#query ? `${rows.length.toLocaleString('en')} of ${total}` : total),
    ];
  }

  #searchBox() {
    /** @param {{target: HTMLInputElement}} event */
    const oninput = ({ target }) => {
      this.#query = target.value;
      this.#rows = null;
      document.getElementById('tree')?.scrollTo(0, 0);
      redraw();
    };
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => {
      if (event.key !== 'Enter' && event.key !== 'ArrowDown') return;
      event.preventDefault();
      if (this.#rows?.[0]) this.#editor.goTo(this.#rows[0].id);
      document.getElementById('tree')?.focus();
    };
    const props = {
      id: 'search',
      type: 'search',
      placeholder: 'Search',
      'aria-label': 'Search entities',
    };
    return h(
      'label.search',
      null,
      icon('search'),
      h('input', { ...props, value: this.#query, oninput, onkeydown }),
    );
  }

  /**
   * @param {Row} row
   * @param {Figure} figure
   * @param {[string, string[]][]} others
   */
  #row({ id, depth, branch }, figure, others) {
    const { level, stage } = this.#editor;
    const lock = level.locks.get(id);
    /** @param {MouseEvent} event */
    const unfold = (event) => {
      event.stopPropagation();
      this.#toggle(id);
    };
    const props = {
      key: id,
      id: `row-${id}`,
      role: 'treeitem',
      class: id === this.#cursor && 'cursor',
      'aria-level': depth + 1,
      'aria-selected': level.selection.has(id),
      'aria-expanded': branch ? this.#expanded.has(id) : undefined,
      style: { '--depth': Math.min(depth, 12) },
      onclick: (/** @type {MouseEvent} */ event) => this.#clicked(id, event),
      ondblclick: () => stage.fit(figure.body),
    };
    return h(
      'div.row',
      props,
      h('span.twist', { onclick: branch ? unfold : undefined }, branch && icon('chevron')),
      entityIcon(figure),
      h('span.name', { class: !figure.entity.name && 'unnamed' }, figure.entity.name || id),
      level.conflicts.some(({ entity }) => entity === id) && sign('warning', 'In conflict'),
      lock && sign('lock', `Locked by ${lock.user}`),
      others.filter(([, ids]) => ids.includes(id)).map(([user]) => avatar(user)),
    );
  }

  /** @type {(id: string, event: MouseEvent) => void} */
  #clicked(id, { shiftKey, ctrlKey, metaKey }) {
    const selection = new Set(this.#editor.level.selection);
    const ids = (this.#rows ?? []).map((row) => row.id);
    if (shiftKey && ids.includes(this.#cursor)) {
      const [start, end] = [ids.indexOf(this.#cursor), ids.indexOf(id)].sort((a, b) => a - b);
      this.#editor.select([...selection, ...ids.slice(start, end + 1)]);
    } else if (ctrlKey || metaKey) {
      if (!selection.delete(id)) selection.add(id);
      this.#editor.select(selection);
    } else {
      this.#editor.goTo(id);
    }
    this.#cursor = id;
  }

  /** @type {(event: KeyboardEvent, rows: Row[]) => void} */
  #pressed(event, rows) {
    const at = rows.findIndex(({ id }) => id === this.#cursor);
    /** @type {Row | undefined} */
    const row = rows[at];
    const open = this.#expanded.has(this.#cursor);
    const parent = rows.findLastIndex(({ depth }, i) => i < at && depth < (row?.depth ?? 0));
    /** @type {Record<string, number | undefined>} */
    const moves = {
      ArrowDown: at + 1,
      ArrowUp: at - 1,
      PageDown: at + PAGE,
      PageUp: at - PAGE,
      Home: 0,
      End: Infinity,
      ArrowRight: row?.branch ? at + 1 : at,
      ArrowLeft: parent < 0 ? at : parent,
      Enter: at,
      ' ': at,
    };
    const move = moves[event.key];
    if (move === undefined || rows.length === 0) return;
    event.preventDefault();

    const { id } = rows[Math.max(0, Math.min(move, rows.length - 1))];
    if (row?.branch && event.key === (open ? 'ArrowLeft' : 'ArrowRight')) this.#toggle(row.id);
    else if (event.shiftKey) this.#editor.select([...this.#editor.level.selection, id]);
    else this.#editor.goTo(id);
    if (event.key === 'Enter') this.#editor.stage.element.focus();
  }

  /** @param {HTMLElement} element */
  #scrolled({ scrollTop }) {
    if (scrollTop === this.#scrollTop) return;
    this.#scrollTop = scrollTop;
    redraw();
  }

  /** @type {(element: HTMLElement, rows: Row[]) => void} */
  #keepCursorInSight(element, rows) {
    const index = this.#scrollToCursor ? rows.findIndex(({ id }) => id === this.#cursor) : -1;
    this.#scrollToCursor = false;
    if (index >= 0) {
      const top = index * ROW_HEIGHT;
      const room = element.clientHeight - ROW_HEIGHT;
      const nearest = Math.min(top, Math.max(element.scrollTop, top - room));
      const jump = Math.abs(nearest - element.scrollTop) > 2 * ROW_HEIGHT;
      element.scrollTop = jump ? top - room / 2 : nearest;
    }
    this.#scrolled(element);
  }
}
