// One signed-in WebSocket that mends itself. It frames messages and pairs replies with requests.

import { encodeText } from '../model/diff.js';

/** @import {Header, Message} from '../model/types.js' */
/** @import {Account} from './accounts.js' */
/** @typedef {'connecting' | 'online' | 'offline' | 'refused'} State */

const PROTOCOL = 1;
// Without these, a scene's schema would come as version 0.1.0 knows it, and its copies be poorer.
const FEATURES = ['diffs-2', 'schemas-2'];
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;
// A page cannot see pings, so it asks a question now and then to learn that the line is dead.
const PROBE_MS = 5000;
const SILENT_PROBES = 4;
const CHUNK_BYTES = 1 << 20;
const LINE_FEED = 10;

export class RequestError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
    /** Whether sending the same request later may succeed. */
    this.passing = code === 'unreachable' || code === 'storage';
  }
}

/**
 * For the `catch` of a request that the page can do without.
 * @param {unknown} error
 */
export function ignoreRefusal(error) {
  if (!(error instanceof RequestError)) throw error;
  return null;
}

const unreachable = () => new RequestError('unreachable', 'The server cannot be reached.');

/** @type {(socket: WebSocket, header: Header, body: string | Blob) => void} */
function send(socket, header, body) {
  const line = JSON.stringify(header);
  const pieces = typeof body === 'string' ? encodeText(line + (body && `\n${body}`)) : [];
  if (pieces.length === 1 && pieces[0].length <= CHUNK_BYTES) {
    socket.send(pieces[0]);
    return;
  }
  const bytes = typeof body === 'string' ? new Blob(encodeText(body)) : body;
  const chunks = Math.ceil(bytes.size / CHUNK_BYTES);
  for (let at = 0; at < bytes.size; at += CHUNK_BYTES)
    socket.send(new Blob(['{"type":"chunk"}\n', bytes.slice(at, at + CHUNK_BYTES)]));
  socket.send(JSON.stringify({ ...header, chunks: chunks || undefined }));
}

export class Connection {
  /** @type {State} */
  state = 'connecting';
  /** Why the server turned us away, in the state `refused`. */
  refusal = '';
  /** @type {() => void} */
  onState = () => {};
  /** @type {(message: Message) => void} */
  onEvent = () => {};

  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<number, {resolve: (reply: Message) => void, reject: (error: Error) => void}>} */
  #waiting = new Map();
  #lastId = 0;
  /** @type {Uint8Array<ArrayBuffer>[]} */
  #chunks = [];
  #retryMs = FIRST_RETRY_MS;
  #timer = 0;
  #silence = 0;

  /** @param {Account} account Its user and role stand until the server has answered. */
  constructor({ token, user = '', role = 'viewer' }) {
    this.token = token;
    this.user = user;
    this.role = role;
  }

  get online() {
    return this.state === 'online';
  }

  connect() {
    this.close();
    const url = new URL('sync', location.href);
    url.protocol = url.protocol.replace('http', 'ws');
    const socket = (this.#socket = new WebSocket(url));
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => this.#greet();
    socket.onmessage = ({ data }) => this.#receive(new Uint8Array(data));
    socket.onclose = () => this.#lost();
    this.#silence = 0;
    this.#timer = setInterval(() => this.#probe(), PROBE_MS);
  }

  close() {
    clearTimeout(this.#timer);
    if (this.#socket) {
      this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close();
    }
    this.#socket = null;
    this.#chunks = [];
    for (const { reject } of this.#waiting.values()) reject(unreachable());
    this.#waiting.clear();
  }

  /**
   * @param {string} type
   * @param {Header} fields
   * @param {string | Blob} body
   * @returns {Promise<Message>}
   */
  async request(type, fields = {}, body = '') {
    const socket = this.#socket;
    if (!socket || (!this.online && type !== 'hello')) throw unreachable();
    const id = ++this.#lastId;
    send(socket, { ...fields, type, id }, body);
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  async #greet() {
    try {
      const hello = { protocol: PROTOCOL, features: FEATURES, token: this.token };
      const { header } = await this.request('hello', hello);
      this.user = header.user;
      this.role = header.role;
      this.#retryMs = FIRST_RETRY_MS;
      this.#enter('online');
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      this.#turnedAway(error);
    }
  }

  /** @param {RequestError} error */
  #turnedAway({ code, message }) {
    if (code !== 'denied' && code !== 'version') return;
    this.close();
    this.refusal = message;
    this.#enter('refused');
  }

  #lost() {
    this.close();
    this.#timer = setTimeout(() => this.connect(), this.#retryMs * (0.5 + Math.random()));
    this.#retryMs = Math.min(this.#retryMs * 2, LAST_RETRY_MS);
    this.#enter('offline');
  }

  #probe() {
    if (++this.#silence > SILENT_PROBES) this.#lost();
    else if (this.#silence === 2) this.request('scenes').catch(() => {});
  }

  /** @param {State} state */
  #enter(state) {
    if (state === this.state) return;
    this.state = state;
    this.onState();
  }

  /** @param {Uint8Array<ArrayBuffer>} bytes */
  #receive(bytes) {
    this.#silence = 0;
    const decoder = new TextDecoder();
    const end = bytes.includes(LINE_FEED) ? bytes.indexOf(LINE_FEED) : bytes.length;
    /** @type {Header} */
    const header = JSON.parse(decoder.decode(bytes.subarray(0, end)));
    const content = bytes.subarray(end + 1);
    if (header.type === 'chunk') {
      this.#chunks.push(content);
      return;
    }
    const pieces = header.chunks ? this.#chunks.splice(0) : [content];
    /** @type {Message} */
    const message = {
      header,
      pieces,
      get body() {
        return pieces.map((piece) => decoder.decode(piece, { stream: true })).join('');
      },
    };

    const error = header.type === 'error' && new RequestError(header.code, header.message);
    const waiter = this.#waiting.get(header.re);
    this.#waiting.delete(header.re);
    if (waiter && error) waiter.reject(error);
    else if (waiter) waiter.resolve(message);
    else if (error) this.#turnedAway(error);
    else this.onEvent(message);
  }
}
