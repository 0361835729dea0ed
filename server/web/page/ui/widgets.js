// Small pieces that several views share.

import { h, redraw } from './dom.js';

/** @import {Child, Children, Props} from './dom.js' */

/** Strokes on a grid of 16. */
const ICONS = {
  sprite: 'M3 3h10v10H3z',
  circle: 'M2.5 8a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0',
  text: 'M3 5V3h10v2M8 3v10M6 13h4',
  camera: 'M1.5 4.5h9v7h-9zM10.5 7l4-2v6l-4-2',
  light: 'M6 11V9.5a4 4 0 1 1 4 0V11zM6.5 14h3',
  audio: 'M2 6h2.5L8 3v10l-3.5-3H2zM11 5.5a3.5 3.5 0 0 1 0 5',
  mesh: 'M8 2l5.5 3v6L8 14l-5.5-3V5zM2.5 5L8 8l5.5-3M8 8v6',
  empty: 'M8 3.5L12.5 8L8 12.5L3.5 8z',
  chevron: 'M6 4l4 4l-4 4',
  add: 'M8 3v10M3 8h10',
  minus: 'M3 8h10',
  close: 'M4 4l8 8M12 4l-8 8',
  check: 'M3 8.5l3.5 3.5L13 4.5',
  duplicate: 'M5.5 5.5h8v8h-8zM2.5 10.5v-8h8',
  delete: 'M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.7 9h6.6l.7-9',
  undo: 'M5.5 2.5l-3 3l3 3M2.5 5.5h7a3.75 3.75 0 0 1 0 7.5H6',
  redo: 'M10.5 2.5l3 3l-3 3M13.5 5.5h-7a3.75 3.75 0 0 0 0 7.5H10',
  fit: 'M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10',
  guides: 'M1.5 8c3-6 10-6 13 0c-3 6-10 6-13 0M6.2 8a1.8 1.8 0 1 0 3.6 0a1.8 1.8 0 1 0-3.6 0',
  lock: 'M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5',
  flag: 'M3.5 14V2.5h9l-2 3l2 3h-9',
  warning: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1',
  search: 'M2.5 7a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0M10.5 10.5l3 3',
  keys: 'M1.5 4h13v8h-13zM4.5 6.7h.1M8 6.7h.1M11.5 6.7h.1M5.5 9.5h5',
  theme: 'M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a4.95 4.95 0 0 0 7 7',
  people:
    'M3.5 5.5a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0M2 14a4 3.5 0 0 1 8 0M11 3q3 2.5 0 5m1 3q2 1 2 3',
  move: 'M8 1.5v13M1.5 8h13M6 3.5l2-2l2 2M6 12.5l2 2l2-2M3.5 6l-2 2l2 2M12.5 6l2 2l-2 2',
  rotate: 'M13.3 9.5a5.5 5.5 0 1 1-1-5L13.5 6M13.5 2.5V6H10',
  scale: 'M2.5 8.5h5v5h-5zM9.5 2.5h4v4M13.5 2.5l-4 4M2.5 5.5v-3h3M13.5 10.5v3h-3',
  snap: 'M3 2.5h3V8a2 2 0 0 0 4 0V2.5h3V8a5 5 0 0 1-10 0zM3 5.5h3M10 5.5h3',
  more: 'M3 8h.5M7.75 8h.5M12.5 8h.5',
  names: 'M1.5 4h9l4 4l-4 4h-9zM4.5 8h4',
  left: 'M2.5 2v12M5 4h8v3H5zM5 9.5h5v3H5z',
  centres: 'M8 1.5V4M8 7v2.5M8 12.5v2M3 4h10v3H3zM5 9.5h6v3H5z',
  right: 'M13.5 2v12M3 4h8v3H3zM6 9.5h5v3H6z',
  top: 'M2 2.5h12M4 5h3v8H4zM9.5 5h3v5h-3z',
  middles: 'M1.5 8H4M7 8h2.5M12.5 8h2M4 3h3v10H4zM9.5 5h3v6h-3z',
  bottom: 'M2 13.5h12M4 3h3v8H4zM9.5 6h3v5h-3z',
  across: 'M2.5 2.5v11M13.5 2.5v11M6.5 5h3v6h-3z',
  down: 'M2.5 2.5h11M2.5 13.5h11M5 6.5h6v3H5z',
  folder: 'M1.5 3.5H6L7.5 5h7v8h-13z',
  branch:
    'M3 3.5a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0M10 4.5a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0M4.5 5v9M11.5 6c0 4-7 2-7 6',
  upload: 'M8 10.5v-8M5 5.5l3-3l3 3M2.5 10.5v3h11v-3',
  download: 'M8 2.5v8M5 7.5l3 3l3-3M2.5 10.5v3h11v-3',
  leave: 'M6.5 2.5h-4v11h4M10.5 5l3 3l-3 3M13.5 8h-7',
};

/** @typedef {keyof typeof ICONS} IconName */

/** @type {(name: IconName, props?: Props) => Child} */
export const icon = (name, props) =>
  h(
    'svg.icon',
    { viewBox: '0 0 16 16', 'aria-hidden': true, ...props },
    h('path', { d: ICONS[name] }),
  );

/** @type {(label: Child, onclick: () => unknown, props?: Props) => Child} */
export const button = (label, onclick, props) =>
  h('button', { type: 'button', onclick, ...props }, label);

