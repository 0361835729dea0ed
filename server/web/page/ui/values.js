// Values and paths as a person reads them, in history and in conflicts: in the inspector's units, and
// of a long value just the part that differs.

import { cssColor } from '../canvas/figure.js';
import { isRadians } from '../canvas/looks.js';
import { isNumber, isVector, sameValue } from '../model/entity.js';
import { shortNumber, spell } from '../model/numbers.js';
import { h } from './dom.js';
import { inWords } from './widgets.js';

/** @import {Conventions} from '../canvas/looks.js' */
/** @import {Path, Value} from '../model/types.js' */
/** @import {Child} from './dom.js' */

/** @typedef {{path: Path, conventions: Conventions, other?: Value}} Setting `other` is what it is compared with. */

const MAX_LENGTH = 120;
const LONG = 60;
const CONTEXT = { items: 2, letters: 16 };

/** @type {(value: Value) => string} */
function inLine(value) {
  if (typeof value === 'string') return isNumber(value) ? shortNumber(value) : value;
  if (value === null) return 'null';
  if (Array.isArray(value)) return value.map(inLine).join(', ');
  return Object.entries(value)
    .map(([key, part]) => `${key}: ${inLine(part)}`)
    .join('; ');
}

/** @param {string} text */
const clipped = (text) => (text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}…` : text);

/**
 * From the first place where two sequences differ to the last.
 * @type {(own: ArrayLike<Value>, other: ArrayLike<Value>) => number[]}
 */
export function differingRange(own, other) {
  const shared = Math.min(own.length, other.length);
  let [start, tail] = [0, 0];
  while (start < shared && sameValue(own[start], other[start])) start++;
  while (
    tail < shared - start &&
    sameValue(own[own.length - 1 - tail], other[other.length - 1 - tail])
  )
    tail++;
  return [start, own.length - tail];
}

/** @type {(own: string | Value[], other: string | Value[]) => Child} */
function excerpt(own, other) {
  const [start, end] = differingRange(own, other);
  const list = Array.isArray(own);
  const around = list ? CONTEXT.items : CONTEXT.letters;
  /** @type {(from: number, to: number) => string} */
  const part = (from, to) => {
    const piece = own.slice(Math.max(from, 0), Math.min(to, from + MAX_LENGTH + 1));
    return clipped(typeof piece === 'string' ? piece : inLine(piece));
  };
  const pieces = [
    start > 0 && `${start > around ? '…' : ''}${part(start - around, start)}${list ? ', ' : ''}`,
    h('mark', null, part(start, end) || '∅'),
    end < own.length &&
      `${list ? ', ' : ''}${part(end, end + around)}${end + around < own.length ? '…' : ''}`,
  ];
  return h(
    'span.value',
    null,
    list && h('small', null, `at ${start} of ${own.length.toLocaleString('en')}`),
    pieces,
  );
}

/** @type {(value: Value | undefined, setting?: Setting) => Child} */
export function valueView(value, setting) {
  if (value === undefined) return h('span.value.none', null, 'nothing');
  const { path = [], other } = setting ?? {};
  if (setting && isRadians(path, value, setting.conventions)) {
    const degrees = [value]
      .flat()
      .map((part) => `${shortNumber(spell((Number(part) * 180) / Math.PI), 5)}°`);
    return h('span.value', null, degrees.join(', '));
  }
  const text = inLine(value);
  if (text === '') return h('span.value.none', null, 'empty');
  if (text.length > LONG && !sameValue(value, other)) {
    if (typeof value === 'string' && typeof other === 'string') return excerpt(value, other);
    if (Array.isArray(value) && Array.isArray(other)) return excerpt(value, other);
  }
  const color =
    isVector(value) &&
    value.length > 2 &&
    /colou?r|tint/i.test(path.join()) &&
    cssColor(value.map(Number));
  return h(
    'span.value',
    null,
    color && h('span.swatch', { style: { background: color } }),
    clipped(text),
  );
}

/** @param {Path} path */
export const pathInWords = (path) => path.map(inWords).join(' › ');
