// One table of the editor's commands, which gives the keys, the toolbars and the list of keys.

import { boundsOf } from '../canvas/layout.js';
import { h, redraw } from './dom.js';
import { button, dialog, iconButton } from './widgets.js';

/** @import {Plane} from '../canvas/figure.js' */
/** @import {Scene} from '../model/types.js' */
/** @import {Child} from './dom.js' */
/** @import {Editor, Tab} from './editor.js' */
/** @import {IconName} from './widgets.js' */

/**
 * @typedef {object} Command
 * @property {string} label
 * @property {string[]} keys The first is the one that is shown. Ctrl also stands for ⌘.
 * @property {(editor: Editor) => unknown} run
 * @property {(editor: Editor) => boolean} [enabled]
 * @property {(editor: Editor) => boolean} [pressed]
 * @property {IconName} [icon]
 * @property {'edit' | 'plane' | 'view'} [bar]
 */

const PAN_PIXELS = 60;
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {Editor} editor */
const sceneOf = (editor) => /** @type {Scene} */ (editor.layout?.scene);
/** @param {Editor} editor */
const mayEdit = (editor) => editor.mayEdit();
/** @param {Editor} editor */
const mayEditSelection = (editor) =>
  editor.selected.some(({ entity }) => editor.mayEdit(entity.id));

/** @param {Editor} editor */
function duplicate(editor) {
  editor.select(
    editor.editable().map((original) => editor.edits.create(sceneOf(editor), original)),
  );
}

/** @param {Editor} editor */
function create(editor) {
  editor.goTo(editor.edits.create(sceneOf(editor)));
  editor.showTab('inspector');
}

/** @param {Editor} editor */
function stepBack(editor) {
  if (editor.pointer.dragging) editor.pointer.cancel();
  else if (editor.selected.length > 0) editor.select([]);
  else editor.history.leave();
}

/** @param {Editor} editor */
function search(editor) {
  if (!document.getElementById('search')) editor.showTab('entities');
  queueMicrotask(() => document.getElementById('search')?.focus());
}

