// One scene of a review: the level before the merge or after it, and what would change or conflict.

import { Layout } from '../canvas/layout.js';
import { Pointer } from '../canvas/pointer.js';
import { Stage } from '../canvas/stage.js';
import { Textures } from '../canvas/textures.js';
import { readSnapshot } from '../model/entity.js';
import { RequestError } from '../net/connection.js';
import { linkTo } from '../net/address.js';
import { Comparison } from './comparison.js';
import { conflictMarks, conflictView } from './conflict.js';
import { h, redraw } from './dom.js';
import { keyName } from './keys.js';
import { divider } from './panels.js';
import { toolbar, viewBars } from './toolbars.js';
import { VIEW_COMMANDS } from './viewing.js';
import { button, counted, emptyState, segments } from './widgets.js';

/** @import {Plane} from '../canvas/figure.js' */
/** @import {Mark} from '../canvas/overlay.js' */
/** @import {Project} from '../model/project.js' */
/** @import {SceneReport} from '../model/types.js' */
/** @import {Connection} from '../net/connection.js' */
/** @import {Host} from './conflict.js' */
/** @import {Child} from './dom.js' */

/** @typedef {'before' | 'after'} Side */

/** @type {[Side, string][]} */
const SIDES = [
  ['before', 'Before'],
  ['after', 'After'],
];
const PAGE = 25;

export class SceneReview {
  /** @type {Plane | null} */
  plane = null;
  #connection;
  #project;
  /** @type {Side} */
  #side = 'after';
  /** @type {Set<string>} */
  #selection = new Set();
  /** @type {{entry: SceneReport, comparison: Comparison} | null} */
  #shown = null;
  /** Names the two revisions that were asked for last. */
  #asked = '';
  #failure = '';
  #limit = PAGE;

  /**
   * @param {Connection} connection
   * @param {Project} project
   * @param {string} source The scene's uid on the branch.
   */
  constructor(connection, project, source) {
    this.#connection = connection;
    this.#project = project;
    this.source = source;
    const textures = new Textures(
      (type, fields) => connection.request(type, { scene: source, ...fields }),
      redraw,
    );
    textures.list();
    this.stage = new Stage(textures);
    new Pointer(this.stage, {
      selection: () => this.#selection,
      select: (ids) => this.#select([...ids]),
      movable: () => false,
      begin: () => null,
      snapping: () => false,
    });
  }

  /** With the ghosts of what only the other side has. */
  get selected() {
    const { layout } = this.stage;
    const other = layout && this.#shown?.comparison.otherThan(layout);
    return [...this.#selection].flatMap(
      (id) => layout?.figures.get(id) ?? other?.figures.get(id) ?? [],
    );
  }

  close() {
    this.stage.close();
  }

