// The buttons of the editor's commands.

import { COMMANDS } from './commands.js';
import { h, redraw } from './dom.js';
import { button, icon, iconButton } from './widgets.js';

/** @import {Command} from './commands.js' */
/** @import {Child} from './dom.js' */
/** @import {Editor} from './editor.js' */

/** @type {(editor: Editor, command: Command) => Child} */
function control(editor, { label, keys, icon: name, enabled, pressed, run }) {
  // Not `disabled`, which would drop the keyboard's focus when Delete has done its work.
  const props = {
    title: keys[0] ? `${label} (${keys[0]})` : label,
    'aria-pressed': pressed?.(editor),
    'aria-disabled': enabled && !enabled(editor),
  };
  const action = () => {
    if (enabled?.(editor) ?? true) run(editor);
    redraw();
  };
  return name
    ? iconButton(name, label, action, props)
    : button(label, action, { ...props, class: 'tool' });
}

/** @type {(editor: Editor, bar: Command['bar']) => Child} */
export const controls = (editor, bar) =>
  COMMANDS.filter((command) => command.bar === bar).map((command) => control(editor, command));

/** @param {Editor} editor */
export function toolbars(editor) {
  /** @type {(name: string, label: string, ...content: Child[]) => Child} */
  const bar = (name, label, ...content) =>
    h('div.toolbar', { class: name, role: 'group', 'aria-label': label }, content);
  const lock = editor.level.presence.foreignLock();
  const why = editor.level.archived ? 'Archived' : lock ? `Locked by ${lock.user}` : 'View only';
  const editing = editor.mayEdit()
    ? bar(
        'edit',
        'Edit',
        controls(editor, 'tool'),
        h('hr'),
        controls(editor, 'edit'),
        h('hr'),
        controls(editor, 'history'),
      )
    : bar('edit readonly', why, icon('lock'), why);
  return [
    !editor.history.past && editing,
    bar('plane', 'Seen from', controls(editor, 'plane')),
    bar('view', 'View', controls(editor, 'view')),
  ];
}
