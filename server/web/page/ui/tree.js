// The searchable tree of entities. Only the rows in sight exist in the document.

import { ancestorsOf } from '../model/entity.js';
import { h, redraw } from './dom.js';
import { typed } from './inputs.js';
import { entityIcon, holderOf, matchingRows, outlineRows, sameOutline } from './rows.js';
import { TreeDrag } from './tree-drag.js';
import { avatar, counted, icon, searchBox } from './widgets.js';

/** @import {Figure} from '../canvas/figure.js' */
/** @import {Layout} from '../canvas/layout.js' */
/** @import {Entity} from '../model/types.js' */
/** @import {Child} from './dom.js' */
/** @import {Editor} from './editor.js' */
/** @import {Row} from './rows.js' */

const ROW_HEIGHT = 28;
// Browsers cannot lay out an element much taller than this many rows.
const MAX_ROWS = 500_000;
const PAGE = 15;
const TAIL = 12;

/**
 * Engines number their names at the end, so a long one is cut in its middle.
 * @param {Entity} entity
 */
function nameView({ name, id }) {
  const letters = [...(name || id)];
  const parts =
    letters.length > 2 * TAIL ? [letters.slice(0, -TAIL), letters.slice(-TAIL)] : [letters];
  return h(
    'span.name',
    { class: !name && 'unnamed', title: name },
    parts.map((part) => h('span', null, part.join(''))),
  );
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
  /** The entity whose name is being typed. */
  #renaming = '';
  /** @type {string | null} The search whose first match Enter has shown. */
  #shownFor = null;
  #drag;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#drag = new TreeDrag(editor);
  }

  /** The ids that match the search, if there is one. */
  get found() {
    return this.#query ? this.#rows?.map(({ id }) => id) : undefined;
  }

  /** @param {string} id */
  rename(id) {
    if (!this.#editor.mayEdit(id)) return;
    if (!this.found?.includes(id)) this.#search('');
    if (!document.getElementById('tree')) this.#editor.showTab('entities');
    this.#renaming = id;
    this.reveal(id);
    redraw();
  }

  /** @param {string} query */
  #search(query) {
    if (query !== this.#query) this.#rows = null;
    this.#query = query;
    redraw();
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

  /** @param {Layout} layout */
  view({ scene: { entities }, figures }) {
    if (!sameOutline(entities, this.#entities)) this.#rows = null;
    this.#entities = entities;
    this.#rows ??= (
      this.#query ? matchingRows(entities, this.#query) : outlineRows(entities, this.#expanded)
    ).slice(0, MAX_ROWS);
    const rows = this.#rows;

    const first = Math.max(
      0,
      Math.min(Math.floor(this.#scrollTop / ROW_HEIGHT), rows.length) - PAGE,
    );
    const inSight = rows.slice(first, first + Math.ceil(innerHeight / ROW_HEIGHT) + 2 * PAGE);
    const others = [...this.#editor.level.presence.others];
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
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        if (event.target !== event.currentTarget) return;
        // Beside a search, Backspace is for correcting that.
        if (event.key === 'Backspace' && this.#query) {
          event.stopPropagation();
          document.getElementById('search')?.focus();
        }
        this.#pressed(event, rows);
      },
      after: (/** @type {HTMLElement} */ element) => this.#keepCursorInSight(element, rows),
    };
    const drag = this.#drag.state;
    const total = counted(entities.size, 'entity', 'entities');
    return [
      this.#searchBox(),
      h('div.tree', props, h('div', { style }, views), rows.length === 0 && this.#emptyView()),
      drag
        ? h('p.count.hint', { class: drag.parent === null && 'target' }, drag.hint)
        : h(
            'p.count',
            null,
            this.#query ? `${rows.length.toLocaleString('en')} of ${total}` : total,
          ),
    ];
  }

  #emptyView() {
    const how = this.#editor.mayEdit() && ' Press + above the canvas to add one.';
    return h('p.aside', null, this.#query ? 'Nothing matches.' : ['No entities yet.', how]);
  }

  #searchBox() {
    /** @param {string} query */
    const oninput = (query) => {
      this.#search(query);
      document.getElementById('tree')?.scrollTo(0, 0);
    };
    // Enter shows the first match and leaves the typing open; Enter again goes to the canvas.
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => {
      if (event.key === 'Escape' && !this.#query) this.#editor.stage.element.focus();
      const id = this.#rows?.[0]?.id;
      if (id === undefined || (event.key !== 'Enter' && event.key !== 'ArrowDown')) return;
      event.preventDefault();
      const shown = this.#shownFor === this.#query;
      this.#shownFor = this.#query;
      this.#editor.goTo(id);
      if (event.key === 'ArrowDown') document.getElementById('tree')?.focus();
      else if (shown) this.#editor.stage.element.focus();
    };
    const onblur = () => {
      this.#shownFor = null;
    };
    const props = { id: 'search', placeholder: 'Search', onkeydown, onblur };
    return searchBox('Search entities', this.#query, oninput, props);
  }

  /**
   * @param {Row} row
   * @param {Figure} figure
   * @param {[string, string[]][]} others
   */
  #row({ id, depth, branch }, figure, others) {
    const { level, stage, selection } = this.#editor;
    const lock = level.presence.locks.get(id);
    const parent = this.#query && holderOf(this.#entities, id)?.name;
    /** @param {MouseEvent} event */
    const unfold = (event) => {
      event.stopPropagation();
      this.#toggle(id);
    };
    const props = {
      key: id,
      id: `row-${id}`,
      role: 'treeitem',
      class: this.#drag.state?.parent === id ? 'target' : id === this.#cursor && 'cursor',
      'aria-level': depth + 1,
      'aria-selected': selection.has(id),
      'aria-expanded': branch ? this.#expanded.has(id) : undefined,
      style: { '--depth': Math.min(depth, 12) },
      onclick: (/** @type {MouseEvent} */ event) => this.#clicked(id, event),
      onpointerdown: (/** @type {PointerEvent} */ event) => this.#drag.press(id, event),
      ondblclick: (/** @type {{target: Element}} */ { target }) =>
        target.closest('.name') && this.#editor.mayEdit(id) ? this.rename(id) : stage.fit([figure]),
    };
    return h(
      'div.row',
      props,
      h('span.twist', { onclick: branch ? unfold : undefined }, branch && icon('chevron')),
      entityIcon(figure),
      id === this.#renaming ? this.#nameInput(figure.entity) : nameView(figure.entity),
      // Namesakes are told apart by their parents.
      parent && h('small', { title: `In ${parent}` }, parent),
      level.conflicts.entities.has(id) && sign('warning', 'In conflict'),
      lock && sign('lock', `Locked by ${lock.user}`),
      others.filter(([, ids]) => ids.includes(id)).map(([user]) => avatar(user)),
    );
  }

  /** @param {Entity} entity */
  #nameInput(entity) {
    /** @param {Event} event */
    const keep = (event) => event.stopPropagation();
    const props = {
      'aria-label': 'Name',
      value: entity.name,
      after: (/** @type {HTMLInputElement} */ input) => {
        if (document.activeElement === input || this.#renaming !== entity.id) return;
        input.focus({ preventScroll: true });
        input.select();
      },
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        if (event.key === 'Enter') this.#editor.stage.element.focus();
      },
      onblur: () => {
        this.#renaming = '';
        this.reveal(entity.id);
        redraw();
      },
      onclick: keep,
      ondblclick: keep,
      onpointerdown: keep,
    };
    return typed('input.rename', props, (name) => {
      if (name.trim()) this.#editor.edits.rename(entity, name);
    });
  }

  /** @type {(id: string, event: MouseEvent) => void} */
  #clicked(id, { shiftKey, ctrlKey, metaKey }) {
    const selection = new Set(this.#editor.selection);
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
    else if (event.shiftKey) this.#editor.select([...this.#editor.selection, id]);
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
