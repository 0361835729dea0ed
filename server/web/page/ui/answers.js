// Tells the designer when the server has made less of an edit than they saw.

import { counted } from './widgets.js';

/** @import {Conflict, Header} from '../model/types.js' */
/** @import {Batch} from '../net/outbox.js' */

/** @param {Conflict & {refusal?: string}} conflict */
const why = ({ name, entity, reason, refusal }) => `${name || entity}: ${refusal ?? reason}.`;

/**
 * Nothing, if all went as it was shown.
 * @type {(batch: Batch, result: Header) => string | undefined}
 */
export function shortfallOf(
  { label, type },
  { conflicts = [], left = [], changes, more, resolved, reopened },
) {
  if (conflicts.length > 0 && changes > 0) {
    const waiting = `${more ? 'over ' : ''}${counted(conflicts.length, 'conflict')}`;
    return `${label} was done in part: ${counted(changes, 'change')} made, and ${waiting} waiting. ${why(conflicts[0])}`;
  }
  if (conflicts.length > 0)
    return `${label} changed nothing, and is kept as a conflict. ${why(conflicts[0])}`;
  if (left.length > 0)
    return `${label} left ${counted(left.length, 'change')} alone. ${why(left[0])}`;
  const idle = type === 'undo' && !changes && !resolved?.length && !reopened?.length;
  return idle ? `${label} had nothing to take back.` : undefined;
}
