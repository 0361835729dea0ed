import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Layout } from '../../../server/web/page/canvas/layout.js';
import { localStep, minus } from '../../../server/web/page/canvas/matrix.js';
import { cornersOf } from '../../../server/web/page/canvas/orbit.js';

const QUARTER = Math.PI / 2;
const HALF_ROOT = Math.SQRT1_2;
const SPRITE = { Color: [1, 0, 0, 1] };

/** Entities with the ids 1, 2 and so on, each the child of the one before unless it says otherwise. */
function scene(...list) {
  const asText = (_, value) => (typeof value === 'number' ? String(value) : value);
  const entities = list.map(({ parent, ...data }, i) => ({
    id: String(i + 1),
    name: '',
    parent: parent === undefined ? String(i) : parent,
    data: JSON.parse(JSON.stringify(data, asText)),
  }));
  return { entities: new Map(entities.map((entity) => [entity.id, entity])), schema: {} };
}

const rounded = (numbers) => numbers.map((n) => Math.round(n * 1e4) / 1e4 + 0);
const origin = (layout, id) => rounded(layout.figures.get(id).frame.slice(4));
const child = { Transform: { Position: [1, 0, 0] } };

for (const [spelling, parent] of Object.entries({
  radians: {
    TransformComponent: { Translation: [5, 0, 0], Rotation: [0, 0, QUARTER], Scale: [2, 2, 2] },
  },
  degrees: {
    'struct Moon::TransformComponent': {
      Position: [5, 0, 0],
      Rotation: [0, 0, 90],
      Scale: [2, 2, 2],
    },
  },
  quaternion: {
    TransformComponentH2M: {
      Position: [5, 0, 0],
      Rotation: [0, 0, HALF_ROOT, HALF_ROOT],
      Scale: [2, 2, 2],
    },
  },
  'quaternion with w first': {
    Transform: { Position: [5, 0, 0], Rotation: [HALF_ROOT, 0, 0, HALF_ROOT], Scale: [2, 2, 2] },
  },
  'nested entity': {
    Entity: { TransformComponent: { Transform: [5, 0], Rotation: QUARTER, Scale: [2, 2] } },
  },
  'list of components': {
    Components: [
      { Transform: { Position: [5, 0, 0], Rotation: [0, 0, QUARTER], Scale: [2, 2, 2] } },
    ],
  },
})) {
  test(`a child is placed through its parent: ${spelling}`, () => {
    const identity = spelling.endsWith('first') ? [1, 0, 0, 0] : [0, 0, 0, 1];
    const layout = new Layout(scene(parent, child, { Transform: { Rotation: identity } }), 'front');
    assert.deepEqual(origin(layout, '2'), [5, -2]);
    assert.deepEqual(rounded(localStep(layout.figures.get('2').outer, [0, 2, 0])), [1, 0, 0]);
  });
}

test('a transform in world space ignores its parent', () => {
  const layout = new Layout(scene(child, { Transform: { WorldLocation: [3, 0, 0] } }), 'front');
  assert.deepEqual(origin(layout, '2'), [3, 0]);
});

test('each plane shows its two axes, and meshes are first seen from above', () => {
  const level = scene({ Transform: { Position: [1, 2, 3] }, StaticMeshComponent: {} });
  assert.deepEqual(origin(new Layout(level, 'front'), '1'), [1, -2]);
  assert.deepEqual(origin(new Layout(level, 'side'), '1'), [-3, -2]);
  assert.deepEqual(origin(Layout.natural(level), '1'), [1, 3]);
});

test('a very long chain of parents and a cycle are both placed', () => {
  const chain = scene({ ...child, parent: '20000' }, ...Array(19_999).fill(child));
  const layout = new Layout(chain, 'front');
  assert.equal(layout.figures.size, 20_000);
  assert.deepEqual(origin(layout, '1'), [20_000, 0]);
});

test('an edit places again only what it moved', () => {
  const before = scene(child, child, { ...child, parent: null });
  const first = new Layout(before, 'front');
  const moved = scene({ Transform: { Position: [7, 0, 0] } }).entities.get('1');
  const second = new Layout(
    { ...before, entities: new Map(before.entities).set('1', moved) },
    'front',
    first,
  );
  assert.deepEqual(origin(second, '2'), [8, 0]);
  assert.equal(second.figures.get('3'), first.figures.get('3'));
});

test('a click takes the nearest solid thing, and looks through a glow', () => {
  const at = (z, components) => ({
    parent: null,
    Transform: { Position: [0, 0, z] },
    ...components,
  });
  const glow = { CircleRendererComponent: { Color: [1, 1, 1, 0.3] } };
  const layout = new Layout(
    scene(at(1, { Sprite: SPRITE }), at(0, { Sprite: SPRITE }), at(2, glow)),
    'front',
  );
  assert.equal(layout.pick([0.1, 0.1], 0.01).entity.id, '1');
  assert.equal(layout.pick([0.6, 0], 0.01), undefined);
});

test("a collider's size is scaled and its offset is not", () => {
  const collider = {
    Transform: { Position: [0, 0, 0], Scale: [4, 2, 1] },
    BoxCollider2DComponent: { Offset: [1, 0], Size: [0.5, 0.5] },
  };
  const { extent } = new Layout(scene(collider), 'front').figures.get('1');
  assert.deepEqual(extent, { left: -1, top: -1, right: 3, bottom: 1 });
});

test('fitting leaves out a stray, but not a wide floor', () => {
  const at = (x, width) => ({
    parent: null,
    Transform: { Position: [x, 0, 0], Scale: [width, 1, 1] },
    Sprite: SPRITE,
  });
  const level = scene(at(0, 200), at(1, 1), at(2, 1), at(3, 1), at(9000, 1));
  const { left, right } = new Layout(level, 'front').bounds();
  assert.deepEqual([left, right], [-100, 100]);
});

test('an importer’s pivots place a mesh and are not drawn, and its box can be seen', () => {
  const pivot = { Transform: { Position: [3, 0, 0], Scale: [0.01, 0.01, 0.01] } };
  const level = scene(pivot, { ...child, MeshComponent: { Asset: 1 } });
  level.entities.get('1').name = 'Glass_$AssimpFbx$_Scaling';
  const layout = new Layout(level, 'front');
  assert.deepEqual(origin(layout, '2'), [3.01, 0]);
  assert.deepEqual(layout.ordered, [layout.figures.get('2')]);
  const corners = cornersOf(layout.ordered[0]);
  assert.deepEqual(rounded([Math.hypot(...minus(corners[7], corners[0]))]), [0.15]);
});