/** @type {(plane: Plane, label: string, key: string) => Command} */
const planeCommand = (plane, label, key) => ({
  label,
  keys: [key],
  bar: 'plane',
  run: (editor) => (editor.plane = plane),
  pressed: (editor) => editor.plane === plane,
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

/** @type {Command[]} */
const COMMANDS = [
  { label: 'New entity', keys: ['N'], icon: 'add', bar: 'edit', enabled: mayEdit, run: create },
  {
    label: 'Duplicate',
    keys: ['Ctrl+D'],
    icon: 'duplicate',
    bar: 'edit',
    enabled: mayEditSelection,
    run: duplicate,
  },
  {
    label: 'Delete',
    keys: ['Delete', 'Backspace'],
    icon: 'delete',
    bar: 'edit',
    enabled: mayEditSelection,
    run: (editor) => editor.edits.delete(sceneOf(editor), editor.editable()),
  },
  {
    label: 'Undo',
    keys: ['Ctrl+Z'],
    icon: 'undo',
    bar: 'edit',
    enabled: mayEdit,
    run: ({ edits }) => edits.undo(),
  },
  {
    label: 'Redo',
    keys: ['Ctrl+Shift+Z', 'Ctrl+Y'],
    icon: 'redo',
    bar: 'edit',
    enabled: (editor) => editor.mayEdit() && editor.edits.canRedo,
    run: ({ edits }) => edits.redo(),
  },
  planeCommand('front', 'Front', '1'),
  planeCommand('top', 'Top', '2'),
  planeCommand('side', 'Side', '3'),
  {
    label: 'Zoom out',
    keys: ['-'],
    icon: 'minus',
    bar: 'view',
    run: ({ stage }) => stage.zoom(2 / 3),
  },
  {
    label: 'Zoom in',
    keys: ['+', '='],
    icon: 'add',
    bar: 'view',
    run: ({ stage }) => stage.zoom(3 / 2),
  },
  {
    label: 'Fit the level',
    keys: ['0'],
    icon: 'fit',
    bar: 'view',
    run: ({ stage }) => stage.fit(),
  },
  {
    label: 'Fit the selection',
    keys: ['F'],
    run: ({ stage, selected }) => stage.fit(selected.length > 0 ? boundsOf(selected) : undefined),
  },
  {
    label: 'Colliders and markers',
    keys: ['G'],
    icon: 'guides',
    bar: 'view',
    run: ({ stage }) => (stage.guides = !stage.guides),
    pressed: ({ stage }) => stage.guides,
  },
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

const GESTURES = [
  ['Move the selection, or pan', 'Arrows'],
  ['Move it ten times as far', 'Shift+Arrows'],
  ['Select an area', 'Shift+Drag'],
  ['Snap to the grid', 'Ctrl+Drag'],
  ['Pan over anything', 'Alt+Drag'],
];

/** @type {(command: Command, editor: Editor) => void} */
function run(command, editor) {
  if (command.enabled?.(editor) ?? true) command.run(editor);
  redraw();
}

/** @type {(direction: number[], far: boolean, editor: Editor) => void} */
function nudge([x, y], far, editor) {
  const { viewport } = editor.stage;
  const move = editor.beginMove();
  const step = viewport.gridStep / (far ? 1 : 10);
  move?.to([x * step, y * step], viewport.gridStep / 10_000);
  move?.send();
  if (!move) viewport.pan([-x * PAN_PIXELS, -y * PAN_PIXELS]);
  redraw();
}

/** @param {KeyboardEvent} event */
function keyName({ key, ctrlKey, metaKey, shiftKey }) {
  const control = ctrlKey || metaKey ? `Ctrl+${shiftKey ? 'Shift+' : ''}` : '';
  return control + (key?.length === 1 ? key.toUpperCase() : key);
}

/** @type {(event: KeyboardEvent, editor: Editor) => void} */
export function runCommandFor(event, editor) {
  const { target, shiftKey, repeat } = event;
  const name = keyName(event);
  const typing =
    target instanceof Element &&
    target.closest('input:not([type=checkbox]), textarea, select, dialog');
  if (typing || event.defaultPrevented || event.altKey) return;
  if (editor.pointer.dragging && name !== 'Escape') return;

  const command = COMMANDS.find(({ keys }) => keys.includes(name));
  const arrow = target === editor.stage.element ? ARROWS[name] : undefined;
  if (command || arrow) event.preventDefault();
  if (arrow) nudge(arrow, shiftKey, editor);
  else if (command && !(repeat && command.bar === 'edit')) run(command, editor);
}

/** @param {Editor} editor */
export function toolbars(editor) {
  /** @param {Command} command */
  const control = (command) => {
    const { label, keys, icon, enabled, pressed } = command;
    // Not `disabled`, which would drop the keyboard's focus when Delete has done its work.
    const props = {
      title: `${label} (${keys[0]})`,
      'aria-pressed': pressed?.(editor),
      'aria-disabled': enabled && !enabled(editor),
    };
    const action = () => run(command, editor);
    return icon
      ? iconButton(icon, label, action, props)
      : button(label, action, { ...props, class: 'tool' });
  };
  /** @type {(name: Command['bar'], label: string) => Child} */
  const bar = (name, label) =>
    h(
      'div.toolbar',
      { class: name, role: 'group', 'aria-label': label },
      COMMANDS.filter((command) => command.bar === name).map(control),
    );
  const readOnly = h(
    'div.toolbar.edit.readonly',
    null,
    editor.level.archived ? 'Archived' : 'View only',
  );
  return [
    !editor.history.past && (editor.writable ? bar('edit', 'Edit') : readOnly),
    bar('plane', 'Seen from'),
    bar('view', 'View'),
  ];
}

/** @param {Editor} editor */
export function keysDialog(editor) {
  /** @param {string[]} row */
  const rowView = ([label, keys]) => {
    const caps = keys.split(/\+(?=.)/).map((key) => h('kbd', null, key));
    return h('div', null, h('dt', null, label), h('dd', null, caps));
  };
  const rows = [...COMMANDS.map(({ label, keys }) => [label, keys[0]]), ...GESTURES];
  return dialog('Keys', () => (editor.showingKeys = false), h('dl.keys', null, rows.map(rowView)));
}
