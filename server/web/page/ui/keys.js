// Which command a key means, given where the focus is, and the list of keys.

import { shift } from './actions.js';
import { COMMANDS } from './commands.js';
import { abandonDraft, draftState, h, redraw } from './dom.js';
import { dialog } from './widgets.js';

/** @import {Command} from './commands.js' */
/** @import {Editor} from './editor.js' */

const PAN_PIXELS = 60;
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const GESTURES = [
  ['Move the selection, or pan', 'Arrows'],
  ['Move it ten times as far', 'Shift+Arrows'],
  ['Select an area', 'Shift+Drag'],
  ['Snap, or do not', 'Ctrl+Drag'],
  ['Pan or orbit over anything', 'Alt+Drag'],
  ['Pan in 3D', 'Alt+Shift+Drag'],
];

/** @type {(direction: number[], event: KeyboardEvent, editor: Editor) => void} */
function nudge([x, y], { shiftKey, repeat }, editor) {
  const { lens } = editor.stage;
  const tops = editor.editable();
  const step = lens.gridStep / (shiftKey ? 1 : 10);
  if (tops.length === 0) lens.pan([-x * PAN_PIXELS, -y * PAN_PIXELS]);
  else
    shift(
      editor,
      'Move',
      tops,
      tops.map(() => [x * step, y * step]),
      repeat,
    );
}

/** @param {KeyboardEvent} event */
export function keyName({ key = '', ctrlKey, metaKey, shiftKey }) {
  const letter = /^[a-z]$/i.test(key);
  return `${ctrlKey || metaKey ? 'Ctrl+' : ''}${shiftKey && letter ? 'Shift+' : ''}${letter ? key.toUpperCase() : key}`;
}

/**
 * A field keeps every key but undo and redo, which give up its typing if there is any, and are
 * otherwise the level's. The browser's own would show a value that the level does not have.
 * @type {(event: KeyboardEvent, target: Element, historic: boolean) => boolean}
 */
function isForField(event, target, historic) {
  const draft = draftState(target);
  // No field has a use for Ctrl+D, which would otherwise bookmark the page.
  if (draft === 'clean' && keyName(event) === 'Ctrl+D') return false;
  if (historic && draft === 'typing') {
    event.preventDefault();
    abandonDraft(target);
  }
  const typing = target.closest('input:not([type=checkbox]), textarea, select');
  return Boolean(typing) && !(historic && (draft === 'clean' || typing?.tagName === 'SELECT'));
}

/**
 * In a panel, a bare key is more likely to be stray typing than an edit.
 * @type {(command: Command, event: KeyboardEvent, target: Element) => boolean}
 */
function isMeant({ edits }, { repeat, ctrlKey, metaKey, key }, target) {
  const bare = !ctrlKey && !metaKey && key !== 'F2';
  return !edits || !(repeat || (bare && target.closest('.side') && !target.closest('.tree')));
}

/** @type {(event: KeyboardEvent, editor: Editor) => void} */
export function runCommandFor(event, editor) {
  const target = event.target instanceof Element ? event.target : document.body;
  const name = keyName(event);
  const command = COMMANDS.find(({ keys }) => keys.includes(name));
  if (event.defaultPrevented || event.altKey || document.querySelector('dialog[open]')) return;
  if (isForField(event, target, command?.bar === 'history')) return;
  if (name === 'Ctrl+C' && String(getSelection())) return;

  const arrow = target === editor.stage.element ? ARROWS[name] : undefined;
  if (!command && !arrow) return;
  event.preventDefault();
  if (editor.pointer.dragging && name !== 'Escape') return;
  if (arrow) nudge(arrow, event, editor);
  else if (command && isMeant(command, event, target) && (command.enabled?.(editor) ?? true))
    command.run(editor);
  redraw();
}

/** @param {Editor} editor */
export function keysDialog(editor) {
  /** @param {string[]} row */
  const rowView = ([label, keys]) => {
    const caps = keys.split(/\+(?=.)/).map((key) => h('kbd', null, key));
    return h('div', null, h('dt', null, label), h('dd', null, caps));
  };
  const rows = COMMANDS.flatMap(({ label, keys }) => (keys[0] ? [[label, keys[0]]] : []));
  return dialog(
    'Keys',
    () => (editor.showingKeys = false),
    h('dl.keys', null, [...rows, ...GESTURES].map(rowView)),
  );
}
