// Drags as they happen: ours on its way to colleagues, and theirs as effects to show.

/** @import {Effect, FieldEffect} from './effects.js' */
/** @import {Path, Value} from './types.js' */

const MAX_UNANSWERED = 4;
const MAX_LENGTH = 60_000;

/** @param {FieldEffect} effect */
const keyOf = ({ id, path }) => JSON.stringify([id, path]);

export class Previews {
  #send;
  /** @type {Map<unknown, FieldEffect[]>} By the connection that is dragging. */
  #theirs = new Map();
  /** @type {'none' | 'shared' | 'ended'} */
  #ours = 'none';
  /** @type {(() => string) | null} Writes the latest step, if that has not been sent. */
  #unsent = null;
  #unanswered = 0;

  /** @param {(body: string) => Promise<unknown>} send */
  constructor(send) {
    this.#send = send;
  }

  /** @param {() => string} write Gives a diff of all of the drag's values. */
  share(write) {
    this.#ours = 'shared';
    this.#unsent = write;
    this.#flush();
  }

  end() {
    if (this.#ours === 'shared') this.#ours = 'ended';
  }

  /**
   * To be called when every commit has been answered. Only then is an ended drag withdrawn, so that
   * colleagues get its revision first and nothing jumps back.
   */
  settle() {
    if (this.#ours !== 'ended') return;
    this.#ours = 'none';
    this.#unsent = () => '';
    this.#flush();
  }

  /** @type {(connection: unknown, body: string) => string[]} Returns the entities in it. */
  receive(connection, body) {
    /** @type {{entity: string, path: Path, to: Value}[]} */
    const changes = body ? JSON.parse(body).changes : [];
    /** @type {FieldEffect[]} */
    const effects = changes.map(({ entity: id, path, to }) => ({
      kind: 'field',
      id,
      path,
      to,
      blind: true,
    }));
    if (body) this.#theirs.set(connection, effects);
    else this.#theirs.delete(connection);
    return effects.map(({ id }) => id);
  }

  clear() {
    this.#theirs.clear();
  }

  /** @type {(own: Effect[]) => Effect[]} Theirs, but for the fields that we are changing. */
  beside(own) {
    if (this.#theirs.size === 0) return [];
    const taken = new Set(own.filter((effect) => effect.kind === 'field').map(keyOf));
    return [...this.#theirs.values()].flat().filter((effect) => !taken.has(keyOf(effect)));
  }

  // A step that cannot go at once gives way to the next. One that is too long for a preview, or is
  // refused, is simply not seen until it is committed.
  async #flush() {
    if (!this.#unsent || this.#unanswered === MAX_UNANSWERED) return;
    const body = this.#unsent();
    this.#unsent = null;
    if (body.length > MAX_LENGTH) return;
    this.#unanswered++;
    await this.#send(body).catch(() => {});
    this.#unanswered--;
    this.#flush();
  }
}
