// The scenes of one folder, each with a picture of itself; and adding scenes to it.

import { leavesOut } from '../model/patterns.js';
import { MAIN, nameOn, scenesBeside, splitName } from '../model/project.js';
import { linkTo } from '../net/address.js';
import { cachedNames } from '../net/cache.js';
import { unseenIn } from '../net/seen.js';
import { h, redraw } from './dom.js';
import { download, publish, sceneName } from './files.js';
import { facesOf, folderOf, foldersView, liesIn } from './folders.js';
import { attempt, notify } from './notices.js';
import { Pictures } from './pictures.js';
import { byName } from './rows.js';
import {
  button,
  choice,
  counted,
  dialog,
  emptyState,
  form,
  icon,
  iconButton,
  nameField,
  searchBox,
} from './widgets.js';

/** @import {Project} from '../model/project.js' */
/** @import {SceneSummary} from '../model/types.js' */
/** @import {Connection} from '../net/connection.js' */
/** @import {Submit} from './widgets.js' */

const REFRESH_MS = 5000;
const PAGE = 24;
const EMPTY_SCENE = 'Scene: Untitled\nEntities:\n  []\n';

export class Scenes {
  #connection;
  #folder;
  #project;
  #pictures;
  /** @type {SceneSummary[] | null} */
  #scenes = null;
  /** @type {string[]} */
  #projects = [];
  /** @type {Map<string, string>} */
  #unseen = new Map();
  /** @type {string[]} The scenes that can be opened with no server. */
  #cached = [];
  #query = '';
  #limit = PAGE;
  #showingArchived = false;
  #creating = false;
  #dropping = false;
  #timer = setInterval(() => document.hidden || this.#list().catch(() => {}), REFRESH_MS);

  /**
   * @param {Connection} connection
   * @param {string} folder A project, perhaps with a path in it; or empty.
   * @param {Project | null} project
   */
  constructor(connection, folder, project) {
    this.#project = project;
    this.#connection = connection;
    this.#folder = folder;
    this.#pictures = new Pictures(connection);
    this.title = nameOn(folder, MAIN).split('/').at(-1) || 'Scenes';
  }

