// A scene's history as a person thinks of it, in which the steps of one drag are one entry.

import { sameValue } from './entity.js';

/** @import {Entity, Header, LogEntry, Message, Scene} from './types.js' */

/** @typedef {LogEntry & {first: number, opened: number}} Run Its counts are those of all its steps. */
/** @typedef {{kind: string, before?: Entity, after?: Entity, entity: Entity}} Difference */

const PAGE = 200;

/** @param {LogEntry[]} log Newest first. */
export function runsIn(log) {
  /** @type {Run[]} */
  const runs = [];
  for (const { opened = 0, ...entry } of log) {
    const run = runs.at(-1);
    const continues =
      entry.gesture &&
      run?.gesture === entry.gesture &&
      run.first === entry.revision + 1 &&
      !entry.checkpoints?.length;
    if (continues)
      Object.assign(run, {
        first: entry.revision,
        changes: run.changes + entry.changes,
        opened: run.opened + opened,
      });
    else runs.push({ ...entry, first: entry.revision, opened });
  }
  return runs;
}

/**
 * The latest runs. It reads on until another has begun, so that the last is whole.
 * @param {(type: string, fields: Header) => Promise<Message>} ask
 * @param {number} count
 * @param {string} [entity]
 */
export async function fetchRuns(ask, count, entity) {
  /** @type {LogEntry[]} */
  const log = [];
  /** @type {Run[]} */
  let runs = [];
  for (let more = true; more && runs.length <= count; runs = runsIn(log)) {
    const { header } = await ask('log', { entity, limit: PAGE, before: log.at(-1)?.revision });
    log.push(...header.log);
    more = header.more && header.log.length > 0;
  }
  return { runs: runs.slice(0, count), more: runs.length > count };
}

/** @type {(earlier: Scene, later: Scene) => Difference[]} */
export function compare(earlier, later) {
  const ids = new Set([...later.entities.keys(), ...earlier.entities.keys()]);
  const pairs = [...ids].map((id) => [earlier.entities.get(id), later.entities.get(id)]);
  return [...pairs, [earlier.settings, later.settings]].flatMap(([before, after]) => {
    const entity = after ?? before;
    if (!entity || sameValue(before?.data, after?.data)) return [];
    return [
      { kind: before && after ? 'changed' : after ? 'created' : 'deleted', before, after, entity },
    ];
  });
}
