// Who changed what, a look at any revision with its changes marked, checkpoints and restore.

import { Layout } from '../canvas/layout.js';
import { differences, readSnapshot } from '../model/entity.js';
import { h, redraw } from './dom.js';
import { attempt, notify } from './notices.js';
import { pathInWords, valueView } from './values.js';
import { avatar, button, counted, form, icon, when } from './widgets.js';

/** @import {Mark} from '../canvas/overlay.js' */
/** @import {Entity, LogEntry, Path, Scene, Value} from '../model/types.js' */
/** @import {Editor} from './editor.js' */
/** @import {Submit} from './widgets.js' */

/** @typedef {{kind: string, before?: Entity, after?: Entity, entity: Entity}} Difference */
/** @typedef {{revision: number, scene: Scene, earlier: Scene | null, changes: Difference[]}} Past */
/** @typedef {LogEntry & {first: number}} Run Revisions that read as one: the steps of a move. */

const PAGE = 100;
const RUN_MS = 3000;
const REFRESH_MS = 300;
const MAX_LISTED = 30;
const MAX_MARKED = 2000;

/** @param {LogEntry[]} log Newest first. */
function runsIn(log) {
  /** @type {Run[]} */
  const runs = [];
  log.forEach((entry, i) => {
    const run = runs.at(-1);
    const continues =
      run?.first === entry.revision + 1 &&
      run.author === entry.author &&
      run.message === entry.message &&
      entry.message?.startsWith('Move ') &&
      log[i - 1].time - entry.time < RUN_MS &&
      !entry.checkpoints?.length;
    if (continues) run.first = entry.revision;
    else runs.push({ ...entry, first: entry.revision });
  });
  return runs;
}

/** @type {(earlier: Scene, later: Scene) => Difference[]} */
function compare(earlier, later) {
  const ids = new Set([...later.entities.keys(), ...earlier.entities.keys()]);
  const pairs = [...ids].map((id) => [earlier.entities.get(id), later.entities.get(id)]);
  return [...pairs, [earlier.settings, later.settings]].flatMap(([before, after]) => {
    const entity = after ?? before;
    if (!entity || JSON.stringify(before?.data) === JSON.stringify(after?.data)) return [];
    return [
      { kind: before && after ? 'changed' : after ? 'created' : 'deleted', before, after, entity },
    ];
  });
}

/** @param {{path: Path, from?: Value, to?: Value}} change */
const fieldChangeView = ({ path, from, to }) =>
  h(
    'p',
    null,
    h('small', null, pathInWords(path)),
    h('del', null, valueView(from, path.join('.'))),
    ' → ',
    valueView(to, path.join('.')),
  );

export class History {
  /** @type {Past | null} The revision that is shown in place of the live scene. */
  past = null;