  open() {
    return attempt(() => this.#list());
  }

  async openOffline() {
    this.#cached = await cachedNames(this.#connection.user);
    redraw();
  }

  close() {
    clearInterval(this.#timer);
    this.#pictures.close();
  }

  view() {
    const scenes = this.#scenes;
    const { role, online } = this.#connection;
    const writable = role !== 'viewer' && online && !this.#project?.barrier;
    const found = this.#found();
    const more = () => {
      this.#limit += PAGE;
      redraw();
    };
    if (online) this.#pictures.fetch(found.slice(0, this.#limit)).catch(() => {});
    const how = writable && [
      'Drop scene files here, or publish them with ',
      h('code', null, 'scenesync init'),
      '.',
    ];
    return h(
      'main.library',
      { key: 'scenes', class: this.#dropping && 'dropping', ...(writable && this.#dropTarget()) },
      foldersView(
        scenes?.filter(({ archived }) => !archived) ?? [],
        this.#unseen,
        this.#projects,
        this.#folder,
      ),
      h(
        'div.page',
        null,
        this.#heading(writable),
        scenes &&
          found.length === 0 &&
          emptyState('sprite', this.#query ? 'Nothing matches' : 'No scenes yet', how),
        !scenes && this.#cached.length > 0 && this.#cachedView(),
        h(
          'ul.scenes',
          null,
          found.slice(0, this.#limit).map((scene) => this.#card(scene)),
        ),
        found.length > this.#limit &&
          button(`Show more of ${found.length.toLocaleString('en')}`, more, { class: 'older' }),
      ),
      this.#creating && this.#newSceneDialog(),
    );
  }

  get #inProject() {
    return this.#projects.includes(this.#folder.split('/')[0]);
  }

  async #list() {
    const { root, project: own } = splitName(this.#folder);
    const [scenes, projects] = await Promise.all([
      scenesBeside(this.#connection, this.#folder),
      this.#connection.request('projects'),
    ]);
    this.#scenes = scenes.sort((a, b) => byName(a.name, b.name));
    this.#projects = projects.header.projects.map((/** @type {{project: string}} */ { project }) =>
      project === own ? root : project,
    );
    this.#unseen = unseenIn(this.#connection.user, scenes);
    redraw();
  }

  #found() {
    const words = this.#query.toLowerCase().split(/\s+/);
    return (this.#scenes ?? []).filter(
      ({ name, archived }) =>
        liesIn(name, this.#folder) &&
        (!archived || this.#showingArchived) &&
        words.every((word) => name.toLowerCase().includes(word)),
    );
  }

  /** @param {File[]} files */
  async #upload(files) {
    let added = 0;
    for (const file of files) {
      if (file.type.startsWith('image/')) {
        const text = `${file.name} was not uploaded: images go up when a project's folder is synced.`;
        notify({ text, bad: true });
        continue;
      }
      const name = sceneName(this.#folder, file.name, this.#inProject);
      await attempt(async () => {
        await publish(this.#connection, name, file, { file: file.name });
        if (this.#project && leavesOut(this.#project.settings, splitName(name).path)) {
          const text = `${file.name} was uploaded, but will reach nobody’s folder until the patterns in scenesync.yaml cover it.`;
          notify({ text, bad: true });
          return;
        }
        notify({
          text: `Uploaded ${++added > 1 ? counted(added, 'scene') : name}.`,
          topic: 'upload',
        });
      }, `${file.name} was not uploaded: `);
    }
    await this.open();
  }

  #dropTarget() {
    /** @param {boolean} dropping */
    const show = (dropping) => {
      this.#dropping = dropping;
      redraw();
    };
    return {
      ondragover: (/** @type {DragEvent} */ { dataTransfer }) =>
        show(Boolean(dataTransfer?.types.includes('Files'))),
      ondragleave: () => show(false),
      ondrop: (/** @type {DragEvent} */ event) => {
        event.preventDefault();
        show(false);
        this.#upload([...(event.dataTransfer?.files ?? [])]);
      },
    };
  }

  /** @param {boolean} writable */
  #heading(writable) {
    /** @param {{target: HTMLInputElement}} event */
    const onchange = async ({ target }) => {
      await this.#upload([...(target.files ?? [])]);
      target.value = '';
    };
    const archived = this.#scenes?.some(
      (scene) => scene.archived && liesIn(scene.name, this.#folder),
    );
    const toggle = () => {
      this.#showingArchived = !this.#showingArchived;
      redraw();
    };
    const create = () => {
      this.#creating = true;
      redraw();
    };
    return h(
      'header',
      null,
      h('h1', null, this.title),
      this.#project?.barrier && h('span.badge', null, icon('lock'), this.#project.barrier),
      searchBox('Find a scene', this.#query, (query) => (this.#query = query)),
      archived && button('Archived', toggle, { 'aria-pressed': this.#showingArchived }),
      writable && [
        h('input', { id: 'upload', type: 'file', multiple: true, hidden: true, onchange }),
        button([icon('upload'), 'Upload'], () => document.getElementById('upload')?.click()),
        button([icon('add'), 'New scene'], create, { class: 'primary' }),
      ],
    );
  }

  #newSceneDialog() {
    const models = (this.#scenes ?? []).filter(
      ({ name, archived }) => !archived && liesIn(name, this.#folder),
    );
    /** @type {Submit} */
    const create = ({ title, model }) =>
      attempt(async () => {
        const copied = model ? await this.#connection.request('export', { scene: model }) : null;
        const extension = copied?.header.name.match(/\.[^./]+$/)?.[0] ?? '.hazel';
        const file = title.endsWith(extension) ? title : title + extension;
        const name = sceneName(this.#folder, file, this.#inProject);
        const body = new Blob(copied?.pieces ?? [EMPTY_SCENE]);
        await publish(this.#connection, name, body, {
          file,
          schema_text: copied?.header.schema_text,
        });
        location.hash = linkTo({ scene: name });
      });
    return dialog(
      'New scene',
      () => (this.#creating = false),
      form(
        { class: 'stacked' },
        create,
        nameField('title', { autofocus: true }),
        choice('Start from', 'model', [
          ['', 'An empty Hazel scene'],
          ...models.map(({ name, scene }) => [scene, `A copy of ${name}`]),
        ]),
        h('div.actions', null, h('button.primary', null, 'Create')),
      ),
    );
  }

  #cachedView() {
    const links = this.#cached.map((scene) =>
      h('li', null, h('a', { href: linkTo({ scene }) }, scene)),
    );
    return h(
      'section.card.cached',
      null,
      h('h2', null, 'These can be opened without a connection'),
      h('ul', null, links),
    );
  }

  /** @param {SceneSummary} summary */
  #card({ name, scene, entities, revision, conflicts, archived, people = [] }) {
    const unseen = this.#unseen.get(scene);
    const folder = folderOf(name.slice(this.#folder ? this.#folder.length + 1 : 0));
    return h(
      'li',
      { key: scene, class: archived && 'archived' },
      h(
        'a.card',
        { href: linkTo({ scene: name }), title: name },
        h('div.picture', null, this.#pictures.canvasOf(scene) ?? icon('mesh')),
        h(
          'h2',
          null,
          folder && h('span', null, `${folder}/`),
          h('b', null, name.split('/').at(-1)),
        ),
        h('p', null, `${counted(entities, 'entity', 'entities')} · revision ${revision}`),
      ),
      h(
        'div.signs',
        null,
        (archived || unseen) && h('span.badge', null, archived ? 'archived' : unseen),
        conflicts > 0 && h('span.badge.warn', null, counted(conflicts, 'conflict')),
        h('span.here', null, facesOf(people)),
      ),
      iconButton('download', `Download ${name}`, () =>
        attempt(() => download(this.#connection, scene)),
      ),
    );
  }
}
