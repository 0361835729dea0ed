// What merging a branch into main would do, scene by scene, and the button that does it. The server
// works all of it out, and merges only the version of the branch that is shown.

import { loneBatch } from '../model/ids.js';
import { Project } from '../model/project.js';
import { linkTo } from '../net/address.js';
import { RequestError } from '../net/connection.js';
import { askFirst } from './confirm.js';
import { h, redraw } from './dom.js';
import { facesOf, folderOf } from './folders.js';
import { attempt, notify } from './notices.js';
import { divider, panelWidths } from './panels.js';
import { askToDelete } from './place.js';
import { SceneReview } from './scene-review.js';
import { button, counted, emptyState, onceButton } from './widgets.js';

/** @import {Header, Message, Report, SceneReport, SceneSummary} from '../model/types.js' */
/** @import {Connection} from '../net/connection.js' */
/** @import {Child} from './dom.js' */

// Each look is a dry run of the whole merge, and a colleague may be dragging something.
const RECHECK_MS = 1000;

/** @param {Report} report */
const extentOf = ({ changes, scenes }) =>
  `${counted(changes, 'change')} in ${counted(scenes.length, 'scene')}`;

/** @param {SceneSummary} scene */
const inboxLink = ({ name, conflicts }) =>
  h(
    'a',
    { href: linkTo({ scene: name, page: 'conflicts' }) },
    `${counted(conflicts, 'conflict')} in ${name.split('/').at(-1)}`,
  );

export class Review {
  /** @type {SceneReview | null} */
  scene = null;
  #connection;
  #project;
  #main;
  #path;
  /** @type {Report | null} */
  #report = null;
  /** @type {Report | null} What the merge that was made here did. */
  #merged = null;
  #failure = '';
  /** Whether the branch has changed since the report. */
  #outdated = false;
  #mergeBatch = '';
  #busy = false;
  /** How many edits the two branches had had at the last look. */
  #edits = 0;
  #looking = false;
  #timer = setInterval(() => this.#recheck(), RECHECK_MS);

  /**
   * @param {Connection} connection
   * @param {Project} project On the branch.
   * @param {string} path Of the scene to show first.
   */
  constructor(connection, project, path) {
    this.#connection = connection;
    this.#project = project;
    this.#main = new Project(connection, project.name, redraw);
    this.#path = path;
    this.title = `Review of ${project.branch}`;
  }

  get stage() {
    return this.scene?.stage;
  }

  async open() {
    await this.#main.open();
    await this.#load();
  }

