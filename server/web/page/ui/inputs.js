// Inputs that commit when typing ends. One that is being typed in keeps the entity as it was when the
// typing began, so a colleague's change meanwhile becomes a conflict and is not overwritten.

import { readNumber, roundTo, shortNumber, spell } from '../model/numbers.js';
import { abandonDraft, h } from './dom.js';
import { notify } from './notices.js';

/** @import {Child, Props} from './dom.js' */

/**
 * One number, in each of the entities that are being edited.
 * @typedef {object} Numbers
 * @property {string} label
 * @property {string[]} texts
 * @property {number} step In the units that are shown; 0 for a number that cannot be stepped.
 * @property {number} factor From the scene's unit to the one that is shown.
 * @property {boolean} readOnly
 * @property {(text: string) => string | undefined} fault
 * @property {(update: (text: string) => string, repeated?: boolean) => void} change
 * @property {() => {show: (update: (text: string) => string) => void, end: () => void, cancel: () => void}} begin
 */

export const MIXED = 'Mixed';
const PIXELS_PER_STEP = 4;

/**
 * @param {string} tag
 * @param {Props} props
 * @param {(text: string) => string | void} commit Returns why it cannot, if it cannot.
 */
export function typed(tag, props, commit) {
  /** @param {{target: HTMLInputElement}} event */
  const onchange = ({ target }) => {
    const fault = target.value !== props.value && commit(target.value);
    if (fault) notify({ text: `${props['aria-label']}: ${fault}`, bad: true });
  };
  /** @param {KeyboardEvent & {target: HTMLElement}} event */
  const onkeydown = (event) => {
    props.onkeydown?.(event);
    if (event.key !== 'Escape') return;
    abandonDraft(event.target);
    queueMicrotask(() => event.target.blur());
  };
  const plain = { spellcheck: 'false', autocomplete: 'off' };
  return h(tag, { ...props, ...plain, draft: true, onchange, onkeydown });
}

/** @type {(numbers: Numbers, steps: number, keys: {shiftKey: boolean, altKey: boolean}) => (text: string) => string} */
function stepping({ step, factor, fault }, steps, { shiftKey, altKey }) {
  const size = shiftKey ? step * 10 : altKey && fault('0.5') === undefined ? step / 10 : step;
  return (text) => {
    const shown = Number(shortNumber(spell(Number(text) * factor), 7));
    const sum = roundTo(shown + steps * size, 1e-9) / factor;
    const stepped = steps ? (Number.isInteger(sum) ? String(sum) : spell(sum)) : text;
    return fault(stepped) ? text : stepped;
  };
}

/**
 * Makes an element change the number as it is dragged sideways.
 * @type {(numbers: Numbers) => Props}
 */
export function scrubbing(numbers) {
  if (numbers.readOnly || !numbers.step) return {};
  /** @param {PointerEvent & {currentTarget: HTMLElement}} down */
  const onpointerdown = (down) => {
    if (down.button !== 0) return;
    down.preventDefault();
    down.currentTarget.setPointerCapture(down.pointerId);
    const gesture = numbers.begin();
    const stop = new AbortController();
    const options = { signal: stop.signal, capture: true };
    /** @param {() => void} last */
    const finish = (last) => {
      stop.abort();
      last();
    };
    /** @param {PointerEvent} event */
    const move = (event) =>
      gesture.show(
        stepping(numbers, Math.round((event.clientX - down.clientX) / PIXELS_PER_STEP), event),
      );
    /** @param {KeyboardEvent} event */
    const press = (event) => {
      event.preventDefault();
      if (event.key === 'Escape') finish(gesture.cancel);
    };
    addEventListener('pointermove', move, options);
    addEventListener('keydown', press, options);
    addEventListener('pointerup', () => finish(gesture.end), options);
    addEventListener('pointercancel', () => finish(gesture.cancel), options);
  };
  return { onpointerdown, 'data-scrub': '' };
}

/** @param {Numbers} numbers */
export function shownNumber({ texts, factor }) {
  if (texts.some((text) => text !== texts[0] && Number(text) !== Number(texts[0]))) return '';
  return shortNumber(factor === 1 ? texts[0] : spell(Number(texts[0]) * factor), 5);
}

/** @type {(numbers: Numbers, mixed?: string) => Child} */
export function numberInput(numbers, mixed = MIXED) {
  const { label, texts, step, factor, readOnly, fault, change } = numbers;
  /** @param {string} text */
  const commit = (text) => {
    const number = readNumber(text);
    if (number === undefined) return `“${text}” is not a number.`;
    return fault(number) ?? change(() => (factor === 1 ? number : spell(Number(number) / factor)));
  };
  /** @param {KeyboardEvent & {target: HTMLInputElement}} event */
  const onkeydown = (event) => {
    const steps = event.key === 'ArrowUp' ? 1 : event.key === 'ArrowDown' ? -1 : 0;
    if (!steps || !step || readOnly) return;
    event.preventDefault();
    const typing = event.target.value === value ? undefined : readNumber(event.target.value);
    const stepped = stepping(numbers, steps, event);
    abandonDraft(event.target);
    change(
      (text) => stepped(typing === undefined ? text : spell(Number(typing) / factor)),
      event.repeat,
    );
  };
  const value = shownNumber(numbers);
  const title = value && (factor === 1 ? texts[0] : `${texts[0]} radians`);
  const props = {
    'aria-label': label,
    value,
    placeholder: mixed,
    title,
    readonly: readOnly,
    onkeydown,
  };
  return typed('input.number', props, commit);
}