  #editor;
  /** @type {LogEntry[]} */
  #log = [];
  #more = false;
  #limit = PAGE;
  #onlySelected = false;
  /** What the log was last asked for, so that it is asked again when that changes. */
  #asked = '';
  #fetching = false;
  /** The revision that was chosen last, whose snapshots may be on their way. */
  #wanted = 0;
  /** @type {Layout | null} */
  #earlierLayout = null;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  leave() {
    this.past = this.#earlierLayout = null;
    this.#wanted = 0;
    redraw();
  }

  async #refresh() {
    const { level, connection } = this.#editor;
    const entity =
      this.#onlySelected && level.selection.size === 1 ? [...level.selection][0] : undefined;
    const asked = JSON.stringify([level.revision, entity, this.#limit, connection.online]);
    if (asked === this.#asked || this.#fetching) return;
    this.#asked = asked;
    if (!connection.online) return;
    this.#fetching = true;
    await attempt(async () => {
      /** @type {LogEntry[]} */
      const log = [];
      let more = true;
      while (more && log.length < this.#limit) {
        const { header } = await level.ask('log', {
          entity,
          limit: PAGE,
          before: log.at(-1)?.revision,
        });
        log.push(...header.log);
        more = header.more && header.log.length > 0;
      }
      [this.#log, this.#more] = [log, more];
    });
    setTimeout(() => {
      this.#fetching = false;
      redraw();
    }, REFRESH_MS);
  }

  /** @param {Run} run */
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
      this.past = { revision, scene, earlier, changes: earlier ? compare(earlier, scene) : [] };
    });
  }

  /** @type {(layout: Layout) => Mark[]} */
  marks(layout) {
    if (!this.past?.earlier) return [];
    const { earlier, changes } = this.past;
    if (this.#earlierLayout?.scene !== earlier || this.#earlierLayout.plane !== layout.plane) {
      this.#earlierLayout = new Layout(earlier, layout.plane);
    }
    return changes.slice(0, MAX_MARKED).flatMap(({ kind, entity }) => {
      const now = layout.figures.get(entity.id);
      const then = this.#earlierLayout?.figures.get(entity.id);
      const label = `${entity.name || entity.id} ${kind}`;
      /** @type {Mark[]} */
      const marks = now ? [{ figure: now, color: kind, label }] : [];
      if (then && String(then.frame) !== String(now?.frame)) {
        marks.unshift({
          figure: then,
          color: kind,
          ghost: true,
          towards: now,
          label: now ? undefined : label,
        });
      }
      return marks;
    });
  }

  banner() {
    if (!this.past) return null;
    const { revision } = this.past;
    const { writable, edits, level } = this.#editor;
    const restore = () => {
      edits.restore(revision);
      this.leave();
    };
    return h(
      'div.toolbar.edit.past',
      { role: 'status' },
      h('b', null, `Revision ${revision}`),
      writable &&
        revision < level.revision &&
        button('Restore', restore, { title: 'Return to this, as a new revision' }),
      button('Back to live', () => this.leave(), { class: 'primary' }),
    );
  }

  view() {
    this.#refresh();
    const { selected, writable } = this.#editor;
    /** @param {{target: HTMLInputElement}} event */
    const onchange = ({ target }) => {
      this.#onlySelected = target.checked;
      redraw();
    };
    const older = () => {
      this.#limit += PAGE;
      redraw();
    };
    const runs = runsIn(this.#log).map((run) => this.#runView(run));
    return [
      writable && this.#checkpointForm(),
      selected.length === 1 &&
        h(
          'label.filter',
          null,
          h('input', { type: 'checkbox', checked: this.#onlySelected, onchange }),
          `Only ${selected[0].entity.name || 'the selected entity'}`,
        ),
      h('ol.log', null, runs),
      this.#more && button('Show older', older, { class: 'older' }),
    ];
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
        notify({ text: `Revision ${at} is now called ${label}.` });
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

  /** @param {Run} run */
  #runView(run) {
    const { revision, first, author, time, message, summary, checkpoints } = run;
    const past = this.past?.revision === revision ? this.past : null;
    const recovery = run.recovered_by && ` · brought back by ${run.recovered_by}`;
    const text = h(
      'span',
      null,
      h('b', null, message || summary),
      h('small', null, `${author} · `, when(time), recovery),
      checkpoints?.map((label) => h('span.badge', null, icon('flag'), label)),
    );
    const number = h('span.revision', null, first < revision ? `${first}–${revision}` : revision);
    const toggle = () => (past ? this.leave() : this.#visit(run));
    return h(
      'li',
      { key: first, class: past && 'chosen' },
      button([avatar(author), text, number], toggle, { 'aria-expanded': past !== null }),
      past && this.#changesView(past.changes),
    );
  }

  /** @param {Difference[]} changes */
  #changesView(changes) {
    /** @param {Difference} difference */
    const item = ({ kind, before, after, entity }) =>
      h(
        'li',
        null,
        h('span.kind', { class: kind }, kind),
        button(entity.name || entity.id, () => this.#editor.goTo(entity.id), { class: 'link' }),
        before && after && differences(before, after).slice(0, MAX_LISTED).map(fieldChangeView),
      );
    return h(
      'ul.differences',
      null,
      changes.slice(0, MAX_LISTED).map(item),
      changes.length > MAX_LISTED &&
        h('li', null, `and ${counted(changes.length - MAX_LISTED, 'other')}`),
    );
  }
}
