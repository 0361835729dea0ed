// Values and paths as a person reads them, in history and in conflicts.

import { cssColor } from '../canvas/figure.js';
import { isNumber, isVector } from '../model/entity.js';
import { h } from './dom.js';
import { inWords, shortNumber } from './widgets.js';

/** @import {Path, Value} from '../model/types.js' */

const MAX_LENGTH = 240;

/** @type {(value: Value) => string} */
function inLine(value) {
  if (typeof value === 'string') return isNumber(value) ? shortNumber(value) : value;
  if (value === null) return 'null';
  if (Array.isArray(value)) return value.map(inLine).join(', ');
  return Object.entries(value)
    .map(([key, part]) => `${key}: ${inLine(part)}`)
    .join('; ');
}

/**
 * @param {Value | undefined} value
 * @param {string} path Tells a colour from another vector.
 */
export function valueView(value, path = '') {
  const text = value === undefined ? '' : inLine(value);
  if (text === '') return h('span.value.none', null, value === undefined ? 'nothing' : 'empty');
  const color =
    isVector(value) &&
    value.length > 2 &&
    /colou?r|tint/i.test(path) &&
    cssColor(value.map(Number));
  return h(
    'span.value',
    null,
    color && h('span.swatch', { style: { background: color } }),
    text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}…` : text,
  );
}

/** @param {Path} path */
export const pathInWords = (path) => path.map(inWords).join(' › ');
