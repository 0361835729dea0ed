import assert from 'node:assert/strict';
import { test } from 'node:test';

import { encodeText, writeDiff } from '../../../server/web/page/model/diff.js';
import { ancestorsOf, entry, valueAt, withValue } from '../../../server/web/page/model/entity.js';
import { idLike } from '../../../server/web/page/model/ids.js';
import { readNumber, shortNumber } from '../../../server/web/page/model/numbers.js';
import { leavesOut } from '../../../server/web/page/model/patterns.js';
import { describe, faultIn } from '../../../server/web/page/model/schema.js';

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

test("a new id is in the style of the server's", () => {
  const many = (model) => Array.from({ length: 50 }, () => idLike(model));
  assert.ok(many('2').every((id) => id > 0 && id < 2 ** 31));
  assert.ok(many('9007199254740993').some((id) => BigInt(id) > 2n ** 62n));
  assert.ok(
    many('9007199254740993').every((id) => /^[1-9]\d*$/.test(id) && BigInt(id) < 2n ** 64n),
  );
  assert.match(
    idLike('123e4567-e89b-12d3-a456-426614174000'),
    /^.{8}-.{4}-4.{3}-[89ab].{3}-.{12}$/,
  );
  assert.match(idLike('ab'.repeat(32)), /^[\da-f]{64}$/);
  assert.match(idLike('AB'.repeat(16)), /^[\dA-F]{32}$/);
});

test('a number is shown without noise, and never as another', () => {
  const shown = ['0.100000001', '0.0004', '-0', '1234567.25', '18446744073709551615', '4.37e-08'];
  assert.deepEqual(
    shown.map((text) => shortNumber(text)),
    ['0.1', '0.0004', '0', '1234567', '18446744073709551615', '4.4e-8'],
  );
});

test('a typed number is spelled as every engine reads it', () => {
  const typed = ['010', ' +5 ', '.5', '-007.50', '1,5', '1e3', '18446744073709551615'];
  assert.deepEqual(typed.map(readNumber), [
    '10',
    '5',
    '0.5',
    '-7.5',
    '1.5',
    '1000',
    '18446744073709551615',
  ]);
  for (const text of ['', 'a', '0x10', '1,000', '1e999', '1.2.3'])
    assert.equal(readNumber(text), undefined);
});

test('the schema types fields', () => {
  const schema = {
    Components: {
      Door: { Data: { TypedBy: 'Kind' }, Kind: 'string' },
    },
    ScriptTypes: { Long: { Type: 'int', Max: '9223372036854775807' } },
  };
  const root = describe(schema, entity({ Door: { Data: '1', Kind: 'Long' } }));
  const { type } = root.parts[0].parts[0];
  assert.equal(faultIn(type, '9223372036854775807'), undefined);
  assert.match(faultIn(type, '9223372036854775808'), /most/);
});

test('the patterns of a project leave paths out', () => {
  const patterns = { scenes: ['*.hazel', 'Map?/[^a-c]*.yaml'], ignore: ['Old/*'] };
  for (const path of ['A.hazel', 'Levels/Bay.HAZEL', 'Maps/d.yaml'])
    assert.equal(leavesOut(patterns, path), false, path);
  for (const path of ['A.hazel.bak', 'Ahazel', 'old/A.hazel', 'Maps/b.yaml', 'Map/d.yaml'])
    assert.equal(leavesOut(patterns, path), true, path);
  assert.equal(leavesOut({}, 'A.txt'), false);
});
