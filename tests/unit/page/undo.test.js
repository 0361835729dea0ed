import assert from 'node:assert/strict';
import { test } from 'node:test';

import { effectsBetween, inverse, withEffects } from '../../../server/web/page/model/effects.js';
import { settingsEntity } from '../../../server/web/page/model/entity.js';
import { fetchRuns } from '../../../server/web/page/model/log.js';
import { Previews } from '../../../server/web/page/model/previews.js';
import { UndoStack } from '../../../server/web/page/model/undo.js';

const door = (data, parent = null) => ({ id: '1', name: 'Door', parent, data, keyed: undefined });
const sceneOf = (...entities) => ({
  entities: new Map(entities.map((entity) => [entity.id, entity])),
  settings: settingsEntity(null),
  schema: {},
});
const set = (from, to) => ({ kind: 'field', id: '1', path: ['Body', 'Mass'], from, to });

test('the effects between two versions lead from each to the other', () => {
  const before = door({ Body: { Mass: '1', Drag: '2' }, Lamp: { On: 'true' } });
  const after = door({ Body: { Mass: '5', Drag: '2' }, Bell: { Note: 'C' } }, '9');
  for (const [a, b] of [
    [before, after],
    [undefined, after],
    [before, undefined],
  ]) {
    const effects = effectsBetween(a, b);
    const [first, second] = [a, b].map((entity) => (entity ? sceneOf(entity) : sceneOf()));
    assert.deepEqual(withEffects(first, effects).entities, second.entities);
    assert.deepEqual(withEffects(second, inverse(effects)).entities, first.entities);
  }
});

test('an undo does not show over what a colleague has changed since', () => {
  const scene = sceneOf(door({ Body: { Mass: '7' } }));
  assert.deepEqual(withEffects(scene, inverse([set('1', '5')])), scene);
});

test('undo takes back the batches of one step, and redo takes back the undo', () => {
  const sent = [];
  const stack = new UndoStack(
    (label, batches, effects) => `u:${sent.push({ label, batches, effects })}`,
  );
  const parts = [
    { batch: 'a:1', effects: [set('1', '2')] },
    { batch: 'a:2', effects: [set('2', '3')] },
  ];
  stack.push({ label: 'Drag', parts });
  stack.learn('a:2', []);
  assert.deepEqual([stack.undo(), stack.undo(), stack.redo()], ['Drag', undefined, 'Drag']);
  assert.deepEqual(sent, [
    { label: 'Undo “Drag”', batches: ['a:1', 'a:2'], effects: [set('2', '1')] },
    { label: 'Redo “Drag”', batches: ['u:1'], effects: [set('1', '2')] },
  ]);
  stack.undo();
  stack.push({ label: 'Other', parts: [] });
  assert.equal(stack.redo(), undefined);
});

test('a slow server gets the latest step, and the withdrawal only after the commit', async () => {
  const [sent, answers] = [[], []];
  const previews = new Previews(
    (body) => new Promise((answer) => sent.push(body) && answers.push(answer)),
  );
  for (let step = 1; step <= 9; step++) previews.share(() => `step ${step}`);
  previews.settle();
  previews.end();
  answers.forEach((answer) => answer());
  await new Promise(setImmediate);
  assert.deepEqual(sent.slice(3), ['step 4', 'step 9']);
  previews.settle();
  assert.equal(sent.at(-1), '');
});

test('our own value of a field wins over the preview of a colleague', () => {
  const previews = new Previews(async () => {});
  const changes = ['Mass', 'Drag'].map((key) => ({ entity: '1', path: ['Body', key], to: '8' }));
  previews.receive(4, JSON.stringify({ changes }));
  assert.deepEqual(
    previews.beside([set('1', '2')]).map(({ path }) => path[1]),
    ['Drag'],
  );
  previews.receive(4, '');
  assert.deepEqual(previews.beside([]), []);
});

test('a drag is one run, however many pages of the log it fills', async () => {
  const log = Array.from({ length: 500 }, (_, i) => ({
    revision: 500 - i,
    changes: 1,
    gesture: i < 450 ? 'drag' : undefined,
  }));
  const ask = async (_, { before = 501, limit }) => ({
    header: { log: log.slice(501 - before, 501 - before + limit), more: before - limit > 1 },
  });
  const { runs, more } = await fetchRuns(ask, 1);
  assert.deepEqual([runs.length, runs[0].first, runs[0].changes, more], [1, 51, 450, true]);
});
