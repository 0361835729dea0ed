// Chooses the entities whose names there is room for, and where each is written.

import { ancestorsOf } from '../model/entity.js';
import { boxAround, encloses, middle, originOf, overlap } from './figure.js';

/** @import {Box, Figure} from './figure.js' */
/** @import {Layout} from './layout.js' */
/** @import {Lens} from './viewport.js' */

export const NAME_HEIGHT = 14;
const MAX_NAMES = 60;
const MAX_LENGTH = 32;
const CHARACTER_WIDTH = 6.2;
const MARGIN = 10;
// Whether something else lies over a figure is asked of only so many.
const MAX_PICKS = 150;

/**
 * Engines number their names at the end, so a long one loses its middle.
 * @type {(name: string, length?: number) => string}
 */
export const shortName = (name, length = MAX_LENGTH) =>
  name.length > length ? `${name.slice(0, length / 3)}…${name.slice((-2 * length) / 3)}` : name;

/**
 * Inside a shape, or beside a marker. Null where there is no room.
 * @type {(lens: Lens, figure: Figure) => Box | null}
 */
export function placeOfName(lens, figure) {
  const width = shortName(figure.entity.name).length * CHARACTER_WIDTH;
  const outline = lens.outline(figure);
  const body = boxAround(outline);
  const beside =
    outline.length === 0 || (figure.look.kind === 'mesh' && body.right - body.left <= 1.5 * width);
  const at = beside ? lens.project(originOf(figure)) : middle(body);
  if (!at) return null;
  const [left, top] = [at[0] + (beside ? MARGIN : -width / 2), at[1] - NAME_HEIGHT / 2];
  const box = { left, top, right: left + width, bottom: top + NAME_HEIGHT };
  // A name must not hide its shape, and one in the middle of a backdrop would only be in the way.
  const [across, down] = [body.right - body.left, body.bottom - body.top];
  const fits = across > 1.5 * width && down > 1.5 * NAME_HEIGHT && across < lens.width / 2;
  return beside || fits ? box : null;
}

/**
 * Those highest in the hierarchy come first, since they name what lies below them.
 * @type {(lens: Lens, layout: Layout, shown: Figure[]) => string[]}
 */
export function namesWithRoom(lens, layout, shown) {
  const screen = { left: 0, top: 0, right: lens.width, bottom: lens.height };
  const candidates = shown.flatMap((figure) => {
    const { entity, look } = figure;
    const box = entity.name && look.kind !== 'text' && placeOfName(lens, figure);
    if (!box || !encloses(screen, box)) return [];
    return [{ figure, box, depth: ancestorsOf(layout.scene.entities, entity.id).length }];
  });
  /** @type {Box[]} */
  const taken = [];
  const ids = [];
  let picks = 0;
  for (const { figure, box } of candidates.reverse().sort((a, b) => a.depth - b.depth)) {
    if (ids.length === MAX_NAMES || picks === MAX_PICKS) break;
    if (taken.some((other) => overlap(other, box))) continue;
    const filled = figure.look.shapes.some((shape) => 'color' in shape);
    if (filled && ++picks && lens.pick(layout, middle(box), shown) !== figure) continue;
    const { left, top, right, bottom } = box;
    taken.push({
      left: left - MARGIN,
      top: top - MARGIN,
      right: right + MARGIN,
      bottom: bottom + MARGIN,
    });
    ids.push(figure.entity.id);
  }
  return ids;
}
