// One table of the editor's commands, which gives the keys, the toolbars and the menus.

import { arrange, copy, cut, duplicate, layoutOf, paste, remove } from './actions.js';
import { download } from './files.js';
import { openMenu } from './menu.js';
import { attempt, notify } from './notices.js';
import { create, startItems } from './starts.js';
import { VIEW_COMMANDS } from './viewing.js';

/** @import {Tool} from '../canvas/handles.js' */
/** @import {Editor, Tab} from './editor.js' */
/** @import {Item} from './menu.js' */
/** @import {IconName} from './widgets.js' */

/**
 * @template [T=Editor]
 * @typedef {object} Command
 * @property {string} label
 * @property {string[]} keys The first is the one that is shown. Ctrl also stands for ⌘.
 * @property {(subject: T) => unknown} run
 * @property {(subject: T) => boolean} [enabled]
 * @property {(subject: T) => boolean} [pressed]
 * @property {IconName} [icon]
 * @property {'tool' | 'edit' | 'history' | 'plane' | 'view' | 'arrange'} [bar]
 * @property {boolean} [edits] Its key works only from the canvas, the tree or a toolbar, and once.
 */

/** @param {Editor} editor */
const mayEdit = (editor) => editor.mayEdit();
/** @param {Editor} editor */
const hasSelection = (editor) => editor.selected.length > 0;
/** @param {Editor} editor */
const mayEditSelection = (editor) =>
  editor.selected.some(({ entity }) => editor.mayEdit(entity.id));

/** @param {Editor} editor */
function stepBack(editor) {
  if (editor.pointer.dragging) editor.pointer.cancel();
  else if (editor.selected.length > 0) editor.select([]);
  else editor.history.leave();
}

/** @param {Editor} editor */
function search(editor) {
  if (!document.getElementById('search')) editor.showTab('entities');
  queueMicrotask(() =>
    /** @type {HTMLInputElement} */ (document.getElementById('search')).select(),
  );
}

/** @type {(editor: Editor, title: string, items: Item[]) => void} */
function menuUnder(editor, title, items) {
  const anchor = document.querySelector(`.toolbar [aria-label="${title}"]`) ?? editor.stage.element;
  openMenu(title, items, anchor.getBoundingClientRect());
}

/** @type {(editor: Editor, command: Command) => Item} */
const itemOf = (editor, { label, keys, icon, enabled, run }) => ({
  label,
  icon,
  hint: keys[0],
  disabled: enabled && !enabled(editor),
  run: () => run(editor),
});

/** @type {(tool: Tool, label: string, key: string) => Command} */
const toolCommand = (tool, label, key) => ({
  label,
  keys: [key],
  icon: tool,
  bar: 'tool',
  run: ({ stage }) => (stage.tool = tool),
  pressed: ({ stage }) => stage.tool === tool,
});

/** @type {(tab: Tab, label: string) => Command} */
const tabCommand = (tab, label) => ({
  label,
  keys: [label[0]],
  run: (editor) => {
    editor.showTab(tab);
    document.getElementById(`tab-${tab}`)?.focus();
  },
});

/** @type {(label: string, icon: IconName, axis: number, share?: number) => Command} */
const arrangeCommand = (label, icon, axis, share) => ({
  label,
  keys: [],
  icon,
  bar: 'arrange',
  enabled: (editor) =>
    !editor.stage.orbiting && editor.editable().length > (share === undefined ? 2 : 1),
  run: (editor) => arrange(editor, axis, share),
});

/** @type {(verb: 'undo' | 'redo', label: string, past: string, keys: string[]) => Command} */
const historyCommand = (verb, label, past, keys) => ({
  label,
  keys,
  icon: verb,
  bar: 'history',
  enabled: (editor) =>
    editor.mayEdit() && editor.edits.stack[verb === 'undo' ? 'done' : 'undone'].length > 0,
  run: ({ edits }) => notify({ text: `${past} “${edits.stack[verb]()}”.`, topic: 'undo' }),
});

