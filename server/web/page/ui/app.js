// The page as a whole: who is signed in, which view the address asks for, and the bar above it.

import { MAIN, Project, splitName } from '../model/project.js';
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
import { folderOf } from './folders.js';
import { closeMenu, menuView } from './menu.js';
import { clearNotices, noticesView, notify } from './notices.js';
import { People } from './people.js';
import { placeView } from './place.js';
import { presenceView } from './presence.js';
import { Review } from './review.js';
import { Scenes } from './scenes.js';
import { signInView } from './signin.js';
import { Status } from './status.js';
import { followTheme, switchTheme } from './theme.js';
import { counted, icon, iconButton } from './widgets.js';

/** @import {Header, Message} from '../model/types.js' */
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
 * @property {(event: Message) => void} [receive]
 * @property {(event: KeyboardEvent) => void} [pressed]
 */

const CLOCK_MS = 30_000;
const PATIENCE_MS = 2000;

export class App {
  /** @type {Page | null} */
  page = null;
  /** @type {Session | null} */
  #session = null;
  /** @type {Status | null} */
  #status = null;
  /** @type {Project | null} That of the address, which outlasts a move between its scenes. */
  #project = null;
  #refusal = '';

  constructor() {
    followTheme();
    addEventListener('hashchange', () => this.#arrive());
    addEventListener('keydown', (event) => this.page?.pressed?.(event));
    addEventListener(
      'beforeunload',
      (event) => this.#session?.outbox.atRisk && event.preventDefault(),
    );
    addEventListener('pagehide', () => this.#editor?.suspend());
    // A file dropped in the wrong place would replace the page.
    addEventListener('dragover', (event) => event.preventDefault());
    addEventListener('drop', (event) => {
      if (!event.defaultPrevented && event.dataTransfer?.files.length) this.#refuseDrop();
      event.preventDefault();
    });
    watchAccounts((token) => {
      if (token !== this.#session?.connection.token) return;
      this.#endSession('');
      forgetTab();
    });
    keepPageOffline();
    setInterval(redraw, CLOCK_MS);
    this.#arrive();
  }

  #refuseDrop() {
    const connection = this.#session?.connection;
    if (!connection) return;
    const reason =
      (connection.role === 'viewer' && 'You may only view') ||
      (!connection.online && 'There is no connection') ||
      this.#project?.barrier ||
      'Drop files on a folder’s list of scenes';
    notify({ text: `Nothing was uploaded. ${reason}.`, bad: true });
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
      this.#project?.open();
      this.#openPage();
      return outbox.resume();
    };
    connection.onEvent = (event) => {
      this.#project?.receive(event);
      this.page?.receive?.(event);
    };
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
    this.#session = this.#status = this.#project = null;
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
    const { connection } = session;
    this.#follow(connection, splitName(scene ? folderOf(scene) : project).root);
    if (scene) this.page = new Editor(session, scene, this.#project);
    else if (page === 'people') this.page = new People(connection);
    else if (page === 'review' && this.#project && this.#project.branch !== MAIN)
      this.page = new Review(connection, this.#project, splitName(project).path);
    else this.page = new Scenes(connection, project, this.#project);
    this.#openPage();
  }

  /** @type {(connection: Connection, root: string) => void} */
  #follow(connection, root) {
    if (root === this.#project?.root) return;
    this.#project?.close();
    this.#project = root ? new Project(connection, root, redraw) : null;
    this.#project?.open();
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
        placeView(session.connection, this.#project, editor?.title),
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
