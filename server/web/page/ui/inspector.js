// The selected entity's components, or the scene's settings, as fields typed by the schema.

import { componentName, holdsComponents } from '../canvas/looks.js';
import { nameAll } from '../model/edits.js';
import { samePath, SETTINGS_ID } from '../model/entity.js';
import { componentsPath, describe, isBasic, missingParts } from '../model/schema.js';
import { h, redraw } from './dom.js';
import { fieldView } from './fields.js';
import { attempt } from './notices.js';
import { entityIcon } from './tree.js';
import { button, emptyState, icon, iconButton, inWords, when } from './widgets.js';

/** @import {Figure} from '../canvas/figure.js' */
/** @import {Layout} from '../canvas/layout.js' */
/** @import {Field} from '../model/schema.js' */
/** @import {Child} from './dom.js' */
/** @import {Editor} from './editor.js' */
/** @import {Context} from './fields.js' */

/** @type {(field: Field, context: Context, label: string) => Child} */
function addMenu(field, context, label) {
  const missing = missingParts(field);
  if (missing.length === 0 || context.readOnly) return null;
  /** @param {{target: HTMLSelectElement}} event */
  const onchange = ({ target }) => {
    const [key, value] = missing[target.selectedIndex - 1] ?? [];
    if (key) context.set([...field.path, key], value);
  };
  return h(
    'select.add',
    { 'aria-label': label, value: '', onchange, onkeydown: openByArrow },
    h('option', { value: '' }, `${label}…`),
    missing.map(([key]) => h('option', { value: key }, inWords(key))),
  );
}

/**
 * An arrow key on a closed menu would choose its first item unseen.
 * @param {KeyboardEvent & {target: HTMLSelectElement}} event
 */
function openByArrow(event) {
  if (!event.key.startsWith('Arrow') || !event.target.showPicker) return;
  event.preventDefault();
  event.target.showPicker();
}

/** @type {(component: Field, context: Context, editor: Editor) => Child} */
function componentView(component, context, { folded }) {
  const { key, path, value, parts } = component;
  const title = inWords(componentName(key, value));
  const open = !folded.has(key);
  const fold = () => {
    if (!folded.delete(key)) folded.add(key);
    redraw();
  };
  const fixed =
    context.readOnly || context.entity.id === SETTINGS_ID || isBasic(context.scene.schema, key);
  return h(
    'section.component',
    { key, 'aria-label': title },
    h(
      'h3',
      null,
      button([icon('chevron'), title], fold, { class: 'fold', 'aria-expanded': open }),
      !fixed && iconButton('close', `Remove ${title}`, () => context.set(path, undefined)),
    ),
    open && [
      parts?.map((part) => fieldView(part, context)),
      addMenu(component, context, 'Add a field'),
    ],
  );
}

/** @type {(holder: Field, context: Context, editor: Editor) => Child} */
function componentsView(holder, context, editor) {
  const home = componentsPath(context.scene.schema);
  const parts = holder.parts ?? [];
  // The id is in the heading, and the settings' entity list is always empty.
  const loose = parts
    .filter((part) => !part.parts && part.value !== context.entity.id)
    .filter(({ value }) => !Array.isArray(value) || value.length > 0)
    .map((part) => fieldView(part, context));
  /** @param {Field} part */
  const nested = (part) => {
    const holds = holdsComponents(part.key, part.value) || samePath(part.path, home);
    return (holds ? componentsView : componentView)(part, context, editor);
  };
  const adding = context.entity.id === SETTINGS_ID ? 'Add a setting' : 'Add a component';
  return [
    loose.length > 0 && h('section.component.loose', null, loose),
    parts.filter((part) => part.parts).map(nested),
    samePath(holder.path, home) && addMenu(holder, context, adding),
  ];
}

/** @type {(figure: Figure, editor: Editor) => Child} */
function heading(figure, editor) {
  const { level, connection } = editor;
  const { id, name, provisional } = figure.entity;
  const lock = level.locks.get(id);
  /** @param {string} type */
  const ask = (type) => () => attempt(() => level.ask(type, { entities: [id] }));
  const mayUnlock =
    editor.mayEdit() && (lock?.user === connection.user || connection.role === 'admin');
  return [
    h(
      'header.subject',
      null,
      entityIcon(figure),
      h('div', null, h('h2', null, name || 'Unnamed'), h('code', null, id)),
      !lock &&
        !provisional &&
        editor.mayEdit() &&
        iconButton('lock', 'Lock for an hour', ask('lock')),
    ),
    lock &&
      h(
        'p.note',
        null,
        icon('lock'),
        h(
          'span',
          null,
          `Locked by ${lock.user === connection.user ? 'you' : lock.user}. Ends `,
          when(lock.expires),
          '.',
        ),
        mayUnlock && button('Unlock', ask('unlock')),
      ),
    level.conflicts.some(({ entity }) => entity === id) &&
      h(
        'p.note.warn',
        null,
        icon('warning'),
        h('span', null, 'A change to this is waiting.'),
        button('Review', () => editor.showTab('conflicts')),
      ),
  ];
}

/** @type {(editor: Editor, layout: Layout) => Child} */
export function inspectorView(editor, { scene }) {
  const { selected } = editor;
  if (selected.length > 1) {
    const title = nameAll(selected.map(({ entity }) => entity));
    return emptyState(
      'duplicate',
      title,
      editor.mayEdit() && 'Move, duplicate or delete them together.',
    );
  }
  /** @type {Figure | undefined} */
  const figure = selected[0];
  const entity = figure?.entity ?? scene.settings;
  /** @type {Context} */
  const context = {
    scene,
    entity,
    radiansPath: figure?.look.radiansPath ?? [],
    readOnly: !editor.mayEdit(entity.id),
    set: (path, to) => editor.edits.set(entity, path, to),
    goTo: (id) => editor.goTo(id),
  };
  const revision = editor.history.past?.revision ?? editor.level.revision;
  const about = h('span', null, `Revision ${revision} · ${scene.schema.Schema} schema`);
  return h(
    'div',
    { key: entity.id },
    figure
      ? heading(figure, editor)
      : h('header.subject', null, icon('mesh'), h('div', null, h('h2', null, entity.name), about)),
    h(
      'div',
      { key: 'components' },
      componentsView(describe(scene.schema, entity), context, editor),
    ),
    !figure &&
      emptyState('sprite', 'Nothing is selected', 'Choose an entity on the canvas or in the list.'),
  );
}