/** @type {Command[]} */
const MORE = [
  {
    label: 'Rename',
    keys: ['F2'],
    edits: true,
    enabled: mayEditSelection,
    run: ({ tree, selected }) => tree.rename(selected[0].entity.id),
  },
  { label: 'Copy', keys: ['Ctrl+C'], enabled: hasSelection, run: copy },
  {
    label: 'Cut',
    keys: ['Ctrl+X'],
    edits: true,
    enabled: mayEditSelection,
    run: cut,
  },
  { label: 'Paste', keys: ['Ctrl+V'], edits: true, enabled: mayEdit, run: paste },
  {
    label: 'Select all',
    keys: ['Ctrl+A'],
    run: (editor) => editor.select(editor.tree.found ?? layoutOf(editor).figures.keys()),
  },
  {
    label: 'Download the scene',
    keys: [],
    run: ({ connection, level }) => attempt(() => download(connection, level.uid)),
  },
];

/** @type {Command[]} */
export const COMMANDS = [
  toolCommand('move', 'Move', 'W'),
  toolCommand('rotate', 'Rotate', 'E'),
  toolCommand('scale', 'Scale', 'R'),
  {
    label: 'Snap',
    keys: ['S'],
    icon: 'snap',
    bar: 'tool',
    run: (editor) => (editor.snapping = !editor.snapping),
    pressed: (editor) => editor.snapping,
  },
  {
    label: 'New entity',
    keys: ['Shift+N'],
    icon: 'add',
    bar: 'edit',
    edits: true,
    enabled: mayEdit,
    run: (editor) => menuUnder(editor, 'New entity', startItems(editor)),
  },
  {
    label: 'New entity, like the last',
    keys: ['N'],
    edits: true,
    enabled: mayEdit,
    run: (editor) => create(editor),
  },
  {
    label: 'Duplicate',
    keys: ['Ctrl+D'],
    icon: 'duplicate',
    bar: 'edit',
    edits: true,
    enabled: mayEditSelection,
    run: duplicate,
  },
  {
    label: 'Delete',
    keys: ['Delete', 'Backspace'],
    icon: 'delete',
    bar: 'edit',
    edits: true,
    enabled: mayEditSelection,
    run: remove,
  },
  {
    label: 'More',
    keys: [],
    icon: 'more',
    bar: 'edit',
    run: (editor) =>
      menuUnder(
        editor,
        'More',
        MORE.map((command) => itemOf(editor, command)),
      ),
  },
  ...MORE,
  historyCommand('undo', 'Undo', 'Undid', ['Ctrl+Z']),
  historyCommand('redo', 'Redo', 'Redid', ['Ctrl+Shift+Z', 'Ctrl+Y']),
  arrangeCommand('Align left', 'left', 0, 0),
  arrangeCommand('Align centres', 'centres', 0, 0.5),
  arrangeCommand('Align right', 'right', 0, 1),
  arrangeCommand('Align top', 'top', 1, 0),
  arrangeCommand('Align middles', 'middles', 1, 0.5),
  arrangeCommand('Align bottom', 'bottom', 1, 1),
  arrangeCommand('Distribute across', 'across', 0),
  arrangeCommand('Distribute down', 'down', 1),
  ...VIEW_COMMANDS,
  { label: 'Search', keys: ['/'], run: search },
  { label: 'Go to the canvas', keys: ['V'], run: ({ stage }) => stage.element.focus() },
  tabCommand('inspector', 'Inspector'),
  tabCommand('history', 'History'),
  tabCommand('conflicts', 'Conflicts'),
  { label: 'Cancel, deselect, back to live', keys: ['Escape'], run: stepBack },
  {
    label: 'Keys',
    keys: ['?'],
    icon: 'keys',
    bar: 'view',
    run: (editor) => (editor.showingKeys = true),
  },
];
