// A control for each type of field. A field that is being typed in keeps the entity as it was when
// the typing began, so a colleague's change meanwhile becomes a conflict and is not overwritten.

import { entry, isNumber, isVector, samePath, valueAt } from '../model/entity.js';
import { faultIn } from '../model/schema.js';
import { abandonDraft, h } from './dom.js';
import { notify } from './notices.js';
import { valueView } from './values.js';
import { iconButton, inWords, shortNumber } from './widgets.js';

/** @import {Field} from '../model/schema.js' */
/** @import {Entity, Path, Scene, Value} from '../model/types.js' */
/** @import {Child, Props} from './dom.js' */

/**
 * @typedef {object} Context
 * @property {Scene} scene
 * @property {Entity} entity
 * @property {Path} radiansPath The field to show in degrees, as editors do.
 * @property {boolean} readOnly
 * @property {(path: Path, to: Value | undefined) => void} set
 * @property {(id: string) => void} goTo
 */

/** @typedef {(field: Field, context: Context, label: string) => Child} Control */

const MAX_SUGGESTIONS = 300;
const LONG_LABEL = 15;
const DEGREES = 180 / Math.PI;
// The server keeps these in line with the parents.
const DERIVED = /^(child|children)(ids?|count)?$/i;

/**
 * @param {string} tag
 * @param {Props} props
 * @param {Context} context
 * @param {(text: string) => string | void} commit Returns why it cannot, if it cannot.
 */
function typed(tag, props, { readOnly }, commit) {
  /** @param {{target: HTMLInputElement}} event */
  const onchange = ({ target }) => {
    const fault = target.value !== props.value && commit(target.value);
    if (fault) notify({ text: `${props['aria-label']}: ${fault}`, bad: true });
  };
  /** @param {KeyboardEvent & {target: HTMLElement}} event */
  const onkeydown = ({ key, target }) => {
    if (key !== 'Escape') return;
    abandonDraft(target);
    queueMicrotask(() => target.blur());
  };
  const plain = { spellcheck: 'false', autocomplete: 'off' };
  return h(tag, { ...props, ...plain, draft: true, readonly: readOnly, onchange, onkeydown });
}

/** @type {Control} */
function textControl({ key, path, value }, context, label) {
  const text = String(value ?? '');
  const lines = text.split('\n').length;
  const props = { 'aria-label': label, value: text };
  /** @param {string} to */
  const commit = (to) =>
    context.set(path, text.includes('\r\n') ? to.replaceAll('\n', '\r\n') : to);
  if (lines === 1 && !/^text(string)?$/i.test(key)) return typed('input', props, context, commit);
  return typed('textarea', { ...props, rows: Math.min(lines + 1, 6) }, context, commit);
}

/** @type {Control} */
function numberControl({ path, value, type }, context, label) {
  /** @param {string} text */
  const commit = (text) => faultIn(type, text.trim()) ?? context.set(path, text.trim());
  return typed(
    'input.number',
    { 'aria-label': label, value: shortNumber(String(value)) },
    context,
    commit,
  );
}

/** @type {Control} */
function vectorControl({ path, value, type }, context, label) {
  const parts = /** @type {string[]} */ (value);
  const angles = samePath(path, context.radiansPath);
  const letters = type.name.startsWith('color') ? 'RGBA' : 'XYZW';
  return parts.map((part, i) => {
    /** @param {string} text */
    const commit = (text) => {
      if (!isNumber(text.trim())) return `“${text}” is not a number.`;
      const to = angles ? String(Number((Number(text) / DEGREES).toPrecision(9))) : text.trim();
      return context.set(path, parts.with(i, to));
    };
    const shown = String(Number((Number(part) * (angles ? DEGREES : 1)).toFixed(angles ? 2 : 3)));
    const props = {
      'aria-label': `${label} ${letters[i]}`,
      value: shown,
      title: angles ? `${part} radians` : part,
    };
    return h(
      'span.axis',
      { class: letters[i], 'data-letter': letters[i] },
      typed('input.number', props, context, commit),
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
    const picked = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) / 255);
    context.set(field.path, [
      ...picked.map((part) => String(Number(part.toFixed(3)))),
      ...parts.slice(3),
    ]);
  };
  return [
    typed(
      'input',
      { type: 'color', 'aria-label': label, value, disabled: context.readOnly },
      context,
      commit,
    ),
    vectorControl(field, context, label),
  ];
}

