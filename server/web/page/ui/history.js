// Who changed what, a look at any revision with its changes marked, checkpoints and restore.

import { readSnapshot } from '../model/entity.js';
import { compare, fetchRuns } from '../model/log.js';
import { Comparison } from './comparison.js';
import { askFirst } from './confirm.js';
import { h, redraw } from './dom.js';
import { download } from './files.js';
import { attempt, notify } from './notices.js';
import { avatar, button, counted, form, icon, iconButton, segments, when } from './widgets.js';

/** @import {Layout} from '../canvas/layout.js' */
/** @import {Conventions} from '../canvas/looks.js' */
/** @import {Run} from '../model/log.js' */
/** @import {Scene} from '../model/types.js' */
/** @import {Child} from './dom.js' */
/** @import {Editor} from './editor.js' */
/** @import {Submit} from './widgets.js' */

/** @typedef {{revision: number, scene: Scene, comparison: Comparison | null}} Past */
/** @typedef {{label: string, revision: number, author: string, time: number}} Checkpoint */
/** @typedef {'all' | 'selected' | 'checkpoints'} Listing */

const PAGE = 50;
const REFRESH_MS = 300;

/** @param {Run} run */
function outcomeOf({ opened, changes, kind }) {
  if (!opened || kind === 'undo') return null;
  const text = changes > 0 ? `In part: ${counted(opened, 'conflict')}` : 'Not done: a conflict';
  return h('span.badge.warn', null, icon('warning'), text);
}

/** @param {Run} run */
const originOf = ({ merged }) =>
  merged &&
  !merged.undone &&
  h('span.badge', null, icon('branch'), `${merged.branch}: ${merged.authors.join(', ')}`);

/** A field's path may be wider than the panel, and should not break in the middle of a word. */
const breakingAtDots = (text = '') =>
  text.split(/(?<=\.)(?=\p{L})/u).flatMap((part) => [part, h('wbr', null)]);

export class History {
  /** @type {Past | null} The revision that is shown in place of the live scene. */
  past = null;

