// The conflict inbox, which may hold thousands: filtered, grouped, and shown a page at a time.

import { askFirst } from './confirm.js';
import { conflictMarks, conflictView, effectsOfTaking } from './conflict.js';
import { h, redraw } from './dom.js';
import {
  avatar,
  button,
  counted,
  emptyState,
  icon,
  iconButton,
  searchBox,
  segments,
} from './widgets.js';

/** @import {Layout} from '../canvas/layout.js' */
/** @import {Conflict} from '../model/types.js' */
/** @import {Host} from './conflict.js' */
/** @import {Child} from './dom.js' */
/** @import {Editor} from './editor.js' */

/** @typedef {'author' | 'entity'} Grouping */
/** @typedef {{by: Grouping, key: string, label: string}} Group */

const PAGE = 25;
// Of more than this, the canvas shows both sides only for those that are selected or pointed at.
const MAX_LABELLED = 4;
// Foreseeing more would fill the browser's storage.
const MAX_FORESEEN = 200;

/** @type {(conflict: Conflict, by: Grouping) => Group} */
const groupOf = (conflict, by) => ({
  by,
  key: conflict[by],
  label: by === 'author' ? conflict.author : conflict.name || conflict.entity,
});

export class Inbox {
  #editor;
  #query = '';
  /** @type {Grouping | null} */
  #grouping = null;
  /** @type {Group | null} The one that has been opened. */
  #group = null;
  #page = 0;
  /** @type {Conflict | null} */
  #hovered = null;
  /** @type {{inputs: unknown[], conflicts: Conflict[]}} */
  #matched = { inputs: [], conflicts: [] };

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  /** @param {string} id */
  showEntity(id) {
    const conflict = this.#editor.level.conflicts.list.find(({ entity }) => entity === id);
    this.#query = '';
    this.#show('entity', conflict ? groupOf(conflict, 'entity') : null);
    this.#editor.showTab('conflicts');
  }

