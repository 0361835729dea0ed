// The page as a whole: who is signed in, which view the address asks for, and the bar above it.

import {
  forgetTab,
  forgetToken,
  forgetUser,
  saveAccount,
  savedAccount,
  watchAccounts,
} from '../net/accounts.js';
import { currentPlace, linkTo, takeTokenFromAddress } from '../net/address.js';
import { forgetCache } from '../net/cache.js';
import { Connection } from '../net/connection.js';
import { keepPageOffline } from '../net/offline.js';
import { Outbox } from '../net/outbox.js';
import { forgetCopied } from './actions.js';
import { shortfallOf } from './answers.js';
import { askFirst, dropQuestion, questionView } from './confirm.js';
import { h, redraw } from './dom.js';
import { Editor } from './editor.js';
import { closeMenu, menuView } from './menu.js';
import { clearNotices, noticesView, notify } from './notices.js';
import { People } from './people.js';
import { presenceView } from './presence.js';
import { Scenes } from './scenes.js';
import { signInView } from './signin.js';
import { Status } from './status.js';
import { followTheme, switchTheme } from './theme.js';
import { counted, icon, iconButton } from './widgets.js';

/** @import {Header} from '../model/types.js' */
/** @import {Account} from '../net/accounts.js' */
/** @import {Batch} from '../net/outbox.js' */
/** @import {Child} from './dom.js' */

/** @typedef {{connection: Connection, outbox: Outbox}} Session */

/**
 * What fills the window below the bar.
 * @typedef {object} Page
 * @property {string} title
 * @property {() => Child} view
 * @property {() => unknown} open Called for each new connection.
 * @property {() => unknown} [openOffline] Called instead while there is none.
 * @property {() => void} [close]
 */

const CLOCK_MS = 30_000;
const PATIENCE_MS = 2000;

/** @param {string} name A scene's, which may begin with its folders. */
function placeView(name) {
  const cut = name.lastIndexOf('/');
  const folder = name.slice(0, Math.max(cut, 0));
  return [
    folder && [icon('chevron'), h('a.folder', { href: linkTo({ project: folder }) }, folder)],
    icon('chevron'),
    h('h1', { title: name }, name.slice(cut + 1)),
  ];
}

export class App {
  /** @type {Page | null} */
  page = null;
  /** @type {Session | null} */
  #session = null;
  /** @type {Status | null} */
  #status = null;
  #refusal = '';

  constructor() {
    followTheme();
    addEventListener('hashchange', () => this.#arrive());
    addEventListener('keydown', (event) => this.#editor?.pressed(event));
    addEventListener(
      'beforeunload',
      (event) => this.#session?.outbox.atRisk && event.preventDefault(),
    );
    addEventListener('pagehide', () => this.#editor?.suspend());
    // A file dropped in the wrong place would replace the page.
    for (const type of ['dragover', 'drop'])
      addEventListener(type, (event) => event.preventDefault());
    watchAccounts((token) => {
      if (token !== this.#session?.connection.token) return;
      this.#endSession('');
      forgetTab();
    });
    keepPageOffline();
    setInterval(redraw, CLOCK_MS);
    this.#arrive();
  }

  get #editor() {
    return this.page instanceof Editor ? this.page : null;
  }

  #arrive() {
    const token = takeTokenFromAddress();
    const account = token ? { token } : !this.#session && savedAccount();
    if (account) this.#signIn(account);
    else this.#route();
  }

  /** @param {Account} account */
  #signIn(account) {
    this.#endSession('');
    const connection = new Connection(account);
    const outbox = new Outbox(connection);
    let saved = false;
    connection.onState = () => {
      const { state, token, user, role } = connection;
      if (state === 'refused') {
        forgetToken(token);
        return this.#endSession(connection.refusal);
      }
      // Only once, or reconnecting could bring back a token that another tab has signed out.
      if (connection.online && !saved) saveAccount({ token, user, role });
      saved ||= connection.online;
      this.#openPage();
      return outbox.resume();
    };
    connection.onEvent = (event) => this.#editor?.receive(event);
    outbox.onChange = () => (this.#editor ? this.#editor.level.refresh() : redraw());
    outbox.onAnswer = (batch, outcome) => this.#answered(batch, outcome);
    this.#session = { connection, outbox };
    this.#status = new Status(this.#session);
    connection.connect();
    outbox.resume();
    this.#route();
    // A server that is out of reach may take long to say so.
    setTimeout(() => connection.state === 'connecting' && this.page?.openOffline?.(), PATIENCE_MS);
  }

  /** @param {string} refusal */
  #endSession(refusal) {
    this.#closePage();
    this.#refusal = refusal;
    this.#session?.connection.close();
    this.#session?.outbox.close();
    this.#session = this.#status = null;
  }

  /** @param {Session} session */
  #signOut({ connection: { token, user }, outbox }) {
    const run = () => {
      this.#endSession('');
      forgetToken(token);
      forgetTab();
      forgetUser(user);
      forgetCache(user);
      forgetCopied();
    };
    const unsent = outbox.waiting.length + outbox.refused.length;
    const fate = outbox.atRisk
      ? 'This browser has no room to keep them, so signing out loses them.'
      : `They stay in this browser, and are sent when ${user} next signs in here.`;
    if (unsent === 0) run();
    else
      askFirst(`${counted(unsent, 'edit')} not sent yet`, fate, {
        label: 'Sign out',
        run,
        class: 'danger',
      });
  }

