// A project on one of its branches, followed: its scenes, its branches, and whether main is protected.
// The branch "night" of "game" is a project of its own, "game:night".

import { ignoreRefusal } from '../net/connection.js';

/** @import {Connection} from '../net/connection.js' */
/** @import {Branch, Header, Message, SceneSummary} from './types.js' */

export const MAIN = 'main';

/**
 * "game:night/Levels/Bay.hazel" has the root "game:night", and the path "Levels/Bay.hazel".
 * @param {string} name A scene's or a folder's.
 */
export function splitName(name) {
  const [root] = name.split('/');
  const [project, branch = MAIN] = root.split(':');
  return { root, project, branch, path: name.slice(root.length + 1) };
}

/** @type {(name: string, branch: string) => string} The same scene or folder on another branch. */
export function nameOn(name, branch) {
  const { root, project } = splitName(name);
  return (branch === MAIN ? project : `${project}:${branch}`) + name.slice(root.length);
}

/**
 * Every scene, with a branch's in place of main's if `name` lies on one.
 * @type {(connection: Connection, name: string) => Promise<SceneSummary[]>}
 */
export async function scenesBeside(connection, name) {
  const { root, project, branch } = splitName(name);
  const [all, own] = await Promise.all([
    connection.request('scenes', { archived: true }),
    branch !== MAIN && connection.request('project', { project: root }).catch(ignoreRefusal),
  ]);
  /** @type {SceneSummary[]} */
  const scenes = all.header.scenes;
  return own
    ? scenes.filter((scene) => scene.project !== project).concat(own.header.scenes)
    : scenes;
}

export class Project {
  /** @type {Branch[]} Empty until the server has answered, and for a folder that is no project. */
  branches = [];
  protected = false;
  /** @type {import('./patterns.js').Patterns} */
  settings = {};
  /** @type {Map<string, SceneSummary>} By uid. */
  scenes = new Map();
  /** Grows whenever one of its scenes is edited, added, moved or archived. */
  edits = 0;
  #connection;
  #onChange;

  /**
   * @param {Connection} connection
   * @param {string} root
   * @param {() => void} onChange Of its branches. Its scenes change too often for that.
   */
  constructor(connection, root, onChange) {
    this.#connection = connection;
    this.#onChange = onChange;
    this.root = root;
    this.name = splitName(root).project;
    this.branch = splitName(root).branch;
  }

  get current() {
    return this.branches.find(({ branch }) => branch === this.branch);
  }

  /** Why the server would refuse this user's edits here, if it has said so. */
  get barrier() {
    if (this.current?.deleted) return 'This branch is deleted';
    const barred = this.protected && this.branch === MAIN && this.#connection.role !== 'admin';
    return barred ? 'Main is protected: edit on a branch' : undefined;
  }

  async open() {
    const followed = this.#connection.request('project', { project: this.root, follow: true });
    await Promise.all([
      followed.then(({ header }) => {
        this.settings = header.settings ?? {};
        this.#note(header.scenes);
      }, ignoreRefusal),
      this.list(),
    ]);
  }

  close() {
    this.#connection.request('project', { project: this.root, follow: false }).catch(ignoreRefusal);
  }

  /**
   * A request about this branch.
   * @type {(type: string, fields?: Header) => Promise<Message>}
   */
  ask(type, fields) {
    return this.#connection.request(type, { project: this.name, branch: this.branch, ...fields });
  }

  async list() {
    const reply = await this.ask('branches', { branch: undefined }).catch(ignoreRefusal);
    if (!reply) return;
    this.branches = reply.header.branches;
    this.protected = Boolean(reply.header.protected);
    this.#onChange();
  }

  /** @param {Message} event */
  receive({ header }) {
    if (header.type === 'project' && header.project === this.root) this.#note(header.scenes);
    else if (header.type === 'branches' && splitName(header.project).project === this.name)
      this.list();
  }

  /** @param {SceneSummary[]} entries */
  #note(entries) {
    /** @param {SceneSummary | undefined} entry */
    const state = (entry) => String([entry?.revision, entry?.archived, entry?.name]);
    for (const entry of entries) {
      if (state(entry) !== state(this.scenes.get(entry.scene))) this.edits++;
      this.scenes.set(entry.scene, entry);
    }
  }
}
