// For admins: who may sign in, new invites, and revoking them.

import { signInLink } from '../net/address.js';
import { h, redraw } from './dom.js';
import { attempt, notify } from './notices.js';
import { avatar, button, dialog, emptyState, form, when } from './widgets.js';

/** @import {SceneSummary} from '../model/types.js' */
/** @import {Connection} from '../net/connection.js' */
/** @import {Child} from './dom.js' */
/** @import {Submit} from './widgets.js' */

/**
 * @typedef {object} User
 * @property {string} user
 * @property {string} role
 * @property {string[]} [scenes]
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

/** @type {(label: string, name: string, choices: string[][]) => Child} */
function choice(label, name, choices) {
  const options = choices.map(([value, text]) => h('option', { value }, text));
  return h('label', null, label, h('select', { name }, options));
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
  #revoking = '';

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
      this.#revoking && this.#revokeDialog(this.#revoking),
    );
  }

  #inviteForm() {
    /** @type {Submit} */
    const invite = ({ user, role, scene, seconds }, element) =>
      attempt(async () => {
        const limits = {
          scenes: scene ? [scene] : undefined,
          seconds: Number(seconds) || undefined,
        };
        const { header } = await this.#connection.request('invite', { user, role, ...limits });
        this.#invited = { user, token: header.token, invite: header.invite };
        element.reset();
        await this.open();
      });
    return form(
      { class: 'card invite', 'aria-label': 'Invite someone' },
      invite,
      h('label', null, 'Name', h('input', { name: 'user', required: true, autocomplete: 'off' })),
      choice('Role', 'role', ROLES),
      choice('Scenes', 'scene', [['', 'All'], ...this.#scenes.map(({ name }) => [name, name])]),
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
      copyable('For scenesync login', invite),
    );
  }

  /** @param {User} account */
  #row({ user, role, scenes, created, expires, revoked }) {
    /** @param {string} uid */
    const nameOf = (uid) => this.#scenes.find(({ scene }) => scene === uid)?.name ?? uid;
    const ask = () => {
      this.#revoking = user;
      redraw();
    };
    const revoke = button('Revoke', ask, { class: 'danger', 'aria-label': `Revoke ${user}` });
    return h(
      'tr',
      { class: Boolean(revoked) && 'revoked' },
      h('th', { scope: 'row' }, avatar(user), user),
      h('td', null, role),
      h('td', null, scenes?.map(nameOf).join(', ') || 'all'),
      h('td', null, when(created)),
      h('td', null, expires ? when(expires) : 'never'),
      h('td', null, revoked ? 'revoked' : user === this.#connection.user ? 'you' : revoke),
    );
  }

  /** @param {string} user */
  #revokeDialog(user) {
    const revoke = () =>
      attempt(async () => {
        this.#revoking = '';
        await this.#connection.request('revoke', { user });
        if (this.#invited?.user === user) this.#invited = null;
        await this.open();
      });
    return dialog(
      `Revoke ${user}?`,
      () => (this.#revoking = ''),
      h('p', null, 'They are cut off at once. Their history stays, and so does their unsent work.'),
      h('div.actions', null, button('Revoke', revoke, { class: 'danger' })),
    );
  }
}
