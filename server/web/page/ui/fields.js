// A control for each type of field. It edits that field in all of the selected entities.

import { isNumber, isVector, samePath, sameValue, valueAt } from '../model/entity.js';
import { faultIn } from '../model/schema.js';
import { h } from './dom.js';
import { MIXED, numberInput, scrubbing, shownNumber, typed } from './inputs.js';
import { valueView } from './values.js';
import { iconButton, inWords } from './widgets.js';

/** @import {Field} from '../model/schema.js' */
/** @import {Defaults, Entity, Path, Scene, Value} from '../model/types.js' */
/** @import {Child} from './dom.js' */
/** @import {Numbers} from './inputs.js' */

/** @typedef {(value: Value) => Value | undefined} Update */

/**
 * @typedef {object} Context
 * @property {Scene} scene
 * @property {Defaults} defaults
 * @property {Entity[]} entities
 * @property {Path} radiansPath The field to show in degrees, as editors do.
 * @property {boolean} readOnly
 * @property {(field: Field) => string[]} choices What a text field holds elsewhere.
 * @property {(path: Path, update: Update, repeated?: boolean) => void} update
 * @property {(path: Path) => {show: (update: Update) => void, end: () => void, cancel: () => void}} begin
 * @property {(parent: string | null) => void} reparent
 * @property {(id: string) => void} goTo
 */

/** @typedef {(field: Field, context: Context, label: string) => Child} Control */

const MAX_SUGGESTIONS = 300;
const LONG_LABEL = 15;
const LONG_VALUE = 14;
const DEGREES = 180 / Math.PI;
// A longer whole number is a handle or an id.
const HANDLE = /^-?\d{10,}$/;

/** @type {(field: Field, context: Context) => boolean} */
const isMixed = ({ path, value }, { entities }) =>
  entities.some((entity) => !sameValue(valueAt(entity, path), value));

/** @type {(field: Field, context: Context, label: string, shown: Value | undefined) => Record<string, unknown>} */
function inputProps(field, context, label, shown) {
  const mixed = isMixed(field, context);
  return {
    'aria-label': label,
    value: mixed ? '' : shown,
    placeholder: mixed ? MIXED : undefined,
    readonly: context.readOnly,
  };
}

/** @type {(field: Field, choices: string[]) => [string | undefined, Child]} */
function suggestions({ path }, choices) {
  const id = `choices-${path.join('.')}`;
  const options = choices.map((value) => h('option', { value }));
  return choices.length > 0 ? [id, h('datalist', { id }, options)] : [undefined, null];
}

/** @type {Control} */
function textControl(field, context, label) {
  const text = String(field.value ?? '');
  const lines = text.split('\n').length;
  const props = inputProps(field, context, label, text);
  /** @param {string} to */
  const commit = (to) =>
    context.update(field.path, () => (text.includes('\r\n') ? to.replaceAll('\n', '\r\n') : to));
  if (lines > 1 || /^text(string)?$/i.test(field.key))
    return typed('textarea', { ...props, rows: Math.min(lines + 1, 6) }, commit);
  const [list, options] = suggestions(field, context.readOnly ? [] : context.choices(field));
  return [typed('input', { ...props, list, title: text }, commit), options];
}

/** @type {(field: Field, texts: string[], angles: boolean) => number} */
function stepOf({ type, value, key }, texts, angles) {
  if (texts.some((text) => HANDLE.test(text))) return 0;
  // A number that no schema describes may have to stay whole.
  const whole = type.name === 'number' && /^-?\d+$/.test(String(value));
  if (angles || whole || type.name === 'int' || /rotation/i.test(key))
    return Array.isArray(value) && value.length === 4 ? 0.01 : 1;
  return type.name.startsWith('color') ? 0.01 : 0.1;
}

/** @type {(field: Field, context: Context, label: string, index?: number) => Numbers} */
function numbersOf(field, context, label, index) {
  const { path, type } = field;
  /** @type {(value: any) => string} */
  const part = (value) => String(index === undefined ? value : value?.[index]);
  /** @type {(update: (text: string) => string) => Update} */
  const whole = (update) => (value) => {
    if (index === undefined) return isNumber(value) ? update(part(value)) : value;
    return isVector(value) && index < value.length ? value.with(index, update(part(value))) : value;
  };
  const texts = context.entities.map((entity) => part(valueAt(entity, path)));
  const angles = samePath(path, context.radiansPath);
  return {
    label,
    texts,
    step: stepOf(field, texts, angles),
    factor: angles ? DEGREES : 1,
    readOnly: context.readOnly,
    fault: (text) => faultIn(type, text),
    change: (update, repeated) => context.update(path, whole(update), repeated),
    begin: () => {
      const gesture = context.begin(path);
      return { ...gesture, show: (update) => gesture.show(whole(update)) };
    },
  };
}

/** @type {Control} */
const numberControl = (field, context, label) => numberInput(numbersOf(field, context, label));

/** @type {Control} */
function vectorControl(field, context, label) {
  const letters = field.type.name.startsWith('color') ? 'RGBA' : 'XYZW';
  return /** @type {string[]} */ (field.value).map((_, i) => {
    const numbers = numbersOf(field, context, `${label} ${letters[i]}`, i);
    const text = shownNumber(numbers);
    const style = { '--digits': text.length - (text.match(/[-.]/g)?.length ?? 0) * 0.45 };
    const letter = h('i', { ...scrubbing(numbers), 'aria-hidden': true }, letters[i]);
    return h(
      'span.axis',
      { class: letters[i], style },
      letter,
      numberInput(numbers, letters === 'RGBA' ? '–' : MIXED),
    );
  });
}

