// A menu that opens beside its button and narrows as one types. Nothing is chosen but by a click or
// by Enter, so a stray key can never make an edit.

import { h, redraw } from './dom.js';
import { icon } from './widgets.js';

/** @import {Child, Props} from './dom.js' */
/** @import {IconName} from './widgets.js' */

/** @typedef {{label: string, run: () => unknown, icon?: IconName, hint?: string | false, disabled?: boolean, apart?: boolean}} Item `apart` puts a line above it. */

const WIDTH = 260;
const HEIGHT = 380;

/** @type {{title: string, items: Item[], style: Props, query: string, cursor: number} | null} */
let menu = null;

/**
 * @param {string} title
 * @param {Item[]} items
 * @param {{left: number, top: number, bottom: number}} anchor
 * @param {string} query
 */
export function openMenu(title, items, { left, top, bottom }, query = '') {
  const below = innerHeight - bottom > Math.min(HEIGHT, top);
  const style = {
    left: `${Math.max(8, Math.min(left, innerWidth - WIDTH - 8))}px`,
    [below ? 'top' : 'bottom']: `${below ? bottom + 4 : innerHeight - top + 4}px`,
    'max-height': `${Math.min(HEIGHT, below ? innerHeight - bottom : top) - 12}px`,
  };
  menu = { title, items, style, query, cursor: 0 };
  redraw();
}

/**
 * Typing on it opens the menu with what was typed.
 * @type {(label: string, items: () => Item[], props?: Props) => Child}
 */
export function menuButton(label, items, props) {
  /** @type {(event: Event, query?: string) => void} */
  const open = (event, query) => {
    event.preventDefault();
    const element = /** @type {HTMLElement} */ (event.currentTarget);
    openMenu(label, items(), element.getBoundingClientRect(), query);
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (/^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey) open(event, event.key);
  };
  const own = {
    type: 'button',
    'aria-label': label,
    'aria-haspopup': 'menu',
    onclick: open,
    onkeydown,
  };
  return h('button', { ...own, ...props }, icon('add'), label);
}

export function closeMenu() {
  // Closing gives the focus back, which must happen before an item moves it elsewhere.
  /** @type {HTMLDialogElement | null} */ (document.querySelector('dialog.menu'))?.close();
  menu = null;
  redraw();
}

/** @param {Item | undefined} item */
function choose(item) {
  if (!item || item.disabled) return;
  closeMenu();
  item.run();
}

/** @type {(item: Item, index: number, chosen: boolean) => Child} */
const itemView = (item, index, chosen) =>
  h(
    'li',
    {
      id: `menu-${index}`,
      role: 'menuitem',
      class: [chosen && 'chosen', item.apart && index > 0 && 'apart'].filter(Boolean).join(' '),
      'aria-disabled': item.disabled,
      onclick: () => choose(item),
      after: (/** @type {HTMLElement} */ element) =>
        chosen && element.scrollIntoView({ block: 'nearest' }),
    },
    item.icon && icon(item.icon),
    h('span', null, item.label),
    item.hint && h('small', null, item.hint),
  );

export function menuView() {
  const open = menu;
  if (!open) return null;
  const words = open.query.toLowerCase().split(/\s+/);
  const items = open.items.filter(({ label }) =>
    words.every((word) => label.toLowerCase().includes(word)),
  );
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    const step = event.key === 'ArrowDown' ? 1 : event.key === 'ArrowUp' ? items.length - 1 : 0;
    if (step || event.key === 'Enter') event.preventDefault();
    if (event.key === 'Enter') choose(items[open.cursor]);
    open.cursor = (open.cursor + step) % (items.length || 1);
    redraw();
  };
  /** @param {{target: HTMLInputElement}} event */
  const oninput = ({ target }) => {
    Object.assign(open, { query: target.value, cursor: 0 });
    redraw();
  };
  const props = {
    key: open,
    style: open.style,
    'aria-label': open.title,
    after: (/** @type {HTMLDialogElement} */ element) => element.open || element.showModal(),
    oncancel: closeMenu,
    onclick: (/** @type {Event} */ event) => event.target === event.currentTarget && closeMenu(),
  };
  const search = {
    'aria-label': 'Filter',
    'aria-activedescendant': `menu-${open.cursor}`,
    autocomplete: 'off',
  };
  return h(
    'dialog.menu',
    props,
    h('input', { ...search, placeholder: open.title, value: open.query, oninput, onkeydown }),
    h(
      'ul',
      { role: 'menu' },
      items.map((item, i) => itemView(item, i, i === open.cursor)),
    ),
    items.length === 0 &&
      h('p', null, open.items.length > 0 ? 'Nothing matches.' : 'There is nothing to add.'),
  );
}
