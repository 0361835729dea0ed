// One open level: the stage in the middle, the tree on one side and three panels on the other.

import { boundsOf, Layout } from '../canvas/layout.js';
import { Move } from '../canvas/move.js';
import { Pointer } from '../canvas/pointer.js';
import { Stage } from '../canvas/stage.js';
import { Edits, topmost } from '../model/edits.js';
import { Level } from '../model/level.js';
import { currentPlace, linkTo } from '../net/address.js';
import { keysDialog, runCommandFor, toolbars } from './commands.js';
import { h, redraw } from './dom.js';
import { History } from './history.js';
import { conflictMarks, inboxView } from './inbox.js';
import { inspectorView } from './inspector.js';
import { notify } from './notices.js';
import { presenceMarks } from './presence.js';
import { Tree } from './tree.js';
import { counted, emptyState } from './widgets.js';

/** @import {Figure, Plane} from '../canvas/figure.js' */
/** @import {Header, Message, Scene} from '../model/types.js' */
/** @import {Batch} from '../net/outbox.js' */
/** @import {Session} from './app.js' */

/** @typedef {'entities' | 'inspector' | 'history' | 'conflicts'} Tab */

/** @type {Tab[]} The first is a tab only in a narrow window. */
const TABS = ['entities', 'inspector', 'history', 'conflicts'];
const narrow = matchMedia('(max-width: 860px)');
narrow.onchange = redraw;

export class Editor {
  stage = new Stage();
  /** @type {Plane | null} Chosen to suit the scene when it first arrives. */
  plane = null;
  /** @type {Tab} */
  tab = narrow.matches ? 'entities' : 'inspector';
  showingKeys = false;
  /** @type {Set<string>} The components that are folded in the inspector. */
  folded = new Set();
  /** @type {Layout | null} */
  #layout = null;

  /**
   * @param {Session} session
   * @param {string} name
   */
  constructor({ connection, outbox }, name) {
    this.connection = connection;
    this.level = new Level(name, connection, outbox, redraw);
    this.edits = new Edits(this.level, outbox);
    this.tree = new Tree(this);
    this.history = new History(this);
    this.pointer = new Pointer(this.stage, {
      selection: () => this.level.selection,
      select: (ids) => this.select(ids),
      movable: ({ entity, look }) => look.positionPath !== null && this.mayEdit(entity.id),
      beginMove: () => this.beginMove(),
      idle: () => connection.online && outbox.waiting.length === 0,
    });
  }

  get title() {
    return this.level.name;
  }

  /** Of the revision that is being looked at. */
  get layout() {
    const scene = this.history.past?.scene ?? this.level.scene;
    const old = this.#layout;
    if (scene && (scene !== old?.scene || this.plane !== old.plane)) {
      this.#layout = this.plane ? new Layout(scene, this.plane, old) : Layout.natural(scene);
      this.plane = this.#layout.plane;
    }
    return this.#layout;
  }

  /** @returns {Figure[]} */
  get selected() {
    const figures = this.layout?.figures;
    return [...this.level.selection].flatMap((id) => figures?.get(id) ?? []);
  }

  /** Whether the user may change this scene at all. */
  get writable() {
    return this.connection.role !== 'viewer' && !this.level.archived;
  }

  /** @param {string} [id] An entity, which must not be locked by someone else. */
  mayEdit(id) {
    return this.writable && !this.history.past && !(id !== undefined && this.level.foreignLock(id));
  }

  open() {
    return this.level.open();
  }

  close() {
    this.pointer.cancel();
    this.level.close();
    this.stage.close();
  }

  /** @param {Iterable<string>} ids */
  select(ids) {
    this.level.select(ids);
    this.tree.reveal([...this.level.selection].at(-1));
  }

  /**
   * Selects an entity and brings it into sight.
   * @param {string} id
   */
  goTo(id) {
    this.select([id]);
    if (this.selected.length > 0) this.stage.reveal(boundsOf(this.selected));
  }

  /** @param {Tab} tab */
  showTab(tab) {
    this.tab = tab;
    redraw();
  }

  /** The selected entities that the user may change, but for those that a parent carries along. */
  editable() {
    const scene = /** @type {Scene} */ (this.layout?.scene);
    return topmost(scene, new Set([...this.level.selection].filter((id) => this.mayEdit(id))));
  }

  beginMove() {
    const { layout } = this;
    const figures = this.editable().flatMap(({ id }) => layout?.figures.get(id) ?? []);
    return layout && figures.length > 0
      ? new Move(this.level, this.edits, layout.plane, figures)
      : null;
  }

