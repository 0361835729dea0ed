// Which entities the tree lists, and in what order. The order of a file's entities means nothing, so
// they go by name.

import { cssColor } from '../canvas/figure.js';
import { isPivot } from '../canvas/looks.js';
import { componentsOf } from '../model/components.js';
import { ancestorsOf, childrenByParent } from '../model/entity.js';
import { icon } from './widgets.js';

/** @import {Figure} from '../canvas/figure.js' */
/** @import {Entity} from '../model/types.js' */

/** @typedef {{id: string, depth: number, branch: boolean}} Row */

export const byName = new Intl.Collator('en', { numeric: true }).compare;

/** @type {(entities: Entity[]) => string[]} */
const sorted = (entities) => entities.sort((a, b) => byName(a.name, b.name)).map(({ id }) => id);

/** @type {(a: Map<string, Entity>, b: Map<string, Entity>) => boolean} */
export function sameOutline(a, b) {
  if (a === b) return true;
  for (const { id, name, parent } of a.values()) {
    const other = b.get(id);
    if (other?.name !== name || other.parent !== parent) return false;
  }
  return a.size === b.size;
}

/**
 * Those with each word in their name, or else in the name of a component. A whole name comes first,
 * and an importer's pivots last.
 * @type {(entities: Map<string, Entity>, query: string) => Row[]}
 */
export function matchingRows(entities, query) {
  const wanted = query.trim().toLowerCase();
  const words = wanted.split(/\s+/);
  /** @param {(entity: Entity) => string} textOf */
  const matching = (textOf) =>
    [...entities.values()].filter((entity) =>
      words.every((word) => word === entity.id || textOf(entity).toLowerCase().includes(word)),
    );
  const named = matching(({ name }) => name);
  const found =
    named.length > 0
      ? named
      : matching((entity) => `${entity.name} ${componentsOf(entity).map(({ kind }) => kind)}`);
  const ids = new Set([
    ...sorted(found.filter(({ name }) => name.toLowerCase() === wanted)),
    ...sorted(found.filter((entity) => !isPivot(entity))),
    ...sorted(found.filter(isPivot)),
  ]);
  return [...ids].map((id) => ({ id, depth: 0, branch: false }));
}

/** @type {(entities: Map<string, Entity>, id: string) => Entity | undefined} Its parent, past any pivots. */
export const holderOf = (entities, id) =>
  ancestorsOf(entities, id)
    .flatMap((above) => entities.get(above) ?? [])
    .find((entity) => !isPivot(entity));

/** @type {(entities: Map<string, Entity>, expanded: Set<string>) => Row[]} */
export function outlineRows(entities, expanded) {
  const children = childrenByParent(entities);
  const roots = children.get(null) ?? [];
  const rooted = new Set(roots);
  for (const id of rooted) children.get(id)?.forEach((child) => rooted.add(child));
  const inCycles = [...entities.keys()].filter((id) => !rooted.has(id));

  /** @type {(ids: string[], depth: number) => Row[]} */
  const stacked = (ids, depth) =>
    sorted(ids.flatMap((id) => entities.get(id) ?? []))
      .reverse()
      .map((id) => ({ id, depth, branch: children.has(id) && rooted.has(id) }));
  const rows = [];
  const stack = stacked([...roots, ...inCycles], 0);
  for (let row = stack.pop(); row; row = stack.pop()) {
    rows.push(row);
    const below = row.branch && expanded.has(row.id) ? children.get(row.id) : undefined;
    for (const child of stacked(below ?? [], row.depth + 1)) stack.push(child);
  }
  return rows;
}

/**
 * An entity's icon, in its own colour if it has one.
 * @param {Figure} figure
 */
export function entityIcon({ look }) {
  const shape = look.shapes.find(({ form }) => form === 'quad' || form === 'disc');
  const fill = shape && 'color' in shape ? cssColor(shape.color.slice(0, 3)) : undefined;
  return icon(look.kind, { class: fill && 'filled', style: { fill } });
}
