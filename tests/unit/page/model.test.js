import assert from 'node:assert/strict';
import { test } from 'node:test';

import { encodeText, writeDiff } from '../../../server/web/page/model/diff.js';
import { ancestorsOf, entry, valueAt, withValue } from '../../../server/web/page/model/entity.js';
import { newId } from '../../../server/web/page/model/ids.js';
import { describe, faultIn, missingParts } from '../../../server/web/page/model/schema.js';

const entity = (data, more) => ({
  id: '18446744073709551615',
  name: 'Door',
  parent: null,
  data,
  ...more,
});
const written = (to, more) =>
  writeDiff([{ kind: 'Set', entity: entity({}, more), path: ['A'], to }]).split('To:')[1];

test('a change is written with its id, path and both values', () => {
  const change = {
    kind: 'Set',
    entity: entity({}),
    path: ['A', 'b.c'],
    from: ['0', '-1.5'],
    to: { X: '1e+20', Y: [] },
  };
  const lines = [
    'Changes:',
    '  - Set: 18446744073709551615',
    '    Path: [A, b.c]',
    '    From: [0, -1.5]',
    '    To:',
    '      X: 1e+20',
    '      Y: []',
    '',
  ];
  assert.equal(writeDiff([change]), lines.join('\n'));
});

test('text that YAML would misread is quoted', () => {
  for (const text of [
    '',
    ' a',
    'a ',
    'null',
    '~',
    'a: b',
    'a #b',
    '- a',
    '[a',
    'a,b',
    '*a',
    'a\nb',
  ]) {
    assert.equal(written(text), ` ${JSON.stringify(text)}\n`);
  }
  assert.equal(written('\u2028\u0085'), ' "\\u2028\\u0085"\n');
  assert.equal(written('Red Square 门'), ' Red Square 门\n');
  assert.equal(written(null), ' ~\n');
});

test('a repeated key is written as the file has it', () => {
  assert.equal(
    written({ A: '1', 'A#2': '2', 'B#2': '3' }),
    '\n      A: 1\n      A: 2\n      "B#2": 3\n',
  );
});

test('text that was not UTF-8 is sent as its own bytes', () => {
  const bytes = Buffer.concat(encodeText(written('Café"', { raw: { 'Café"': '436166e922' } })));
  assert.deepEqual(bytes, Buffer.from(' "Café\\""\n', 'latin1'));
  assert.deepEqual(Buffer.concat(encodeText('💡')), Buffer.from('💡'));
});

test('paths lead through keyed lists', () => {
  const keyed = [{ path: ['Components'], keys: ['Tag', 'Body'], wrapped: true }];
  const door = entity(
    { Components: [{ Tag: { Name: 'Door' } }, { Body: { Mass: '1' } }] },
    { keyed },
  );
  const gate = withValue(door, ['Components', 'Tag', 'Name'], 'Gate');
  assert.equal(gate.name, 'Gate');
  assert.equal(valueAt(door, ['Components', 'Tag', 'Name']), 'Door');
  const bare = withValue(door, ['Components', 'Tag'], undefined);
  assert.deepEqual(bare.data, { Components: [{ Body: { Mass: '1' } }] });
  assert.equal(valueAt(bare, ['Components', 'Body', 'Mass']), '1');
});

test("keys that JavaScript's objects have are only text", () => {
  assert.equal(entry({}, 'constructor'), undefined);
  const odd = withValue(entity({}), ['__proto__', 'x'], '1');
  assert.equal(JSON.stringify(odd.data), '{"__proto__":{"x":"1"}}');
});

test('a cycle of parents ends', () => {
  const entities = new Map([
    ['1', { parent: '2' }],
    ['2', { parent: '1' }],
  ]);
  assert.deepEqual(ancestorsOf(entities, '1'), ['2']);
});

test("a new id is in the scene's style", () => {
  const like = (ids) => newId({ entities: new Map(ids.map((id) => [id, {}])), schema: {} });
  const many = (ids) => Array.from({ length: 50 }, () => like(ids));
  assert.ok(many(['1', '2']).every((id) => id > 0 && id < 2 ** 31));
  assert.ok(many(['1', '9007199254740993']).some((id) => BigInt(id) > 2n ** 62n));
  assert.ok(many([]).every((id) => /^[1-9]\d*$/.test(id) && BigInt(id) < 2n ** 64n));
  assert.match(
    like(['123e4567-e89b-12d3-a456-426614174000']),
    /^.{8}-.{4}-4.{3}-[89ab].{3}-.{12}$/,
  );
  assert.match(like(['ab'.repeat(32)]), /^[\da-f]{64}$/);
});

test('the schema types fields and offers what is missing', () => {
  const schema = {
    Components: {
      Door: { Data: { TypedBy: 'Kind' }, Kind: 'string' },
      Lamp: { Tint: { Type: 'color3', Default: ['1', '1', '1'] }, On: 'bool', Note: 'string?' },
    },
    ScriptTypes: { Long: { Type: 'int', Max: '9223372036854775807' } },
  };
  const root = describe(schema, entity({ Door: { Data: '1', Kind: 'Long' } }));
  const { type } = root.parts[0].parts[0];
  assert.equal(faultIn(type, '9223372036854775807'), undefined);
  assert.match(faultIn(type, '9223372036854775808'), /most/);
  assert.deepEqual(missingParts(root), [['Lamp', { Tint: ['1', '1', '1'], On: 'false' }]]);
});