  openOffline() {
    if (!this.#report) this.#failure = 'A review needs the server, which cannot be reached.';
    redraw();
  }

  close() {
    clearInterval(this.#timer);
    this.#main.close();
    this.scene?.close();
  }

  /** @param {Message} event */
  receive(event) {
    this.#main.receive(event);
    redraw();
  }

  /** @param {KeyboardEvent} event */
  pressed(event) {
    this.scene?.pressed(event);
  }

  view() {
    const report = this.#report;
    const { root, branch } = this.#project;
    if (this.#merged) return this.#mergedView(this.#merged);
    if (!report) {
      const state = this.#failure
        ? emptyState('warning', 'This branch cannot be reviewed', this.#failure)
        : emptyState('branch', `Comparing ${branch} with main…`);
      return h('main.page', { key: 'opening' }, state);
    }
    if (report.scenes.length === 0 && !report.blocked) {
      const back = h('a', { href: linkTo({ project: root }) }, 'See its scenes');
      return h(
        'main.page',
        { key: 'nothing' },
        emptyState('check', 'Nothing to merge', `Main has all that was done on ${branch}. `, back),
        this.#mayWrite && h('div.actions.centred', null, this.#updateButton()),
      );
    }
    return h(
      'main.editor.review',
      { key: this, style: panelWidths() },
      h(
        'section.outline',
        { 'aria-label': 'The merge' },
        h(
          'header.subject',
          null,
          h(
            'div',
            null,
            h('h2', null, `Merge ${branch} into main`),
            h('span', null, extentOf(report)),
          ),
        ),
        h(
          'ul.reviewed',
          null,
          report.scenes.map((entry) => this.#entryView(entry)),
        ),
        this.#decisionView(report),
        divider('outline', 'Width of the list'),
      ),
      this.scene?.view(),
    );
  }

  get #editsNow() {
    return this.#project.edits + this.#main.edits;
  }

  get #mayWrite() {
    return this.#connection.role !== 'viewer' && !this.#project.barrier;
  }

  async #recheck() {
    if (this.#editsNow === this.#edits || this.#busy || this.#looking) return;
    this.#looking = true;
    await this.#load();
    this.#looking = false;
  }

  /**
   * Main's newer work is shown at once. The branch's is not, since it has yet to be looked at.
   * @param {boolean} [wanted] The reviewer asked for the branch's.
   */
  async #load(wanted) {
    this.#edits = this.#editsNow;
    try {
      const report = /** @type {Report} */ ((await this.#project.ask('branch_diff')).header);
      const shown = this.#report;
      this.#outdated =
        !wanted && Boolean(shown?.scenes.length) && shown?.version !== report.version;
      if (!this.#outdated) {
        this.#report = report;
        this.#show(this.#path);
      }
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      this.#failure = error.message;
    }
    redraw();
  }

  /** @param {string} path */
  #show(path) {
    const { scenes = [], version = '' } = this.#report ?? {};
    const entry = scenes.find((other) => other.path === path) ?? scenes.at(0);
    this.#path = entry?.path ?? '';
    if (entry?.source !== this.scene?.source) {
      this.scene?.close();
      this.scene = entry ? new SceneReview(this.#connection, this.#project, entry.source) : null;
    }
    if (entry) this.scene?.load(entry, version);
    redraw();
  }

  /**
   * Whatever the server answers, the review is made afresh.
   * @type {(type: string, fields: Header, done: (report: Report) => void) => Promise<void>}
   */
  async #request(type, fields, done) {
    if (this.#busy) return;
    this.#busy = true;
    redraw();
    let succeeded = false;
    await attempt(async () => {
      const { header } = await this.#project.ask(type, { batch: loneBatch(), ...fields });
      succeeded = true;
      done(/** @type {Report} */ (header));
    });
    await this.#load(succeeded);
    this.#busy = false;
    redraw();
  }

  /** @param {Report} report */
  #askToMerge(report) {
    const { version, conflicts, undone } = report;
    const batch = loneBatch();
    const run = () =>
      this.#request('branch_merge', { batch, version, again: undone }, (done) => {
        this.#merged = done;
        this.#mergeBatch = batch;
      });
    const waiting =
      conflicts > 0 && `, where ${counted(conflicts, 'conflict')} will wait to be settled`;
    askFirst(
      `Merge ${this.#project.branch} into main?`,
      [`This makes ${extentOf(report)} of main`, waiting, '. It can be undone as one step.'],
      { label: 'Merge', run },
    );
  }

  #updateButton() {
    /** @param {Report} report */
    const done = ({ changes, conflicts, scenes }) => {
      const waiting = conflicts > 0 ? `, and ${counted(conflicts, 'conflict')} to settle` : '';
      const text = `Updated from main: ${counted(changes, 'change')}${waiting}.`;
      notify({ text: scenes.length > 0 ? text : 'Main has nothing new.', bad: conflicts > 0 });
    };
    return onceButton('Update from main', () => this.#request('branch_update', {}, done));
  }

  /** @param {SceneReport} entry */
  #entryView({ path, from, status, authors, conflicts, more }) {
    const content = [
      h('b', null, path.split('/').at(-1)),
      h('span.here', null, facesOf(authors)),
      h(
        'small',
        null,
        h('span.kind', { class: status }, from && status === 'changed' ? 'moved' : status),
        folderOf(path),
        conflicts.length > 0 &&
          h('span.badge.warn', null, more && 'over ', counted(conflicts.length, 'conflict')),
      ),
    ];
    const props = { title: path, 'aria-current': path === this.#path };
    return h(
      'li',
      { key: path },
      button(content, () => this.#show(path), props),
    );
  }

  /** @type {(report: Report) => Child} What stands in the way of the merge, or will follow from it. */
  #caveatView({ blocked, conflicts }) {
    if (this.#outdated) {
      const text = `${this.#project.branch} has changed since this review began.`;
      return h(
        'div.caveat',
        null,
        text,
        button('Show the latest', () => this.#load(true)),
      );
    }
    const unsettled = [...this.#project.scenes.values()].filter((scene) => scene.conflicts > 0);
    if (blocked)
      return h('div.caveat', null, h('p', null, `${blocked}.`), unsettled.map(inboxLink));
    const advice = `${counted(conflicts, 'conflict')} would wait on main. Update first to settle conflicts on the branch.`;
    return conflicts > 0 && h('div.caveat', null, advice);
  }

  /** @param {Report} report */
  #decisionView(report) {
    const { online } = this.#connection;
    const ready = online && !this.#busy && !this.#outdated && (!report.blocked || report.undone);
    const merge = onceButton(
      report.undone ? 'Merge again' : 'Merge',
      () => ready && this.#askToMerge(report),
      {
        class: 'primary',
        'aria-disabled': !ready,
      },
    );
    const barred = h('p', null, 'Main is protected, so an admin must merge this.');
    return h(
      'footer',
      null,
      h('div', { role: 'status' }, this.#caveatView(report)),
      this.#mayWrite && [this.#updateButton(), this.#main.barrier ? barred : merge],
    );
  }

  /** @param {Report} report */
  #mergedView(report) {
    const { name, branch } = this.#project;
    const waiting = [...this.#main.scenes.values()].filter(({ scene }) =>
      report.scenes.some(({ target, conflicts }) => target === scene && conflicts.length > 0),
    );
    /** @param {Report} undoing */
    const undone = ({ conflicts }) => {
      this.#merged = null;
      const rest =
        conflicts > 0 ? `, but for ${counted(conflicts, 'change')} that met newer work` : '';
      notify({ text: `The merge is undone${rest}.`, bad: conflicts > 0 });
    };
    return h(
      'main.page',
      { key: 'merged' },
      emptyState('check', `${branch} is merged into main`, `That made ${extentOf(report)}.`),
      waiting.length > 0 && h('div.caveat', null, waiting.map(inboxLink)),
      h(
        'div.actions.centred',
        null,
        onceButton('Undo the merge', () =>
          this.#request('branch_undo', { undoes: this.#mergeBatch }, undone),
        ),
        onceButton('Delete the branch', () => askToDelete(this.#project)),
        onceButton('Go to main', () => (location.hash = linkTo({ project: name })), {
          class: 'primary',
        }),
      ),
    );
  }
}
