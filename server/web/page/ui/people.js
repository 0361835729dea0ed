// For admins: who may sign in, new invites, and revoking them.

import { signInLink } from '../net/address.js';
import { askFirst } from './confirm.js';
import { h } from './dom.js';
import { attempt, notify } from './notices.js';
import { avatar, button, choice, emptyState, form, nameField, when } from './widgets.js';

/** @import {Header, SceneSummary} from '../model/types.js' */
/** @import {Connection} from '../net/connection.js' */
/** @import {Answer} from './confirm.js' */
/** @import {Child} from './dom.js' */
/** @import {Submit} from './widgets.js' */

/**
 * @typedef {object} User
 * @property {string} user
 * @property {string} role
 * @property {string[]} [scenes]
 * @property {string[]} [projects]
 * @property {number} created
 * @property {number} [expires]
 * @property {unknown} [revoked]
 */

const DAY = 86_400;
const ROLES = [
  ['editor', 'Editor'],
  ['viewer', 'Viewer'],
  ['admin', 'Admin'],
];
const LIFETIMES = [
  ['', 'Never'],
  [`${DAY}`, 'In a day'],
  [`${7 * DAY}`, 'In a week'],
  [`${30 * DAY}`, 'In 30 days'],
];

/** @type {(account: User) => string | undefined} Why it can no longer be used, if it cannot. */
function endOf({ revoked, expires }) {
  if (revoked) return 'revoked';
  return expires && expires <= Date.now() ? 'expired' : undefined;
}

/** @type {(label: string, value: string) => Child} */
function copyable(label, value) {
  /** @param {MouseEvent & {currentTarget: HTMLElement}} event */
  const onclick = async ({ currentTarget }) => {
    currentTarget.parentElement?.querySelector('input')?.select();
    try {
      await navigator.clipboard.writeText(value);
      notify({ text: 'Copied.' });
    } catch {
      notify({ text: 'It is selected: press Ctrl+C to copy it.' });
    }
  };
  return h(
    'div.copyable',
    null,
    h('label', null, label, h('input', { readonly: true, value })),
    h('button', { type: 'button', onclick }, 'Copy'),
  );
}

export class People {
  title = 'People';
  #connection;
  /** @type {User[]} */
  #users = [];
  /** @type {SceneSummary[]} */
  #scenes = [];
  /** @type {{user: string, token: string, invite: string} | null} */
  #invited = null;

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
  }

  async open() {
    if (this.#connection.role !== 'admin') return;
    await attempt(async () => {
      this.#scenes = (await this.#connection.request('scenes')).header.scenes;
      this.#users = (await this.#connection.request('users')).header.users;
    });
  }

  view() {
    const { online, role } = this.#connection;
    if (online && role !== 'admin') {
      return h(
        'main.page',
        { key: 'denied' },
        emptyState('lock', 'For admins', 'Only an admin can invite people.'),
      );
    }
    const headings = ['Name', 'Role', 'Scenes', 'Invited', 'Expires'].map((text) =>
      h('th', null, text),
    );
    const rows = this.#users.map((user) => this.#row(user));
    return h(
      'main.page.narrow',
      { key: 'people' },
      h('h1', null, 'People'),
      this.#inviteForm(),
      this.#invitedView(),
      h(
        'table.card.users',
        null,
        h('thead', null, h('tr', null, headings, h('td'))),
        h('tbody', null, rows),
      ),
    );
  }

  /** @type {(fields: Header, replacing: boolean) => Promise<void>} */
  async #invite(fields, replacing) {
    if (replacing) await this.#connection.request('revoke', { user: fields.user });
    const { header } = await this.#connection.request('invite', fields);
    this.#invited = { user: fields.user, token: header.token, invite: header.invite };
    await this.open();
  }

  /**
   * An invite never takes rights away, so an admin who may mean it to is asked.
   * @type {(fields: Header, earlier: User[]) => void}
   */
  #inviteAgain(fields, earlier) {
    const held = [
      ...new Set(earlier.map((account) => `${account.role} of ${this.#reach(account)}`)),
    ];
    /** @type {(label: string, replacing: boolean) => Answer} */
    const answer = (label, replacing) => ({
      label,
      class: replacing ? 'primary' : '',
      run: () => attempt(() => this.#invite(fields, replacing)),
    });
    askFirst(
      `${fields.user} is invited already`,
      `They can sign in as ${held.join(', and as ')}. That stays so unless you replace it, which signs them out.`,
      answer('Add another invite', false),
      ...(fields.user === this.#connection.user ? [] : [answer('Replace', true)]),
    );
  }

  /** @param {User} account */
  #reach({ scenes, projects }) {
    const named = (scenes ?? []).map(
      (uid) => this.#scenes.find(({ scene }) => scene === uid)?.name ?? uid,
    );
    return [...(projects ?? []), ...named].join(', ') || 'all scenes';
  }

  #inviteForm() {
    /** @type {Submit} */
    const invite = ({ user, role, scene, seconds }, element) =>
      attempt(async () => {
        const project = scene.endsWith('/');
        const reach = scene
          ? { [project ? 'projects' : 'scenes']: [project ? scene.slice(0, -1) : scene] }
          : {};
        const fields = { user, role, ...reach, seconds: Number(seconds) || undefined };
        await this.open();
        const earlier = this.#users.filter((account) => account.user === user && !endOf(account));
        if (earlier.length > 0) this.#inviteAgain(fields, earlier);
        else await this.#invite(fields, false);
        element.reset();
      });
    const projects = [...new Set(this.#scenes.flatMap(({ project }) => project ?? []))];
    const reaches = [
      ['', 'All'],
      ...projects.map((project) => [`${project}/`, `The project ${project}`]),
      ...this.#scenes.map(({ name }) => [name, name]),
    ];
    return form(
      { class: 'card invite', 'aria-label': 'Invite someone' },
      invite,
      nameField('user'),
      choice('Role', 'role', ROLES),
      choice('Scenes', 'scene', reaches),
      choice('Expires', 'seconds', LIFETIMES),
      h('button.primary', null, 'Invite'),
    );
  }

  #invitedView() {
    if (!this.#invited) return null;
    const { user, token, invite } = this.#invited;
    return h(
      'section.card.invited',
      { role: 'status' },
      h('h2', null, `Send one of these to ${user}`),
      h('p', null, 'Whoever holds them can sign in under that name. They are shown only now.'),
      copyable('For the browser', signInLink(token)),
      copyable('For scenesync join or login', invite),
    );
  }

  /** @param {User} account */
  #row(account) {
    const { user, role, created, expires } = account;
    const ended = endOf(account);
    const revoke = button('Revoke', () => this.#revoke(user), {
      class: 'danger',
      'aria-label': `Revoke ${user}`,
    });
    return h(
      'tr',
      { class: ended && `ended ${ended}` },
      h('th', { scope: 'row' }, avatar(user), user),
      h('td', null, role),
      h('td', null, this.#reach(account)),
      h('td', null, when(created)),
      h('td', null, expires ? when(expires) : 'never'),
      h('td', null, ended ?? (user === this.#connection.user ? 'you' : revoke)),
    );
  }

  /** @param {string} user */
  #revoke(user) {
    const run = () =>
      attempt(async () => {
        await this.#connection.request('revoke', { user });
        if (this.#invited?.user === user) this.#invited = null;
        await this.open();
      });
    const text =
      'All of their invites end at once. Their history stays, and so does their unsent work.';
    askFirst(`Revoke ${user}?`, text, { label: 'Revoke', run, class: 'danger' });
  }
}
