import assert from 'node:assert/strict';
import { test } from 'node:test';

import { aligned, distributed } from '../../../server/web/page/canvas/arrange.js';
import { dragOf, handlesFor } from '../../../server/web/page/canvas/handles.js';
import { Layout } from '../../../server/web/page/canvas/layout.js';
import * as m from '../../../server/web/page/canvas/matrix.js';
import { Orbit } from '../../../server/web/page/canvas/orbit.js';
import { keptInPlace, rotated } from '../../../server/web/page/canvas/transform.js';
import { withValue } from '../../../server/web/page/model/entity.js';

let seed = 1;
const random = (least, most) =>
  least + ((seed = (seed * 48271) % 2147483647) / 2147483647) * (most - least);
const three = (least, most) => [0, 1, 2].map(() => random(least, most));

const SPELLINGS = {
  radians: [{}, (angles) => angles],
  degrees: [{ degrees: true }, (angles) => m.times(angles, 180 / Math.PI)],
  quaternion: [{}, m.quaternionOf],
  'w first': [
    { wFirst: true },
    (angles) => [m.quaternionOf(angles)[3], ...m.quaternionOf(angles).slice(0, 3)],
  ],
};

function entity(id, parent, position, rotation, scale) {
  const [Position, Rotation, Scale] = [position, rotation, scale].map((numbers) =>
    numbers.map(String),
  );
  return { id, name: id, parent, data: { Transform: { Position, Rotation, Scale } } };
}

function layoutOf(conventions, ...entities) {
  const scene = { entities: new Map(entities.map((item) => [item.id, item])), schema: {} };
  return new Layout(scene, 'front', { scene, conventions, figures: new Map() });
}

const changed = (original, targets) =>
  targets.reduce((item, { path, to }) => withValue(item, path, to), original);

function assertNear(actual, expected) {
  assert.ok(
    actual.every((n, i) => Math.abs(n - expected[i]) < 1e-4),
    `${actual} is not ${expected}`,
  );
}

for (const [spelling, [conventions, spell]] of Object.entries(SPELLINGS)) {
  const parentOf = (id) => {
    const size = random(0.5, 2);
    return entity(id, null, three(-5, 5), spell(three(-3, 3)), [
      random(0, 1) < 0.3 ? -size : size,
      size,
      size,
    ]);
  };

  test(`a new parent leaves an entity where it is: ${spelling}`, () => {
    for (let round = 0; round < 100; round++) {
      const parents = [parentOf('a'), parentOf('b')];
      const child = entity('c', 'a', three(-5, 5), spell(three(-3, 3)), three(0.5, 2));
      const { figures } = layoutOf(conventions, ...parents, child);
      const moved = changed(
        { ...child, parent: 'b' },
        keptInPlace(figures.get('c'), figures.get('b').matrix),
      );
      assertNear(
        layoutOf(conventions, ...parents, moved).figures.get('c').matrix,
        figures.get('c').matrix,
      );
    }
  });

  test(`a rotation is about the world's axis, under any parent: ${spelling}`, () => {
    for (let round = 0; round < 100; round++) {
      const parent = parentOf('a');
      const child = entity('c', 'a', three(-5, 5), spell(three(-3, 3)), three(0.5, 2));
      const figure = layoutOf(conventions, parent, child).figures.get('c');
      const [axis, angle] = [m.column(m.IDENTITY, round % 3), random(-3, 3)];
      const turned = changed(child, rotated(figure, [0, 0, 0], axis, angle));
      const expected = m.multiply(
        m.compose([0, 0, 0], m.turnAbout(axis, angle), [1, 1, 1]),
        figure.matrix,
      );
      assertNear(layoutOf(conventions, parent, turned).figures.get('c').matrix, expected);
    }
  });
}

test('turning a sprite changes only its z, and keeps the spelling of the rest', () => {
  const sprite = entity('s', null, ['1.50', 0, 0], ['-0', '0.0', 3], [1, 1, 1]);
  const figure = layoutOf({}, sprite).figures.get('s');
  const { Position, Rotation } = changed(sprite, rotated(figure, [1.5, 0, 0], [0, 0, 1], 1)).data
    .Transform;
  assert.deepEqual(
    [Position, Rotation],
    [
      ['1.50', '0', '0'],
      ['-0', '0.0', '4'],
    ],
  );
});

test('angles are found when an entity points straight up or down', () => {
  for (const y of [Math.PI / 2, -Math.PI / 2])
    assertNear(m.eulerOf(m.quaternionOf([0.7, y, 0.2]), [0.7, y, 0.2]), [0.7, y, 0.2]);
});

test('in perspective, each arrow follows the pointer along its own axis', () => {
  const orbit = Object.assign(new Orbit(), { width: 800, height: 600 });
  const figure = layoutOf({}, entity('s', null, [1, 2, 3], [0, 0, 0], [1, 1, 1])).figures.get('s');
  const arrows = handlesFor(orbit, 'move', [figure]).filter(({ axis }) => axis);
  assert.equal(arrows.length, 3);
  for (const arrow of arrows) {
    const [start, end] = [1, 3].map((along) =>
      orbit.project(m.plus(arrow.pivot, arrow.axis, along)),
    );
    const [{ to }] = dragOf(orbit, arrow, start, [figure], arrow.pivot)(end, false).targets;
    assertNear(to.map(Number), m.plus([1, 2, 3], arrow.axis, 2));
  }
});

test('aligning goes by edges, and distributing leaves equal gaps', () => {
  const boxes = [
    [9, 10],
    [0, 2],
    [3, 6],
  ].map(([left, right]) => ({ left, right, top: 0, bottom: 0 }));
  assert.deepEqual(
    aligned(boxes, 0, 1).map(([x]) => x),
    [0, 8, 4],
  );
  assert.deepEqual(
    distributed(boxes, 0).map(([x]) => x),
    [0, 0, 1],
  );
});