  /** @param {KeyboardEvent} event */
  pressed(event) {
    if (this.layout) runCommandFor(event, this);
  }

  /**
   * @param {Batch} batch
   * @param {Header} result
   */
  answered({ label, fields }, { conflicts, left, changes, revision, undone }) {
    if (conflicts?.length) {
      const action = { label: 'Review', run: () => this.showTab('conflicts') };
      notify({
        text: `${label} is kept as a conflict: ${conflicts[0].reason}.`,
        bad: true,
        action,
      });
    } else if (left?.length) {
      const [{ name, reason }] = left;
      notify({
        text: `${label} left ${counted(left.length, 'change')} alone. ${name}: ${reason}.`,
        bad: true,
      });
    } else if (fields.further) {
      notify({ text: changes ? `Undid revision ${undone}.` : 'There was nothing to take back.' });
    }
    if (fields.further && changes) this.edits.noteUndo(revision);
  }

  view() {
    const { layout, level } = this;
    if (level.failure) {
      const why = [`${level.failure} `, h('a', { href: '#' }, 'See all scenes')];
      return h(
        'main.page',
        { key: 'failed' },
        emptyState('warning', 'This scene cannot be opened', why),
      );
    }
    if (!layout)
      return h('main.page', { key: 'opening' }, emptyState('mesh', `Opening ${level.name}…`));

    const tab = this.tab === 'entities' && !narrow.matches ? 'inspector' : this.tab;
    const panel = { key: tab, class: tab, role: 'tabpanel', 'aria-labelledby': `tab-${tab}` };
    this.stage.show(layout, this.#marks(layout, tab));
    return h(
      'main.editor',
      { key: this },
      !narrow.matches && h('section.outline', { 'aria-label': 'Entities' }, this.tree.view(layout)),
      h(
        'section.canvas',
        { 'aria-label': 'Level' },
        this.stage.element,
        this.history.banner(),
        toolbars(this),
      ),
      h(
        'section.side',
        { 'aria-label': 'Details' },
        this.#tabs(tab),
        h('div.panel', panel, this.#panel(layout, tab)),
      ),
      this.showingKeys && keysDialog(this),
    );
  }

  /** @param {Message} event */
  receive(event) {
    const addressed = currentPlace().scene === this.level.name;
    this.level.receive(event);
    // The scene may have been renamed, and a reload must still find it.
    if (addressed && event.header.type === 'scene')
      history.replaceState(null, '', linkTo({ scene: this.level.name }));
  }

  /**
   * @param {Layout} layout
   * @param {Tab} tab
   */
  #marks(layout, tab) {
    const selected = this.selected.map((figure) => ({ figure, color: 'selected' }));
    if (this.history.past) return [...selected, ...this.history.marks(layout)];
    // Both kinds of mark carry people's names, so they are not shown together.
    const resolving = tab === 'conflicts' && this.level.conflicts.length > 0;
    return [...(resolving ? conflictMarks : presenceMarks)(this, layout), ...selected];
  }

  /**
   * @param {Layout} layout
   * @param {Tab} tab
   */
  #panel(layout, tab) {
    if (tab === 'entities') return this.tree.view(layout);
    if (tab === 'history') return this.history.view();
    return tab === 'conflicts' ? inboxView(this) : inspectorView(this, layout);
  }

  /** @param {Tab} current */
  #tabs(current) {
    const tabs = TABS.slice(narrow.matches ? 0 : 1);
    /** @param {KeyboardEvent} event */
    const onkeydown = ({ key }) => {
      const step = key === 'ArrowRight' ? 1 : key === 'ArrowLeft' ? tabs.length - 1 : 0;
      if (!step) return;
      const next = tabs[(tabs.indexOf(current) + step) % tabs.length];
      this.showTab(next);
      document.getElementById(`tab-${next}`)?.focus();
    };
    const open = this.level.conflicts.length;
    /** @param {Tab} tab */
    const tabView = (tab) =>
      h(
        'button',
        {
          key: tab,
          id: `tab-${tab}`,
          type: 'button',
          role: 'tab',
          'aria-selected': tab === current,
          tabindex: tab === current ? 0 : -1,
          onclick: () => this.showTab(tab),
        },
        tab,
        tab === 'conflicts' && open > 0 && h('span.badge.warn', null, open),
      );
    return h('div.tabs', { role: 'tablist', onkeydown }, tabs.map(tabView));
  }
}