  /** @type {(entry: SceneReport, version: string) => Promise<void>} */
  async load({ before }, version) {
    const asked = `${version} ${before}`;
    if (asked === this.#asked) return;
    this.#asked = asked;
    try {
      const reply = await this.#project.ask('branch_review', { scene: this.source, view: 'json' });
      const entry = /** @type {SceneReport} */ (reply.header);
      const comparison = await this.#compare(entry, reply.body);
      if (asked !== this.#asked) return;
      this.plane ??= Layout.natural(comparison.after).plane;
      this.#shown = { entry, comparison };
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      this.#failure = error.message;
      this.#shown = null;
      this.#asked = '';
    }
    redraw();
  }

  /** @param {KeyboardEvent} event */
  pressed(event) {
    const name = keyName(event);
    if (event.altKey || document.querySelector('dialog[open]')) return;
    if (name === 'B') this.#side = this.#side === 'after' ? 'before' : 'after';
    else VIEW_COMMANDS.find(({ keys }) => keys.includes(name))?.run(this);
    redraw();
  }

  view() {
    if (!this.#shown || !this.plane) {
      const state = this.#failure
        ? emptyState('warning', 'This scene cannot be shown', this.#failure)
        : emptyState('mesh', 'Opening…');
      return h('section.canvas', null, state);
    }
    const { entry, comparison } = this.#shown;
    const layout = comparison.layoutOf(comparison[this.#side], this.plane);
    /** @param {Side} side */
    const choose = (side) => {
      this.#side = side;
      redraw();
    };
    this.stage.show(layout, this.#marks(entry, comparison, layout), []);
    return [
      h(
        'section.canvas',
        { 'aria-label': 'Level' },
        this.stage.element,
        toolbar('edit', 'Main', segments('Main (B)', SIDES, this.#side, choose)),
        viewBars(this, VIEW_COMMANDS),
      ),
      h(
        'section.side',
        { 'aria-label': 'What would change' },
        divider('side', 'Width of the details'),
        h('div.panel', { key: this }, this.#details(entry, comparison, layout)),
      ),
    ];
  }

  /** @type {(entry: SceneReport, body: string) => Promise<Comparison>} */
  async #compare({ target: scene, before: at, status }, body) {
    const after = readSnapshot(body);
    const none = { ...after, entities: new Map() };
    const before = at
      ? readSnapshot((await this.#connection.request('export', { scene, at, view: 'json' })).body)
      : none;
    return new Comparison(before, status === 'archived' ? none : after);
  }

  /** @param {string[]} ids */
  #select(ids) {
    this.#selection = new Set(ids);
    redraw();
    queueMicrotask(() =>
      document.getElementById(`change-${ids.at(-1)}`)?.scrollIntoView({ block: 'nearest' }),
    );
  }

  /** @param {string} id */
  #goTo(id) {
    this.#selection = new Set([id]);
    if (this.selected.length > 0) this.stage.lens.reveal(this.selected);
    redraw();
  }

  /** @type {(entry: SceneReport, comparison: Comparison, layout: Layout) => Mark[]} */
  #marks({ conflicts }, comparison, layout) {
    const disputed = conflicts.slice(0, this.#limit).flatMap((conflict) => {
      const marks = conflictMarks(conflict, layout);
      const label = `${conflict.name || conflict.entity} in conflict`;
      return marks.map((mark, i) => ({ ...mark, label: i ? undefined : label }));
    });
    const selected = this.selected.map((figure) => ({ figure, color: 'selected' }));
    return [...comparison.marks(layout), ...disputed, ...selected];
  }

  /** @type {(entry: SceneReport, comparison: Comparison, layout: Layout) => Child} */
  #details({ path, from, note, authors, conflicts }, comparison, layout) {
    const { branch, scenes } = this.#project;
    /** @type {Host} */
    const host = {
      scene: comparison.before,
      headings: ['On main', `On ${branch}`],
      selection: this.#selection,
      goTo: (id) => this.#goTo(id),
    };
    const more = () => {
      this.#limit *= 2;
      redraw();
    };
    const href = linkTo({ scene: scenes.get(this.source)?.name });
    const about = [from && `Was ${from}`, authors.length > 0 && `By ${authors.join(', ')}`];
    return [
      h(
        'header.subject',
        null,
        h(
          'div',
          null,
          h('h2', null, path),
          about.map((line) => line && h('span', null, line)),
        ),
        h('a.button', { href, title: `Open it on ${branch}` }, 'Open'),
      ),
      note && h('p.note.warn', null, note),
      conflicts.length > 0 &&
        h('h3.part', null, `${counted(conflicts.length, 'conflict')} to come`),
      conflicts.slice(0, this.#limit).map((conflict) => conflictView(conflict, host, layout)),
      conflicts.length > this.#limit && button('Show more conflicts', more, { class: 'older' }),
      comparison.changes.length > 0 && h('h3.part', null, 'What would change'),
      comparison.view(layout.conventions, host.goTo, this.#selection),
    ];
  }
}