  #editor;
  /** @type {{runs: Run[], more: boolean}} */
  #log = { runs: [], more: false };
  /** @type {Checkpoint[]} */
  #checkpoints = [];
  #limit = PAGE;
  /** @type {Listing} */
  #listing = 'all';
  /** What the log was last asked for, so that it is asked again when that changes. */
  #asked = '';
  #fetching = false;
  /** The revision that was chosen last, whose snapshots may be on their way. */
  #wanted = 0;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  leave() {
    this.past = null;
    this.#wanted = 0;
    redraw();
  }

  async #refresh() {
    const { level, connection, selection } = this.#editor;
    const entity = this.#listing === 'selected' ? [...selection][0] : undefined;
    const asked = JSON.stringify([
      level.revision,
      this.#listing,
      entity,
      this.#limit,
      connection.online,
    ]);
    if (asked === this.#asked || this.#fetching) return;
    this.#asked = asked;
    if (!connection.online) return;
    this.#fetching = true;
    await attempt(async () => {
      if (this.#listing === 'checkpoints')
        this.#checkpoints = (await level.ask('checkpoints')).header.checkpoints;
      else
        this.#log = await fetchRuns((type, fields) => level.ask(type, fields), this.#limit, entity);
    });
    setTimeout(() => {
      this.#fetching = false;
      redraw();
    }, REFRESH_MS);
  }

  /** @param {{revision: number, first: number}} run */
  #visit({ revision, first }) {
    const { level } = this.#editor;
    /** @param {number} at */
    const snapshot = async (at) =>
      readSnapshot((await level.ask('export', { at, view: 'json' })).body);
    this.#wanted = revision;
    return attempt(async () => {
      const scene = await snapshot(revision);
      // The first revision has none before it, and old history may have been trimmed.
      const earlier = first > 1 ? await snapshot(first - 1).catch(() => null) : null;
      if (this.#wanted !== revision) return;
      this.past = { revision, scene, comparison: earlier && new Comparison(earlier, scene) };
    });
  }

  banner() {
    if (!this.past) return null;
    const { revision } = this.past;
    const { writable, level, connection } = this.#editor;
    const save = () => attempt(() => download(connection, level.uid, revision));
    return h(
      'div.toolbar.edit.past',
      { role: 'status' },
      h('b', null, `Revision ${revision}`),
      iconButton('download', 'Download this revision', save),
      // With no connection it would also take back whatever colleagues do until there is one.
      writable &&
        connection.online &&
        revision < level.revision &&
        button('Restore', () => this.#restore()),
      button('Back to live', () => this.leave(), { class: 'primary' }),
    );
  }

  #restore() {
    const { edits, level } = this.#editor;
    if (!this.past || !level.scene) return;
    const { revision, scene } = this.past;
    const changes = compare(level.scene, scene);
    const locked = changes.filter(({ entity }) => level.presence.foreignLock(entity.id)).length;
    const run = () => {
      edits.restore(revision);
      this.leave();
    };
    const text = [
      `This takes back everyone’s later work, which is in ${counted(changes.length, 'entity', 'entities')}. `,
      locked > 0 &&
        `Someone else has locked ${locked} of them, whose changes will wait as conflicts. `,
      'It makes a revision of its own, which Undo takes back.',
    ];
    askFirst(`Restore revision ${revision}?`, text, { label: 'Restore', run });
  }

  /** @param {Layout} layout */
  view({ conventions }) {
    const { selected, writable } = this.#editor;
    if (this.#listing === 'selected' && selected.length !== 1) this.#listing = 'all';
    this.#refresh();
    /** @type {[Listing, string][]} */
    const listings = [
      ['all', 'All'],
      ['checkpoints', 'Checkpoints'],
    ];
    if (selected.length === 1) listings.push(['selected', 'Selected entity']);
    /** @param {Listing} listing */
    const choose = (listing) => {
      this.#listing = listing;
      redraw();
    };
    const older = () => {
      this.#limit += PAGE;
      redraw();
    };
    const named = this.#listing === 'checkpoints';
    const runs = named ? this.#checkpointRuns() : this.#log.runs;
    return [
      writable && this.#checkpointForm(),
      segments('Show', listings, this.#listing, choose),
      h(
        'ol.log',
        null,
        runs.map((run) => this.#runView(run, conventions)),
      ),
      named && runs.length === 0 && h('p.aside', null, 'A checkpoint gives a revision a name.'),
      !named && this.#log.more && button('Show older', older, { class: 'older' }),
    ];
  }

  /** @returns {Run[]} */
  #checkpointRuns() {
    return this.#checkpoints
      .map(({ label, ...rest }) => ({
        ...rest,
        message: label,
        first: rest.revision,
        changes: 0,
        opened: 0,
      }))
      .sort((a, b) => b.revision - a.revision);
  }

  #checkpointForm() {
    const { level } = this.#editor;
    const at = this.past?.revision ?? level.revision;
    /** @type {Submit} */
    const save = ({ label }, element) =>
      attempt(async () => {
        await level.ask('checkpoint', { label, at });
        element.reset();
        this.#asked = '';
        notify({ text: `Revision ${at} is called ${label}.` });
      });
    return form(
      { class: 'heading' },
      save,
      h('input', {
        name: 'label',
        required: true,
        autocomplete: 'off',
        'aria-label': 'Checkpoint name',
        placeholder: `Name revision ${at}`,
      }),
      h('button', null, icon('flag'), 'Checkpoint'),
    );
  }

  /** @type {(run: Run, conventions: Conventions) => Child} */
  #runView(run, conventions) {
    const { revision, first, author, time, message, summary, checkpoints } = run;
    const past = this.past?.revision === revision ? this.past : null;
    const recovery = run.recovered_by && ` · brought back by ${run.recovered_by}`;
    const text = h(
      'span',
      null,
      h('b', null, breakingAtDots(message || summary)),
      h('small', null, `${author} · `, when(time), recovery),
      originOf(run),
      outcomeOf(run),
      checkpoints?.map((label) => h('span.badge', null, icon('flag'), label)),
    );
    const number = h('span.revision', null, first < revision ? `${first}–${revision}` : revision);
    const toggle = () => (past ? this.leave() : this.#visit(run));
    return h(
      'li',
      { key: `${first} ${message}`, class: past && 'chosen' },
      button([avatar(author), text, number], toggle, { 'aria-expanded': past !== null }),
      past?.comparison?.view(conventions, (id) => this.#editor.goTo(id)),
    );
  }
}
