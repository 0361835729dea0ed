// One open level: the stage in the middle, the tree on one side and three panels on the other.

import { Layout } from '../canvas/layout.js';
import { Pointer } from '../canvas/pointer.js';
import { Stage } from '../canvas/stage.js';
import { Textures } from '../canvas/textures.js';
import { movers } from '../canvas/transform.js';
import { Edits, nameAll, topmost } from '../model/edits.js';
import { Learning } from '../model/learning.js';
import { Level } from '../model/level.js';
import { currentPlace, linkTo } from '../net/address.js';
import { markSeen } from '../net/seen.js';
import { load, store } from '../net/storage.js';
import { h, redraw } from './dom.js';
import { History } from './history.js';
import { Inbox } from './inbox.js';
import { inspectorView } from './inspector.js';
import { keysDialog, runCommandFor } from './keys.js';
import { divider, panelWidths } from './panels.js';
import { presenceMarks } from './presence.js';
import { toolbars } from './toolbars.js';
import { Tree } from './tree.js';
import { emptyState } from './widgets.js';

/** @import {Figure, Plane} from '../canvas/figure.js' */
/** @import {Tool} from '../canvas/handles.js' */
/** @import {Mark} from '../canvas/overlay.js' */
/** @import {Knowledge} from '../model/offers.js' */
/** @import {Project} from '../model/project.js' */
/** @import {Message} from '../model/types.js' */
/** @import {Session} from './app.js' */
/** @import {Child} from './dom.js' */

/** @typedef {'entities' | 'inspector' | 'history' | 'conflicts'} Tab */

/** @type {Tab[]} The first is a tab only in a narrow window. */
const TABS = ['entities', 'inspector', 'history', 'conflicts'];
const VERBS = { move: 'Move', rotate: 'Rotate', scale: 'Scale' };
const MAX_NAMED = 8;
const narrow = matchMedia('(max-width: 860px)');
narrow.onchange = redraw;

export class Editor {
  /** @type {Plane | null} Chosen to suit the scene when it first arrives. */
  plane = null;
  /** @type {Tab} */
  tab = narrow.matches ? 'entities' : 'inspector';
  showingKeys = false;
  snapping = false;
  /** @type {Set<string>} The components that are folded in the inspector. */
  folded = new Set();
  /** @type {Layout | null} */
  #layout = null;
  /** @type {{inputs: unknown[], selected: Figure[], tops: Figure[]}} */
  #selection = { inputs: [], selected: [], tops: [] };
  #learning;
  #project;

