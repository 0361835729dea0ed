// Writes changes as the YAML diff of docs/diffs.md. The page never reads YAML.

import { CLASS_KEY } from './components.js';
import { entry, isMap, sameValue, valueAt } from './entity.js';

/** @import {Entity, Path, Value, ValueMap} from './types.js' */

/**
 * @typedef {object} Change
 * @property {'Set' | 'Add' | 'Remove' | 'Delete'} kind
 * @property {Entity} entity
 * @property {Path} [path]
 * @property {Value} [from] What the author saw. Without it the change is unconditional.
 * @property {Value} [to]
 */

/** @typedef {ValueMap} Plan The keys of an `edit` request other than its changes. */

const PLAIN = /^-?[\p{L}\p{N}_.][\p{L}\p{N}_.+/ -]*(?<! )$/u;
const READS_AS_NULL = /^(null|Null|NULL)$/;
const UNPRINTABLE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
// A byte that is not UTF-8 travels in a string as a lone surrogate, until encodeText restores it.
const STRAY_BASE = 0xdc00;
const STRAY_BYTE = /([\udc80-\udcff])/u;

/** @param {string} text */
const quote = (text) =>
  JSON.stringify(text).replace(
    UNPRINTABLE,
    (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** @param {string} hex */
function quoteBytes(hex) {
  const bytes = (hex.match(/../g) ?? []).map((pair) => parseInt(pair, 16));
  const characters = bytes.map((byte) =>
    byte < 0x80
      ? quote(String.fromCharCode(byte)).slice(1, -1)
      : String.fromCharCode(STRAY_BASE + byte),
  );
  return `"${characters.join('')}"`;
}

/** @type {(text: string, raw: Record<string, string>) => string} */
function scalar(text, raw) {
  if (Object.hasOwn(raw, text)) return quoteBytes(raw[text]);
  return PLAIN.test(text) && !READS_AS_NULL.test(text) ? text : quote(text);
}

/**
 * The view calls the second entry with one key "Key#2"; the file does not.
 * @type {(key: string, map: ValueMap) => string}
 */
function keyInFile(key, map) {
  const first = key.replace(/#\d+$/, '');
  return Object.hasOwn(map, first) ? first : key;
}

/**
 * Maps are written as blocks and vectors in brackets, since the file keeps what it is given.
 * @param {Value} value
 * @param {string} indent
 * @param {Record<string, string>} raw
 * @returns {string} What follows the colon or dash.
 */
function write(value, indent, raw) {
  if (value === null) return ' ~';
  if (typeof value === 'string') return ` ${scalar(value, raw)}`;
  const deeper = `${indent}  `;
  if (isMap(value)) {
    const lines = Object.entries(value).map(
      ([key, item]) =>
        `\n${indent}${scalar(keyInFile(key, value), raw)}:${write(item, deeper, raw)}`,
    );
    return lines.join('') || ' {}';
  }
  if (value.every((item) => typeof item === 'string')) {
    return ` [${value.map((item) => scalar(item, raw)).join(', ')}]`;
  }
  return value.map((item) => `\n${indent}- ${write(item, deeper, raw).trimStart()}`).join('');
}

/**
 * A script's field means nothing to another class, so its change says which class the author saw.
 * @type {(entity: Entity, path: Path) => ValueMap | undefined}
 */
function classOf(entity, path) {
  for (let depth = 1; depth < path.length && isPlain(path.slice(0, depth)); depth++) {
    const holder = path.slice(0, depth);
    const fields = valueAt(entity, holder);
    const key = isMap(fields) && Object.keys(fields).find((name) => CLASS_KEY.test(name));
    if (key && Array.isArray(entry(fields, path[depth]) ?? []))
      return { [[...holder, key].join('.')]: fields[key] };
  }
  return undefined;
}

/** @param {Path} path */
const isPlain = (path) => path.every((key) => /^[\w ]+$/.test(key));

/** @param {Change} change */
function writeChange({ kind, entity, path, from, to }) {
  /** @type {ValueMap} */
  const fields = { [kind]: entity.id };
  if (path) fields.Path = isPlain(path) ? path.join('.') : path;
  if (from !== undefined) fields.From = from;
  if (to !== undefined) fields.To = to;
  const given = path && to !== undefined && classOf(entity, path);
  if (given) fields.Given = given;
  return write([fields], '  ', entity.raw ?? {});
}

/** @param {Change[]} changes */
export const writeDiff = (changes) => `Changes:${changes.map(writeChange).join('') || ' []'}\n`;

/**
 * @param {Plan} plan
 * @param {Entity[]} quoted The entities whose data it holds.
 * @param {Change[]} changes
 */
export function writePlan(plan, quoted, changes) {
  const raw = Object.fromEntries(quoted.flatMap((entity) => Object.entries(entity.raw ?? {})));
  return `${write(plan, '', raw).trimStart()}\n${writeDiff(changes)}`;
}

/**
 * UTF-8, but for the stray bytes that writeDiff put in.
 * @param {string} text
 */
export function encodeText(text) {
  const encoder = new TextEncoder();
  return text
    .split(STRAY_BYTE)
    .map((piece, i) =>
      i % 2 ? Uint8Array.of(piece.charCodeAt(0) - STRAY_BASE) : encoder.encode(piece),
    );
}

/**
 * What sets, adds or, when `to` is undefined, removes a field or a component. None if it is so.
 * @type {(entity: Entity, path: Path, to: Value | undefined) => Change[]}
 */
export function changeOf(entity, path, to) {
  const from = valueAt(entity, path);
  const kind = from === undefined ? 'Add' : to === undefined ? 'Remove' : 'Set';
  return sameValue(from, to) ? [] : [{ kind, entity, path, from, to }];
}