/** @type {Control} */
function colorControl(field, context, label) {
  const parts = /** @type {string[]} */ (field.value);
  const bytes = parts
    .slice(0, 3)
    .map((part) => Math.round(Math.min(1, Math.max(0, Number(part))) * 255));
  const value = `#${bytes.map((byte) => byte.toString(16).padStart(2, '0')).join('')}`;
  /** @param {string} hex */
  const commit = (hex) => {
    const picked = [1, 3, 5].map((at) =>
      String(Number((parseInt(hex.slice(at, at + 2), 16) / 255).toFixed(3))),
    );
    context.update(field.path, (old) => (isVector(old) ? [...picked, ...old.slice(3)] : old));
  };
  return [
    typed(
      'input',
      { type: 'color', 'aria-label': label, value, disabled: context.readOnly },
      commit,
    ),
    vectorControl(field, context, label),
  ];
}

/** @type {Control} */
const boolControl = (field, context, label) =>
  h('input', {
    type: 'checkbox',
    'aria-label': label,
    checked: /^(true|yes|on|y)$/i.test(String(field.value)),
    disabled: context.readOnly,
    after: (/** @type {HTMLInputElement} */ input) =>
      (input.indeterminate = isMixed(field, context)),
    onchange: (/** @type {{target: HTMLInputElement}} */ { target }) =>
      context.update(field.path, () => String(target.checked)),
  });

/** @type {Control} */
function enumControl(field, context, label) {
  const { path, value, type } = field;
  const known = Array.isArray(type.spec.Values) ? type.spec.Values : [];
  const mixed = isMixed(field, context);
  const options = [...new Set([...known, value].map(String))].map((choice) =>
    h('option', { value: choice }, choice),
  );
  /** @param {{target: HTMLSelectElement}} event */
  const onchange = ({ target }) => context.update(path, () => target.value);
  return h(
    'select',
    { 'aria-label': label, value: mixed ? '' : value, disabled: context.readOnly, onchange },
    mixed && h('option', { value: '', disabled: true }, MIXED),
    options,
  );
}

/** @type {Control} */
function referenceControl(field, context, label) {
  const { path, value } = field;
  const { entities } = context.scene;
  const target = isMixed(field, context) ? undefined : entities.get(String(value));
  /** @param {string | null} id */
  const point = (id) =>
    samePath(path, context.defaults.parent)
      ? context.reparent(id)
      : context.update(path, () => id ?? '0');
  /** @param {string} text */
  const commit = (text) => {
    if (text.trim() === '') return point(null);
    const found = [...entities.values()].filter(
      ({ id, name }) => id === text.trim() || name === text,
    );
    if (found.length === 1) return point(found[0].id);
    return found.length
      ? `${found.length} entities are called “${text}”. Give its id.`
      : `No entity is called “${text}”.`;
  };
  const few = entities.size > MAX_SUGGESTIONS ? [] : [...entities.values()];
  const [list, options] = suggestions(field, [...new Set(few.map(({ name }) => name))]);
  const root = samePath(path, context.defaults.parent) && !context.entities[0].parent;
  const props = inputProps(
    field,
    context,
    label,
    target?.name || (root || /^(0|-1|)$/.test(String(value ?? '')) ? '' : value),
  );
  return [
    typed('input', { ...props, placeholder: props.placeholder ?? 'None', list }, commit),
    options,
    target && iconButton('chevron', `Go to ${target.name}`, () => context.goTo(target.id)),
  ];
}

/**
 * A value that is not of its schema's type is shown as it is.
 * @type {(field: Field, context: Context) => Control}
 */
function controlFor({ path, value, type: { name } }, { defaults }) {
  if (isVector(value))
    return name.startsWith('color') && value.length > 2 ? colorControl : vectorControl;
  if (value !== null && typeof value !== 'string') return () => valueView(value);
  if (name === 'entity' || samePath(path, defaults.parent)) return referenceControl;
  if (['float', 'double', 'int', 'number'].includes(name))
    return isNumber(value) ? numberControl : textControl;
  return name === 'bool' ? boolControl : name === 'enum' ? enumControl : textControl;
}

/**
 * Whether to show it: all of the entities have it, and it is not one of the lists of children and
 * the like, which the server keeps in line with the parents.
 * @type {(field: Field, context: Context) => boolean}
 */
export const isShown = ({ path }, { entities, defaults }) =>
  !defaults.derived.some((derived) => samePath(derived, path)) &&
  entities.every((entity) => valueAt(entity, path) !== undefined);

/** @type {(field: Field, context: Context) => Child} */
export function fieldView(field, context) {
  const { key, parts } = field;
  if (!isShown(field, context)) return null;
  const label = inWords(key);
  const fixed =
    /id$/i.test(key) &&
    (field.value === context.entities[0].id || field.value === field.path.at(-2));
  const inner = fixed ? { ...context, readOnly: true } : context;
  // A script field is a name, a type and a value, of which only the value is for editing.
  const payload =
    parts?.some((part) => part.key === 'Name') &&
    parts.find((part) => /^(Data|Value)$/.test(part.key));
  const shown = payload || field;
  if (shown.parts) {
    return h(
      'fieldset',
      { key },
      h('legend', null, label),
      shown.parts.map((part) => fieldView(part, inner)),
    );
  }
  const control = controlFor(shown, context);
  const roomy =
    label.length > LONG_LABEL && typeof shown.value === 'string' && shown.value.length < LONG_VALUE;
  const handle = control === numberControl ? scrubbing(numbersOf(shown, inner, label)) : {};
  return h(
    'div.field',
    {
      key,
      class:
        control === colorControl
          ? 'color'
          : control === vectorControl
            ? 'vector'
            : roomy && 'roomy',
    },
    h('span', { title: key, ...handle }, label, samePath(field.path, context.radiansPath) && ' °'),
    h('div', null, control(shown, inner, label)),
  );
}