/**
 * Ignores the second click of a double click, which may have landed on it when something else went.
 * @type {(label: Child, onclick: () => unknown, props?: Props) => Child}
 */
export const onceButton = (label, onclick, props) =>
  h(
    'button',
    {
      type: 'button',
      onclick: (/** @type {MouseEvent} */ { detail }) => detail > 1 || onclick(),
      ...props,
    },
    label,
  );

/** @type {(name: IconName, label: string, onclick: () => unknown, props?: Props) => Child} */
export const iconButton = (name, label, onclick, props) =>
  h(
    'button.tool',
    { type: 'button', 'aria-label': label, title: label, onclick, ...props },
    icon(name),
  );

/** @typedef {(values: Record<string, string>, form: HTMLFormElement) => unknown} Submit */

/** @type {WeakSet<HTMLFormElement>} */
const busyForms = new WeakSet();

/**
 * It is not submitted again until the last time has finished.
 * @type {(props: Props, submit: Submit, ...children: Children) => Child}
 */
export function form(props, submit, ...children) {
  /** @param {SubmitEvent & {target: HTMLFormElement}} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    const { target } = event;
    if (busyForms.has(target)) return;
    const values = [...new FormData(event.target)].map(([name, value]) => [
      name,
      String(value).trim(),
    ]);
    busyForms.add(target);
    try {
      await submit(Object.fromEntries(values), target);
    } finally {
      busyForms.delete(target);
    }
  };
  return h('form', { ...props, onsubmit }, children);
}

/** @type {(name: string, props?: Props) => Child} A form's field for what something is called. */
export const nameField = (name, props) =>
  h('label', null, 'Name', h('input', { name, required: true, autocomplete: 'off', ...props }));

/** @type {(label: string, name: string, choices: string[][]) => Child} Each is a value and its text. */
export function choice(label, name, choices) {
  const options = choices.map(([value, text]) => h('option', { value }, text));
  return h('label', null, label, h('select', { name }, options));
}

/** @type {(name: IconName, title: string, ...text: Children) => Child} */
export const emptyState = (name, title, ...text) =>
  h('div.empty', null, icon(name), h('h2', null, title), h('p', null, text));

/** @type {(title: string, close: () => void, ...content: Children) => Child} */
export function dialog(title, close, ...content) {
  /** @param {HTMLDialogElement} element */
  const after = (element) => element.open || element.showModal();
  const onclose = () => {
    close();
    redraw();
  };
  const header = h('header', null, h('h2', null, title), iconButton('close', 'Close', onclose));
  return h('dialog', { key: title, 'aria-label': title, after, onclose }, header, content);
}

// Each holds white text at 4.5 to 1 or better.
const USER_COLORS = '#c2410c #0e7490 #be185d #15803d #9333ea #a16207 #1d4ed8 #0f766e'.split(' ');

/** @param {string} user */
export function userColor(user) {
  const hash = [...user].reduce(
    (sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 65521,
    0,
  );
  return USER_COLORS[hash % USER_COLORS.length];
}

/** @param {string} user */
export function avatar(user) {
  const props = {
    role: 'img',
    'aria-label': user,
    title: user,
    style: { background: userColor(user) },
  };
  return h('span.avatar', props, [...user][0]?.toUpperCase());
}

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString('en')} ${count === 1 ? one : many}`;

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ['year', 31_536e6],
  ['month', 2592e6],
  ['day', 864e5],
  ['hour', 36e5],
  ['minute', 6e4],
];
const relative = new Intl.RelativeTimeFormat('en', { numeric: 'auto' });
const absolute = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

/** @param {number} time */
export function when(time) {
  const ahead = time - Date.now();
  const unit = UNITS.find(([, length]) => Math.abs(ahead) >= length);
  const soon = ahead > 5000 ? 'in a moment' : 'just now';
  const text = unit ? relative.format(Math.round(ahead / unit[1]), unit[0]) : soon;
  return h('time', { title: new Date(time).getTime() ? absolute.format(time) : undefined }, text);
}

/**
 * "struct Moon::BoxCollider2DComponent" gives "Box Collider 2D", and "bVisible" gives "Visible".
 * @param {string} key
 */
export const inWords = (key) =>
  key
    .replace(/^.*::/, '')
    .replace(/^(b|m_)(?=[A-Z])/, '')
    .replace(/(?<=.)Component(?!s)/, '')
    .replace(/([a-z])([A-Z]|\dD)/g, '$1 $2')
    .replace(/([A-Z])([A-Z][a-z])/g, '$1 $2')
    .replaceAll('_', ' ');

/** @type {(label: string, value: string, oninput: (text: string) => void, props?: Props) => Child} */
export function searchBox(label, value, oninput, props) {
  /** @param {{target: HTMLInputElement}} event */
  const typing = ({ target }) => {
    oninput(target.value);
    redraw();
  };
  const own = { type: 'search', placeholder: label, 'aria-label': label, value, oninput: typing };
  return h('label.search', null, icon('search'), h('input', { ...own, ...props }));
}

/**
 * One of a few choices, as buttons side by side.
 * @type {<T>(label: string, choices: [T, string][], chosen: T, choose: (value: T) => void) => Child}
 */
export const segments = (label, choices, chosen, choose) =>
  h(
    'div.segments',
    { role: 'group', 'aria-label': label },
    choices.map(([value, text]) =>
      button(text, () => choose(value), { 'aria-pressed': value === chosen }),
    ),
  );
