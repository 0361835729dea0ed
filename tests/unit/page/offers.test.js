import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Catalog } from '../../../server/web/page/model/catalog.js';
import { addition, componentOffers } from '../../../server/web/page/model/offers.js';

const guid = (digit) => digit.repeat(64);
const NO_SCHEMA = { fields: [], settings: [] };

function knowing(...entities) {
  const catalog = new Catalog();
  catalog.learn({ entities: new Map(entities.map((entity) => [entity.id, entity])) });
  return { defaults: NO_SCHEMA, catalog };
}

test('a component that goes by an id gets a fresh one, and names no other', () => {
  const lamp = { ComponentName: 'Lamp', guid: guid('a'), Power: '2', Switch: { guid: guid('b') } };
  const lever = { ComponentName: 'Lever', guid: guid('b') };
  const keyed = [{ path: ['Components'], keys: [guid('a'), guid('b')] }];
  const knowledge = knowing({ id: guid('1'), data: { Components: [lamp, lever] }, keyed });
  const bare = { id: guid('2'), data: { Components: [] } };

  const offers = componentOffers(knowledge, bare, []);
  const [{ kind, path, to }] = addition(bare, offers);
  assert.deepEqual([kind, path, to.length], ['Set', ['Components'], 2]);
  assert.match(to[0].guid, /^(?!a{64})[\da-f]{64}$/);
  assert.deepEqual(to[0], { ...lamp, guid: offers[0].path[1], Switch: { guid: '' } });
});

test('a component that is a map of one key is written as one', () => {
  const keyed = [{ path: ['Components'], keys: ['Lamp'], wrapped: true }];
  const knowledge = knowing({ id: '1', data: { Components: [{ Lamp: { Power: '2' } }] }, keyed });
  const bare = { id: '2', data: {} };
  const [{ path, to }] = addition(bare, componentOffers(knowledge, bare, []));
  assert.deepEqual([path, to], [['Components'], [{ Lamp: { Power: '2' } }]]);
});

test("a schema's components are offered in place of those that were seen", () => {
  const { catalog } = knowing({ id: '1', data: { Stray: { A: '1' } } });
  const fields = ['Lamp', 'Tag'].map((name) => ({ path: [name], value: {} }));
  const offers = componentOffers(
    { defaults: { fields }, catalog },
    { id: '2', data: { Tag: {} } },
    [],
  );
  assert.deepEqual(
    offers.map(({ name }) => name),
    ['Lamp'],
  );
});

test("a script's fields are never those of another class", () => {
  const scripted = (id, ClassName, ...names) => ({
    id,
    data: { Script: { ClassName, Fields: names.map((Name) => ({ Name, Data: '1' })) } },
  });
  const { catalog } = knowing(
    scripted('1', 'Door', 'Speed'),
    scripted('2', 'Door', 'Key'),
    scripted('3', 'Door', 'Lock'),
    scripted('4', 'Gun', 'Ammo'),
    scripted('5', 'Gun', 'Ammo'),
  );
  assert.deepEqual(catalog.components()[0].value, {
    ClassName: 'Door',
    Fields: [{ Name: 'Speed', Data: '1' }],
  });
  assert.deepEqual(
    catalog.script('Door').items.map(({ Name }) => Name),
    ['Speed', 'Key', 'Lock'],
  );
});