  /**
   * @param {Session} session
   * @param {string} name
   * @param {Project | null} project
   */
  constructor({ connection, outbox }, name, project) {
    this.#project = project;
    if (currentPlace().page === 'conflicts') this.tab = 'conflicts';
    this.connection = connection;
    this.level = new Level(name, connection, outbox, redraw);
    this.edits = new Edits(this.level, outbox);
    this.textures = new Textures((type, fields) => this.level.ask(type, fields), redraw);
    this.stage = new Stage(this.textures);
    this.tree = new Tree(this);
    this.history = new History(this);
    this.inbox = new Inbox(this);
    this.pointer = new Pointer(this.stage, {
      selection: () => this.selection,
      select: (ids) => this.select(ids),
      movable: ({ entity, look }) => look.positionPath !== null && this.mayEdit(entity.id),
      begin: (tool) => this.#begin(tool),
      snapping: () => this.snapping,
    });
    this.#learning = new Learning(connection, this.level, redraw);
    this.level.onOpen = () => this.textures.list();
    [this.edits.stack.done, this.edits.stack.undone] = load('sessionStorage', this.#undoKey) ?? [
      [],
      [],
    ];
    store('sessionStorage', this.#undoKey, undefined);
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

  /** The ids that are selected, of which some may be gone. */
  get selection() {
    return this.level.presence.selection;
  }

  get selected() {
    return this.#selectedFigures().selected;
  }

  /** The selected figures, but for those that a selected parent carries along. */
  get tops() {
    return this.#selectedFigures().tops;
  }

  /** @returns {Knowledge} */
  get knowledge() {
    return { defaults: this.level.defaults, catalog: this.#learning.catalog };
  }

  /** Why the user may not change this scene at all. */
  get barrier() {
    if (this.level.archived) return 'Archived';
    return this.connection.role === 'viewer' ? 'View only' : this.#project?.barrier;
  }

  get writable() {
    return !this.barrier;
  }

  /** @param {string} [id] An entity, which must not be locked by someone else. */
  mayEdit(id) {
    return this.writable && !this.history.past && !this.level.presence.foreignLock(id);
  }

  /** Those of `tops` that the user may change. */
  editable() {
    return this.tops.filter(({ entity }) => this.mayEdit(entity.id));
  }

  open() {
    return this.level.open();
  }

  openOffline() {
    return this.level.openCached();
  }

  /** Keeps what should outlast a reload, or a visit to another scene. */
  suspend() {
    const { done, undone } = this.edits.stack;
    if (done.length + undone.length > 0) store('sessionStorage', this.#undoKey, [done, undone]);
    if (this.level.uid) markSeen(this.connection.user, this.level.uid, this.level.revision);
  }

  close() {
    this.pointer.cancel();
    this.suspend();
    this.level.close();
    this.stage.close();
  }

  /** @param {Iterable<string>} ids */
  select(ids) {
    this.level.presence.select(ids);
    this.tree.reveal([...this.selection].at(-1));
  }

  /**
   * Selects entities and brings them into sight.
   * @param {string[]} ids
   */
  goTo(...ids) {
    this.select(ids);
    if (this.selected.length > 0) this.stage.lens.reveal(this.selected);
  }

  /** @param {Tab} tab */
  showTab(tab) {
    this.tab = tab;
    redraw();
  }

  /** @param {KeyboardEvent} event */
  pressed(event) {
    if (this.layout) runCommandFor(event, this);
  }

  /** @param {Message} event */
  receive(event) {
    const { type, scene } = event.header;
    const addressed = currentPlace().scene === this.level.name;
    this.level.receive(event);
    if (type === 'images' && scene === this.level.uid) this.textures.list();
    // The scene may have been renamed, and a reload must still find it.
    if (addressed && type === 'scene')
      history.replaceState(null, '', linkTo({ scene: this.level.name }));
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
    this.stage.show(layout, this.#marks(layout, tab), this.editable());
    return h(
      'main.editor',
      { key: this, style: panelWidths() },
      !narrow.matches &&
        h(
          'section.outline',
          { 'aria-label': 'Entities' },
          this.tree.view(layout),
          divider('outline', 'Width of the list'),
        ),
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
        !narrow.matches && divider('side', 'Width of the details'),
        this.#tabs(tab),
        h('div.panel', panel, this.#panel(layout, tab)),
      ),
      this.showingKeys && keysDialog(this),
    );
  }

  get #undoKey() {
    return `undo ${this.connection.user} ${this.level.name}`;
  }

  #selectedFigures() {
    const { layout, selection } = this;
    const { inputs } = this.#selection;
    if (layout && (inputs[0] !== layout || inputs[1] !== selection)) {
      /** @param {string} id */
      const figure = (id) => layout.figures.get(id) ?? [];
      const tops = topmost(layout.scene.entities, selection).flatMap(({ id }) => figure(id));
      this.#selection = {
        inputs: [layout, selection],
        selected: [...selection].flatMap(figure),
        tops,
      };
    }
    return this.#selection;
  }

  /** @param {Tool} tool */
  #begin(tool) {
    const tops = this.editable();
    if (!this.layout || tops.length === 0) return null;
    const figures = movers(this.layout, tops).filter(({ entity }) => this.mayEdit(entity.id));
    const gesture = this.edits.begin(`${VERBS[tool]} ${nameAll(tops.map(({ entity }) => entity))}`);
    return { gesture, figures };
  }

  /** @type {(layout: Layout, tab: Tab) => Mark[]} */
  #marks(layout, tab) {
    const named = this.selected.length <= MAX_NAMED && !this.history.past;
    const selected = this.selected.map((figure) => ({
      figure,
      color: 'selected',
      label: named ? figure.entity.name : undefined,
    }));
    if (this.history.past)
      return [...selected, ...(this.history.past.comparison?.marks(layout) ?? [])];
    // Both kinds of mark carry people's names, so they are not shown together.
    const resolving = tab === 'conflicts' && this.level.conflicts.list.length > 0;
    return [...(resolving ? this.inbox.marks(layout) : presenceMarks(this, layout)), ...selected];
  }

  /** @type {(layout: Layout, tab: Tab) => Child} */
  #panel(layout, tab) {
    if (tab === 'entities') return this.tree.view(layout);
    if (tab === 'history') return this.history.view(layout);
    return tab === 'conflicts' ? this.inbox.view(layout) : inspectorView(this, layout);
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
    const open = this.level.conflicts.list.length;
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
        tab === 'conflicts' && open > 0 && h('span.badge.warn', null, open.toLocaleString('en')),
      );
    return h('div.tabs', { role: 'tablist', onkeydown }, tabs.map(tabView));
  }
}