  #closePage() {
    this.page?.close?.();
    this.page = null;
    clearNotices();
    closeMenu();
    dropQuestion();
  }

  #openPage() {
    const state = this.#session?.connection.state;
    if (state === 'online') this.page?.open();
    else if (state === 'offline') this.page?.openOffline?.();
  }

  #route() {
    this.#closePage();
    const session = this.#session;
    const { scene, project = '', page } = currentPlace();
    if (!session) return;
    if (scene) this.page = new Editor(session, scene);
    else if (page === 'people') this.page = new People(session.connection);
    else this.page = new Scenes(session.connection, project);
    this.#openPage();
  }

  /** @type {(batch: Batch, outcome: Header | Error) => void} */
  #answered(batch, outcome) {
    const editor = this.#editor?.level.uid === batch.fields.scene ? this.#editor : null;
    const refused = outcome instanceof Error;
    const text = refused ? `${batch.label}: ${outcome.message}` : shortfallOf(batch, outcome);
    const review = editor && !refused && outcome.conflicts?.length > 0;
    const action = review ? { label: 'Review', run: () => editor.showTab('conflicts') } : undefined;
    // It takes the place of the notice that said that the undo was done.
    if (text)
      notify({ text, bad: true, action, topic: batch.type === 'undo' ? 'undo' : batch.label });
  }

  view() {
    document.title = this.page ? `${this.page.title} · scenesync` : 'scenesync';
    if (!this.#session || !this.page)
      return signInView(this.#refusal, (token) => this.#signIn({ token }));
    return [
      this.#bar(this.#session),
      this.#status?.banner(this.#editor?.level.uid),
      this.page.view(),
      noticesView(),
      questionView(),
      menuView(),
    ];
  }

  /** @param {Session} session */
  #bar(session) {
    const { user, role } = session.connection;
    const editor = this.#editor;
    const logo = [h('img', { src: 'icon.svg', alt: '' }), h('span', null, 'scenesync')];
    const people = { href: linkTo({ page: 'people' }), title: 'People', 'aria-label': 'People' };
    return h(
      'header.bar',
      null,
      h(
        'nav',
        { 'aria-label': 'Place' },
        h('a.brand', { href: '#', 'aria-label': 'All scenes' }, logo),
        editor && placeView(editor.title),
      ),
      editor && presenceView(editor),
      this.#status?.view(),
      user && h('span.me', null, h('b', null, user), role !== user && ` ${role}`),
      role === 'admin' && h('a.tool', people, icon('people')),
      iconButton('theme', 'Switch between light and dark', switchTheme),
      iconButton('leave', 'Sign out', () => this.#signOut(session)),
    );
  }
}
