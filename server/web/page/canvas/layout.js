// Where every entity of a scene lies, through its parents' transforms. A layout reuses the figures
// of the one before it, so an edit costs little more than the entities that it moved.

import { boxAround, flatten, opacityAt, overlap } from './figure.js';
import { conventionsOf, isPivot, lookOf } from './looks.js';
import { IDENTITY, multiply } from './matrix.js';

/** @import {Entity, Scene} from '../model/types.js' */
/** @import {Box, Figure, Plane, Point} from './figure.js' */
/** @import {Conventions} from './looks.js' */

const SOLID_OPACITY = 0.6;
const NEARBY_UNITS = 20;

/** @type {(scene: Scene) => Conventions} */
const conventionsIn = ({ schema, entities }) =>
  schema.Schema === 'hazel' ? { wFirst: false, degrees: false } : conventionsOf(entities.values());

/**
 * True only of versions that grew from one snapshot, since each snapshot brings its own object.
 * @type {(a: Scene, b: Scene) => boolean}
 */
const sameSchema = (a, b) => a.schema === b.schema;

/**
 * The least and the greatest of some numbers, leaving out a few at each end.
 * @param {number[]} numbers
 */
export function middleOf(numbers) {
  const sorted = Float64Array.from(numbers).sort();
  const left = sorted.length > 4 ? Math.ceil(sorted.length / 50) : 0;
  return [sorted[left], sorted[sorted.length - 1 - left]];
}

/** @param {Figure[]} figures */
function packedExtents(figures) {
  const sides = new Float64Array(4 * figures.length);
  figures.forEach(({ extent }, i) =>
    sides.set([extent.left, extent.top, extent.right, extent.bottom], 4 * i),
  );
  return sides;
}

export class Layout {
  /** @type {Map<string, Figure>} */
  figures = new Map();
  /** @type {Float64Array | null} Those of `ordered`, side by side: every frame reads them all. */
  #extents = null;

  /**
   * @param {Scene} scene
   * @param {Plane} plane
   * @param {Layout | null} [previous]
   */
  constructor(scene, plane, previous) {
    /** @type {Scene} */
    this.scene = scene;
    this.plane = plane;
    const related = previous && sameSchema(previous.scene, scene) ? previous : null;
    /** @type {Conventions} */
    this.conventions = related?.conventions ?? conventionsIn(scene);
    for (const entity of scene.entities.values()) this.#placeWithAncestors(entity, related);
    /** Those that are drawn, farthest first. */
    this.ordered = [...this.figures.values()]
      .filter(({ entity, look }) => look.kind !== 'empty' || !isPivot(entity))
      .sort((a, b) => a.look.layer - b.look.layer || a.depth - b.depth);
  }

  /**
   * The layout of a scene from where it is best seen: from above when it is meshes on the ground.
   * @param {Scene} scene
   */
  static natural(scene) {
    const front = new Layout(scene, 'front');
    const meshes = front.ordered.filter(({ look }) => look.kind === 'mesh').length;
    const flat = front.ordered.filter(({ fills }) => fills.length > 0).length;
    const [low, high] = middleOf(front.ordered.map(({ frame }) => frame[5]));
    const [far, near] = middleOf(front.ordered.map(({ depth }) => depth));
    const landscape = 3 * meshes > flat && near - far >= high - low;
    return landscape ? new Layout(scene, 'top', front) : front;
  }

  /**
   * A chain of parents may be very long, or a cycle, so this does not recurse.
   * @param {Entity} entity
   * @param {Layout | null} previous
   */
  #placeWithAncestors(entity, previous) {
    if (entity.parent === null || this.figures.has(entity.parent)) {
      if (!this.figures.has(entity.id)) this.figures.set(entity.id, this.place(entity, previous));
      return;
    }
    const chain = new Set([entity]);
    for (const { parent } of chain) {
      const above = parent !== null && !this.figures.has(parent) && this.scene.entities.get(parent);
      if (above) chain.add(above);
    }
    for (const link of [...chain].reverse()) {
      if (!this.figures.has(link.id)) this.figures.set(link.id, this.place(link, previous));
    }
  }

  /**
   * The figure of an entity, or of another version of one, under its parent in this layout.
   * @param {Entity} entity
   * @param {Layout | null} [previous]
   * @returns {Figure}
   */
  place(entity, previous) {
    const old = previous?.figures.get(entity.id);
    const look = old?.entity === entity ? old.look : lookOf(entity, this.conventions);
    const parent =
      entity.parent === null || look.absolute ? undefined : this.figures.get(entity.parent);
    const outer = parent?.matrix ?? IDENTITY;
    if (old?.look === look && old.outer === outer && previous?.plane === this.plane) return old;
    return flatten(entity, look, outer, multiply(outer, look.matrix), this.plane);
  }

  /**
   * What a click here means: a marker, else the nearest solid thing, else a faint one.
   * @param {Point} point
   * @param {number} reach How far from a marker counts as on it.
   * @param {Figure[]} among Farthest first.
   */
  pick(point, reach, among = this.ordered) {
    const [x, y] = point;
    const near = { left: x - reach, top: y - reach, right: x + reach, bottom: y + reach };
    const candidates = among.filter(({ body }) => overlap(body, near)).reverse();
    /** @param {Figure} figure */
    const distance = ({ frame }) => Math.hypot(frame[4] - x, frame[5] - y);
    /** @param {Figure} figure */
    const tiny = ({ body }) => body.right - body.left < reach && body.bottom - body.top < reach;
    return (
      candidates.filter(tiny).sort((a, b) => distance(a) - distance(b))[0] ??
      candidates.find((figure) => opacityAt(figure, point) >= SOLID_OPACITY) ??
      candidates.find((figure) => opacityAt(figure, point) > 0)
    );
  }

  /**
   * The figures that paint anything in this box, farthest first.
   * @param {Box} box
   */
  touching({ left, top, right, bottom }) {
    const { ordered } = this;
    const sides = (this.#extents ??= packedExtents(ordered));
    const found = [];
    for (let i = 0, at = 0; i < ordered.length; i++, at += 4) {
      if (
        sides[at] <= right &&
        sides[at + 1] <= bottom &&
        sides[at + 2] >= left &&
        sides[at + 3] >= top
      )
        found.push(ordered[i]);
    }
    return found;
  }

  /**
   * The figures that only one of two layouts has.
   * @param {Layout} other
   */
  differenceFrom(other) {
    /** @type {(a: Layout, b: Layout) => Figure[]} */
    const only = (a, b) => a.ordered.filter((figure) => b.figures.get(figure.entity.id) !== figure);
    return [...only(this, other), ...only(other, this)];
  }

  /** What "fit" shows: everything, unless a few strays would shrink the rest to a speck. */
  bounds() {
    const [left, right] = middleOf(this.ordered.map(({ frame }) => frame[4]));
    const [top, bottom] = middleOf(this.ordered.map(({ frame }) => frame[5]));
    const reach = Math.max(right - left, bottom - top, NEARBY_UNITS);
    const nearby = {
      left: left - reach,
      top: top - reach,
      right: right + reach,
      bottom: bottom + reach,
    };
    return boundsOf(this.ordered.filter(({ body }) => overlap(body, nearby)));
  }
}

/** @param {Figure[]} figures */
export const boundsOf = (figures) =>
  boxAround(
    figures.flatMap(({ body }) => [
      [body.left, body.top],
      [body.right, body.bottom],
    ]),
  );