/** @type {Control} */
function boolControl({ path, value }, { readOnly, set }, label) {
  /** @param {{target: HTMLInputElement}} event */
  const onchange = ({ target }) => set(path, String(target.checked));
  const checked = /^(true|yes|on|y)$/i.test(String(value));
  return h('input', {
    type: 'checkbox',
    'aria-label': label,
    checked,
    disabled: readOnly,
    onchange,
  });
}

/** @type {Control} */
function enumControl({ path, value, type }, { readOnly, set }, label) {
  const known = Array.isArray(type.spec.Values) ? type.spec.Values : [];
  const choices = [...new Set([...known, value].map(String))];
  /** @param {{target: HTMLSelectElement}} event */
  const onchange = ({ target }) => set(path, target.value);
  return h(
    'select',
    { 'aria-label': label, value, disabled: readOnly, onchange },
    choices.map((choice) => h('option', { value: choice }, choice)),
  );
}

/**
 * How this field says "no entity": as a root spells its parent, or else 0.
 * @type {(path: Path, scene: Scene) => Value}
 */
function noneAt(path, { entities, schema }) {
  if (!/^parent/i.test(path.at(-1) ?? '')) return '0';
  const root = [...entities.values()].find(
    (entity) => !entity.parent && valueAt(entity, path) !== undefined,
  );
  return entry(schema.Hierarchy, 'None') ?? (root && valueAt(root, path)) ?? '0';
}

/** @type {Control} */
function referenceControl({ path, value }, context, label) {
  const { entities } = context.scene;
  const target = entities.get(String(value));
  /** @param {string} text */
  const commit = (text) => {
    if (text.trim() === '') return context.set(path, noneAt(path, context.scene));
    const found = [...entities.values()].filter(
      ({ id, name }) => id === text.trim() || name === text,
    );
    if (found.length === 1) return context.set(path, found[0].id);
    return found.length
      ? `${found.length} entities are called “${text}”. Give its id.`
      : `No entity is called “${text}”.`;
  };
  const list = `names-${path.join('.')}`;
  const few = entities.size > MAX_SUGGESTIONS ? [] : [...entities.values()];
  const options = [...new Set(few.map(({ name }) => name))].map((name) =>
    h('option', { value: name }),
  );
  const shown = target?.name || (/^(0|-1|)$/.test(String(value ?? '')) ? '' : value);
  return [
    typed(
      'input',
      { 'aria-label': label, value: shown, placeholder: 'None', list },
      context,
      commit,
    ),
    h('datalist', { id: list }, options),
    target && iconButton('chevron', `Go to ${target.name}`, () => context.goTo(target.id)),
  ];
}

/**
 * A value that is not of its schema's type is shown as it is.
 * @param {Field} field
 * @returns {Control}
 */
function controlFor({ value, type: { name } }) {
  if (isVector(value))
    return name.startsWith('color') && value.length > 2 ? colorControl : vectorControl;
  if (value !== null && typeof value !== 'string') return () => valueView(value);
  if (name === 'float' || name === 'int') return isNumber(value) ? numberControl : textControl;
  if (name === 'entity') return referenceControl;
  return name === 'bool' ? boolControl : name === 'enum' ? enumControl : textControl;
}

/**
 * @param {Field} field
 * @param {Context} context
 * @returns {Child}
 */
export function fieldView(field, context) {
  const { key, parts } = field;
  const label = inWords(key);
  const fixed = DERIVED.test(key) || (field.value === context.entity.id && /id$/i.test(key));
  const inner = fixed ? { ...context, readOnly: true } : context;
  // A script field is a name, a type and a value, of which only the value is for editing.
  const payload =
    parts?.some((part) => part.key === 'Name') &&
    parts.find((part) => /^(Data|Value)$/.test(part.key));
  const shown = payload || field;
  if (shown.parts && !DERIVED.test(key)) {
    return h(
      'fieldset',
      { key },
      h('legend', null, label),
      shown.parts.map((part) => fieldView(part, inner)),
    );
  }
  const roomy = label.length > LONG_LABEL && typeof shown.value === 'string';
  const children =
    DERIVED.test(key) && typeof field.value === 'object' && Object.keys(field.value ?? []);
  return h(
    'div.field',
    { key, class: controlFor(shown) === colorControl ? 'color' : roomy && 'roomy' },
    h('span', { title: key }, label, samePath(field.path, context.radiansPath) && ' °'),
    h('div', null, children ? children.length : controlFor(shown)(shown, inner, label)),
  );
}
