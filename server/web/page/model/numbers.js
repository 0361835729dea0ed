// Numbers as a person reads and types them. A scene holds them as text, which is kept as it is
// spelled until someone changes it.

import { isNumber } from './entity.js';

const FLOAT_DIGITS = 9;

/**
 * For a scene: enough digits for a float, and none of the noise of arithmetic.
 * @param {number} number
 */
export const spell = (number) =>
  String(Math.abs(number) < 1e-12 ? 0 : Number(number.toPrecision(FLOAT_DIGITS)));

/**
 * For a person: 0.100000001 gives 0.1, and 0.0004 stays. No digit before the point is dropped.
 * @param {string} text
 */
export function shortNumber(text, digits = 6) {
  const number = Number(text);
  if (!/[.e]/i.test(text) || !Number.isFinite(number)) return text.replace(/^-0$/, '0');
  const whole = Math.ceil(Math.log10(Math.abs(number) + 1));
  const wanted = Math.abs(number) < 1e-4 ? 2 : Math.max(digits, Math.min(whole, 17));
  return String(Number(number.toPrecision(wanted)));
}

/**
 * What was typed, in a spelling that every engine reads as it was meant: yaml-cpp takes 010 for
 * eight. Whole numbers keep every digit. Undefined if it is no number.
 * @param {string} typed
 */
export function readNumber(typed) {
  const text = typed.trim().replace(/^([-+]?\d*),(?!\d{3}$)(\d+)$/, '$1.$2');
  if (!isNumber(text) || !Number.isFinite(Number(text))) return undefined;
  return /^[-+]?\d+$/.test(text) ? String(BigInt(text)) : String(Number(text));
}

/** @type {(number: number, step: number) => number} */
export const roundTo = (number, step) => Math.round(number / step) * step;
