// The page as a whole: who is signed in, which view the address asks for, and the bar above it.

import {
  currentPlace,
  linkTo,
  savedToken,
  saveToken,
  takeTokenFromAddress,
} from '../net/address.js';
import { Connection } from '../net/connection.js';
import { Outbox } from '../net/outbox.js';
import { h, redraw } from './dom.js';
import { Editor } from './editor.js';
import { noticesView, notify } from './notices.js';
import { People } from './people.js';
import { presenceView } from './presence.js';
import { Scenes } from './scenes.js';
import { signInView } from './signin.js';
import { Status } from './status.js';
import { followTheme, switchTheme } from './theme.js';
import { icon, iconButton } from './widgets.js';

/** @import {Header} from '../model/types.js' */
/** @import {Batch} from '../net/outbox.js' */
/** @import {Child} from './dom.js' */

/** @typedef {{connection: Connection, outbox: Outbox}} Session */

/**
 * What fills the window below the bar.
 * @typedef {object} Page
 * @property {string} title
 * @property {() => Child} view
 * @property {() => unknown} open Called for each new connection.
 * @property {() => void} [close]
 */

const CLOCK_MS = 30_000;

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
    setInterval(redraw, CLOCK_MS);
    this.#arrive();
  }

  get #editor() {
    return this.page instanceof Editor ? this.page : null;
  }

  #arrive() {
    const token = takeTokenFromAddress() || (this.#session ? undefined : savedToken());
    if (token) this.#signIn(token);
    else this.#route();
  }

  /** @param {string} token */
  #signIn(token) {
    this.#session?.connection.close();
    const connection = new Connection(token);
    const outbox = new Outbox(connection);
    connection.onState = () => {
      if (connection.state === 'refused') return this.#turnAway(token, connection.refusal);
      if (connection.online) {
        saveToken(token);
        this.page?.open();
        outbox.resume();
      }
      return redraw();
    };
    connection.onEvent = (event) => this.#editor?.receive(event);
    outbox.onChange = () => (this.#editor ? this.#editor.level.refresh() : redraw());
    outbox.onAnswer = (batch, outcome) => this.#answered(batch, outcome);
    this.#session = { connection, outbox };
    this.#status = new Status(this.#session);
    this.#refusal = '';
    connection.connect();
    this.#route();
  }

  /**
   * @param {string | undefined} token
   * @param {string} refusal
   */
  #turnAway(token, refusal) {
    if (savedToken() === token) saveToken(undefined);
    this.#refusal = refusal;
    this.#session?.connection.close();
    this.#session = this.#status = null;
    this.#route();
  }

  #route() {
    this.page?.close?.();
    const session = this.#session;
    const { scene, page } = currentPlace();
    if (!session) this.page = null;
    else if (scene) this.page = new Editor(session, scene);
    else
      this.page =
        page === 'people' ? new People(session.connection) : new Scenes(session.connection);
    if (session?.connection.online) this.page?.open();
    redraw();
  }

  /**
   * @param {Batch} batch
   * @param {Header | Error} outcome
   */
  #answered(batch, outcome) {
    if (outcome instanceof Error) notify({ text: `${batch.label}: ${outcome.message}`, bad: true });
    else if (this.#editor && this.#editor.level.uid === batch.fields.scene)
      this.#editor.answered(batch, outcome);
    else if (outcome.conflicts?.length)
      notify({ text: `${batch.label}: kept as a conflict.`, bad: true });
  }

  view() {
    document.title = this.page ? `${this.page.title} · scenesync` : 'scenesync';
    if (!this.#session || !this.page)
      return signInView(this.#refusal, (token) => this.#signIn(token));
    return [
      this.#bar(this.#session.connection),
      this.#status?.banner(),
      this.page.view(),
      noticesView(),
    ];
  }

  /** @param {Connection} connection */
  #bar({ user, role }) {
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
        editor && [icon('chevron'), h('h1', null, editor.title)],
      ),
      editor && presenceView(editor),
      this.#status?.view(),
      user && h('span.me', null, h('b', null, user), role !== user && ` ${role}`),
      role === 'admin' && h('a.tool', people, icon('people')),
      iconButton('theme', 'Switch between light and dark', switchTheme),
      iconButton('leave', 'Sign out', () => this.#turnAway(savedToken(), '')),
    );
  }
}
