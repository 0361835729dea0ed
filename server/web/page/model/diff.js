// Writes changes as the YAML diff of docs/diffs.md. The page never reads YAML.

import { isMap } from './entity.js';

/** @import {Entity, Path, Value, ValueMap} from './types.js' */

/**
 * @typedef {object} Change
 * @property {'Set' | 'Add' | 'Remove' | 'Delete'} kind
 * @property {Entity} entity
 * @property {Path} [path]
 * @property {Value} [from] What the author saw. Without it the change is unconditional.
 * @property {Value} [to]
 */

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

/** @param {Change} change */
function writeChange({ kind, entity, path, from, to }) {
  /** @type {ValueMap} */
  const fields = { [kind]: entity.id };
  if (path) fields.Path = path.every((key) => /^[\w ]+$/.test(key)) ? path.join('.') : path;
  if (from !== undefined) fields.From = from;
  if (to !== undefined) fields.To = to;
  return write([fields], '  ', entity.raw ?? {});
}

/** @param {Change[]} changes */
export const writeDiff = (changes) => `Changes:${changes.map(writeChange).join('')}\n`;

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
