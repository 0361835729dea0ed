// The revision at which a user last had each scene open in this browser, to tell them what is new.

import { load, store } from './storage.js';

/** @import {SceneSummary} from '../model/types.js' */

/** @typedef {{listed?: boolean, revisions: Record<string, number>}} Seen */

/** @type {(user: string) => Seen} */
const seenBy = (user) => load('localStorage', `seen ${user}`) ?? { revisions: {} };

/** @type {(user: string, scene: string, revision: number) => void} */
export function markSeen(user, scene, revision) {
  const seen = seenBy(user);
  seen.revisions[scene] = revision;
  store('localStorage', `seen ${user}`, seen);
}

/**
 * Nothing is new in the first list that a user sees.
 * @type {(user: string, scenes: SceneSummary[]) => Map<string, 'new' | 'changed'>}
 */
export function unseenIn(user, scenes) {
  const seen = seenBy(user);
  if (!seen.listed) {
    const revisions = Object.fromEntries(scenes.map(({ scene, revision }) => [scene, revision]));
    store('localStorage', `seen ${user}`, { listed: true, revisions });
    return new Map();
  }
  /** @param {SceneSummary} summary */
  const last = ({ scene, fork }) => seen.revisions[scene] ?? fork ?? 0;
  const behind = scenes.filter((summary) => last(summary) < summary.revision);
  return new Map(behind.map((summary) => [summary.scene, last(summary) ? 'changed' : 'new']));
}
