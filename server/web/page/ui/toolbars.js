// The buttons of the editor's commands.

import { COMMANDS } from './commands.js';
import { h, redraw } from './dom.js';
import { button, icon, iconButton } from './widgets.js';

/** @import {Command} from './commands.js' */
/** @import {Child} from './dom.js' */
/** @import {Editor} from './editor.js' */

/** @type {<T>(subject: T, command: Command<T>) => Child} */
function control(subject, { label, keys, icon: name, enabled, pressed, run }) {
  // Not `disabled`, which would drop the keyboard's focus when Delete has done its work.
  const props = {
    title: keys[0] ? `${label} (${keys[0]})` : label,
    'aria-pressed': pressed?.(subject),
    'aria-disabled': enabled && !enabled(subject),
  };
  const action = () => {
    if (enabled?.(subject) ?? true) run(subject);
    redraw();
  };
  return name
    ? iconButton(name, label, action, props)
    : button(label, action, { ...props, class: 'tool' });
}

/** @type {<T>(subject: T, commands: Command<T>[], name: Command['bar']) => Child} */
const controlsOf = (subject, commands, name) =>
  commands.filter(({ bar }) => bar === name).map((command) => control(subject, command));

/** @type {(editor: Editor, name: Command['bar']) => Child} */
export const controls = (editor, name) => controlsOf(editor, COMMANDS, name);

/** @type {(name: string, label: string, ...content: Child[]) => Child} */
export const toolbar = (name, label, ...content) =>
  h('div.toolbar', { class: name, role: 'group', 'aria-label': label }, content);

/** @type {<T>(subject: T, commands: Command<T>[]) => Child} */
export const viewBars = (subject, commands) => [
  toolbar('plane', 'Seen from', controlsOf(subject, commands, 'plane')),
  toolbar('view', 'View', controlsOf(subject, commands, 'view')),
];

/** @param {Editor} editor */
export function toolbars(editor) {
  const why = editor.barrier ?? `Locked by ${editor.level.presence.foreignLock()?.user}`;
  const editing = editor.mayEdit()
    ? toolbar(
        'edit',
        'Edit',
        controls(editor, 'tool'),
        h('hr'),
        controls(editor, 'edit'),
        h('hr'),
        controls(editor, 'history'),
      )
    : toolbar('edit readonly', why, icon('lock'), why);
  return [!editor.history.past && editing, viewBars(editor, COMMANDS)];
}