  /** @type {(conflicts: Conflict[], take: boolean) => void} */
  #settle(conflicts, take) {
    const { level, edits } = this.#editor;
    const { scene } = level;
    const [{ author, name, entity }] = conflicts;
    const what =
      conflicts.length > 1
        ? counted(conflicts.length, 'conflict')
        : `${author}’s change to ${name || entity}`;
    const foreseen = take && scene && conflicts.length <= MAX_FORESEEN;
    const effects = foreseen
      ? conflicts.flatMap((conflict) => effectsOfTaking(conflict, scene))
      : [];
    edits.resolve(
      `${take ? 'Take' : 'Dismiss'} ${what}`,
      conflicts.map(({ id }) => id),
      take,
      effects,
    );
    document.getElementById('tab-conflicts')?.focus();
  }

  /** @param {Layout} layout */
  marks(layout) {
    const shown = this.#listsGroups ? [] : this.#onPage(this.#matching());
    return shown.flatMap((conflict) => {
      const marks = conflictMarks(conflict, layout);
      const attended = conflict === this.#hovered || this.#editor.selection.has(conflict.entity);
      if (attended || shown.length <= MAX_LABELLED) return marks;
      return marks
        .filter(({ ghost }) => !ghost)
        .map(({ figure, color }) => ({ figure, color, faint: true }));
    });
  }

  /** @param {Layout} layout */
  view(layout) {
    const total = this.#editor.level.conflicts.list.length;
    if (total === 0)
      return emptyState(
        'check',
        'No conflicts',
        'When two people change the same thing, the later change waits here.',
      );
    const conflicts = this.#matching();
    const groups =
      this.#grouping && this.#listsGroups ? this.#groups(conflicts, this.#grouping) : null;
    const items = groups
      ? this.#onPage(groups).map(({ group, count }) => this.#groupView(group, count))
      : this.#onPage(conflicts).map((conflict) =>
          conflictView(conflict, this.#host(layout), layout),
        );
    return [
      (total > 1 || this.#query || this.#group) && this.#controls(conflicts, total),
      h('div', { key: this.#page }, items),
      this.#pager((groups ?? conflicts).length),
    ];
  }

  /** @type {(layout: Layout) => Host} */
  #host({ scene }) {
    const { level, selection, writable } = this.#editor;
    return {
      scene: level.scene ?? scene,
      headings: ['In the scene', 'Waiting'],
      selection,
      goTo: (id) => this.#editor.goTo(id),
      hover: (conflict) => {
        this.#hovered = conflict;
        redraw();
      },
      settle: writable ? (conflict, take) => this.#settle([conflict], take) : undefined,
    };
  }

  get #listsGroups() {
    return this.#grouping !== null && !this.#group;
  }

  /** @type {(grouping: Grouping | null, group: Group | null) => void} */
  #show(grouping, group) {
    this.#grouping = grouping;
    this.#group = group;
    this.#page = 0;
    redraw();
  }

  #matching() {
    const { list } = this.#editor.level.conflicts;
    const inputs = [list, this.#query, this.#group];
    if (inputs.some((input, i) => input !== this.#matched.inputs[i])) {
      const words = this.#query.toLowerCase().split(/\s+/);
      const inGroup = list.filter(
        (conflict) => !this.#group || conflict[this.#group.by] === this.#group.key,
      );
      if (inGroup.length === 0) this.#group = null;
      const conflicts = (this.#group ? inGroup : list).filter(
        ({ name, entity, author, path, reason }) => {
          const text = `${name} ${author} ${path} ${reason}`.toLowerCase();
          return words.every((word) => word === entity || text.includes(word));
        },
      );
      this.#matched = { inputs, conflicts };
    }
    return this.#matched.conflicts;
  }

  /** @type {<T>(items: T[]) => T[]} */
  #onPage(items) {
    this.#page = Math.max(0, Math.min(this.#page, Math.ceil(items.length / PAGE) - 1));
    return items.slice(this.#page * PAGE, (this.#page + 1) * PAGE);
  }

  /** @type {(conflicts: Conflict[], by: Grouping) => {group: Group, count: number}[]} The largest first. */
  #groups(conflicts, by) {
    const groups = new Map();
    for (const conflict of conflicts) {
      const counting = groups.get(conflict[by]) ?? { group: groupOf(conflict, by), count: 0 };
      groups.set(conflict[by], counting);
      counting.count++;
    }
    return [...groups.values()].sort((a, b) => b.count - a.count);
  }

  /** @type {(group: Group, count: number) => Child} */
  #groupView(group, count) {
    const content = [
      group.by === 'author' && avatar(group.key),
      h('b', null, group.label),
      h('span.badge.warn', null, count.toLocaleString('en')),
      icon('chevron'),
    ];
    return button(content, () => this.#show(group.by, group), { key: group.key, class: 'group' });
  }

  /** @type {(conflicts: Conflict[], total: number) => Child} */
  #controls(conflicts, total) {
    const number = conflicts.length.toLocaleString('en');
    const all = counted(conflicts.length, 'waiting change');
    /** @type {(label: string, take: boolean, text: string) => Child} */
    const forAll = (label, take, text) => {
      const run = () => this.#settle(conflicts, take);
      return button(label, () =>
        askFirst(`${take ? 'Take' : 'Dismiss'} ${all}?`, text, { label, run }),
      );
    };
    /** @type {[Grouping | null, string][]} */
    const groupings = [
      [null, 'All'],
      ['author', 'By author'],
      ['entity', 'By entity'],
    ];
    /** @param {string} query */
    const filter = (query) => {
      this.#query = query;
      this.#page = 0;
    };
    return h(
      'div.sifting',
      null,
      searchBox('Filter by name, author or field', this.#query, filter),
      segments('Group', groupings, this.#grouping, (grouping) => this.#show(grouping, null)),
      h(
        'div.heading',
        null,
        h(
          'span',
          null,
          this.#group && h('b', null, `${this.#group.label}: `),
          conflicts.length < total && `${number} of `,
          counted(total, 'conflict'),
        ),
        this.#editor.writable &&
          conflicts.length > 1 && [
            forAll(
              'Keep all',
              false,
              'The scene stays as it is. History keeps what was waiting, and Undo opens it again.',
            ),
            forAll(
              'Take all',
              true,
              'They replace what the scene has, oldest first. Undo takes that back.',
            ),
          ],
      ),
    );
  }

  /** @param {number} count */
  #pager(count) {
    if (count <= PAGE) return null;
    const first = this.#page * PAGE;
    /** @type {(label: string, step: number, possible: boolean) => Child} */
    const turn = (label, step, possible) => {
      const go = () => {
        this.#page += step;
        document.querySelector('.panel')?.scrollTo(0, 0);
        redraw();
      };
      return iconButton('chevron', label, go, {
        class: step < 0 && 'back',
        'aria-disabled': !possible,
      });
    };
    const [from, to, of] = [first + 1, Math.min(first + PAGE, count), count].map((n) =>
      n.toLocaleString('en'),
    );
    return h(
      'nav.pager',
      { 'aria-label': 'Pages' },
      turn('Previous page', -1, first > 0),
      `${from}–${to} of ${of}`,
      turn('Next page', 1, first + PAGE < count),
    );
  }
}
