// The selected entities' components, or the scene's settings, as fields typed by the schema. Of
// several entities it shows what all of them have.

import { isRadians } from '../canvas/looks.js';
import { componentsOf, holdsComponents, kindOf } from '../model/components.js';
import { changeOf } from '../model/diff.js';
import { nameAll } from '../model/edits.js';
import { samePath, SETTINGS_ID, valueAt } from '../model/entity.js';
import { addition, componentOffers, fieldOffers } from '../model/offers.js';
import { componentsPath, describe } from '../model/schema.js';
import { entitiesOf, reparent } from './actions.js';
import { h, redraw } from './dom.js';
import { fieldView, isShown } from './fields.js';
import { menuButton } from './menu.js';
import { attempt } from './notices.js';
import { controls } from './toolbars.js';
import { entityIcon } from './rows.js';
import { button, emptyState, icon, iconButton, inWords, when } from './widgets.js';

/** @import {Figure} from '../canvas/figure.js' */
/** @import {Layout} from '../canvas/layout.js' */
/** @import {Offer} from '../model/catalog.js' */
/** @import {Field} from '../model/schema.js' */
/** @import {Entity, Path, Value} from '../model/types.js' */
/** @import {Child} from './dom.js' */
/** @import {Editor} from './editor.js' */
/** @import {Context, Update} from './fields.js' */

/** @param {Path} path */
const fieldName = (path) =>
  inWords(String(path.at(/^(Data|Value)$/.test(path.at(-1) ?? '') ? -2 : -1)));

/**
 * Each entity gets what is offered to it under the chosen name, so each has an id of its own.
 * @type {(label: string, context: Context, editor: Editor, offers: (entity: Entity) => Offer[]) => Child}
 */
function addMenu(label, { entities, readOnly }, editor, offers) {
  /** @param {string} name */
  const add = (name) => {
    const changes = entities.flatMap((entity) =>
      addition(
        entity,
        offers(entity).filter((offer) => offer.name === name),
      ),
    );
    editor.edits.submit(`Add ${inWords(name)} to ${nameAll(entities)}`, changes);
  };
  const items = () => {
    const names = new Set(
      entities.slice(0, 100).flatMap((entity) => offers(entity).map(({ name }) => name)),
    );
    return [...names].map((name) => ({ label: inWords(name), run: () => add(name) }));
  };
  return !readOnly && menuButton(label, items, { class: 'add' });
}

/** @type {(component: Field, context: Context, editor: Editor) => Child} */
function componentView(component, context, editor) {
  const { key, path, value, parts } = component;
  const { folded, level } = editor;
  const kind = kindOf(key, value);
  // An item of a list of components states its kind and its key, which are not for editing.
  const fields = (parts ?? []).filter(
    (part) =>
      isShown(part, context) && (kind === key || (part.value !== kind && part.value !== key)),
  );
  if (parts?.length && fields.length === 0 && kind === key) return null;
  const title = inWords(kind);
  const fold = () => {
    if (!folded.delete(key)) folded.add(key);
    redraw();
  };
  // What every new entity gets is not offered for removal.
  const basic = componentsOf(level.defaults.entity).some((held) => held.kind === kind);
  const fixed = context.readOnly || context.entities[0].id === SETTINGS_ID || basic;
  /** @param {Entity} entity */
  const offers = (entity) => fieldOffers(editor.knowledge, entity, path);
  /** @param {Field} field */
  const choices = (field) =>
    /\.(png|jpe?g)$/i.test(String(field.value)) || /^texture_?(file)?path$/i.test(field.key)
      ? [
          ...new Set([
            ...editor.textures.names,
            ...editor.knowledge.catalog.choices(kind, field.key),
          ]),
        ]
      : editor.knowledge.catalog.choices(kind, field.key);
  return h(
    'section.component',
    { key, 'aria-label': title },
    h(
      'h3',
      null,
      button([icon('chevron'), title], fold, { class: 'fold', 'aria-expanded': !folded.has(key) }),
      !fixed && iconButton('close', `Remove ${title}`, () => context.update(path, () => undefined)),
    ),
    !folded.has(key) && [
      fields.map((part) => fieldView(part, { ...context, choices })),
      !context.readOnly &&
        offers(context.entities[0]).length > 0 &&
        addMenu('Add a field', context, editor, offers),
    ],
  );
}

/** @type {(holder: Field, context: Context, editor: Editor) => Child} */
function componentsView(holder, context, editor) {
  const home = componentsPath(context.scene.schema);
  const parts = (holder.parts ?? []).filter((part) => isShown(part, context));
  // The id is in the heading, and the settings' entity list is always empty.
  const loose = parts
    .filter((part) => !part.parts && part.value !== context.entities[0].id)
    .filter(({ value }) => !Array.isArray(value) || value.length > 0)
    .map((part) => fieldView(part, context));
  /** @param {Field} part */
  const nested = (part) => {
    const holds = holdsComponents(part.key, part.value) || samePath(part.path, home);
    return (holds ? componentsView : componentView)(part, context, editor);
  };
  return [
    loose.length > 0 && h('section.component.loose', null, loose),
    parts.filter((part) => part.parts).map(nested),
  ];
}

/** @type {(figure: Figure, editor: Editor) => Child} */
function heading(figure, editor) {
  const { level, connection } = editor;
  const { id, name, provisional } = figure.entity;
  const lock = level.presence.locks.get(id);
  /** @param {string} type */
  const ask = (type) => () => attempt(() => level.ask(type, { entities: [id] }));
  const mayUnlock =
    editor.mayEdit() && (lock?.user === connection.user || connection.role === 'admin');
  const owner = lock?.user === connection.user ? 'you' : lock?.user;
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
        h('span', null, `Locked by ${owner}. Ends `, when(lock.expires), '.'),
        mayUnlock && button('Unlock', ask('unlock')),
      ),
    level.conflicts.entities.has(id) &&
      h(
        'p.note.warn',
        null,
        icon('warning'),
        h('span', null, 'A change to this is waiting.'),
        button('Review', () => editor.inbox.showEntity(id)),
      ),
  ];
}

/** @type {(editor: Editor, layout: Layout, entities: Entity[]) => Context} */
function contextFor(editor, { scene, conventions }, entities) {
  const { selected, edits } = editor;
  const rotation = selected[0]?.look.rotationPath ?? [];
  /** @type {(entity: Entity, path: Path, update: Update) => Value | undefined} */
  const updated = (entity, path, update) => update(valueAt(entity, path) ?? null);
  /** @param {Path} path */
  const setting = (path) => `Set ${fieldName(path)} of ${nameAll(entities)}`;
  return {
    scene,
    entities,
    defaults: editor.level.defaults,
    radiansPath: isRadians(rotation, valueAt(entities[0], rotation), conventions) ? rotation : [],
    readOnly: !entities.every(({ id }) => editor.mayEdit(id)),
    choices: () => [],
    update: (path, update, repeated) => {
      const changes = entities.flatMap((entity) =>
        changeOf(entity, path, updated(entity, path, update)),
      );
      const removal =
        changes[0]?.kind === 'Remove' && `Remove ${fieldName(path)} from ${nameAll(entities)}`;
      edits.submit(removal || setting(path), changes, repeated);
    },
    begin: (path) => {
      const gesture = edits.begin(setting(path));
      return {
        show: (update) =>
          gesture.show(
            entities.map((entity) => ({ entity, path, to: updated(entity, path, update) ?? null })),
          ),
        end: () => gesture.end(),
        cancel: () => gesture.cancel(),
      };
    },
    reparent: (parent) => reparent(editor, selected, parent),
    goTo: (id) => editor.goTo(id),
  };
}

/** @type {(editor: Editor, layout: Layout) => Child} */
export function inspectorView(editor, layout) {
  const { selected } = editor;
  const { scene } = layout;
  const entities = selected.length > 0 ? entitiesOf(selected) : [scene.settings];
  const context = contextFor(editor, layout, entities);
  const revision = editor.history.past?.revision ?? editor.level.revision;
  const about =
    selected.length > 0
      ? 'What they have in common'
      : `Revision ${revision} · ${scene.schema.Schema} schema`;
  const home = selected.length > 0 ? componentsPath(scene.schema) : [];
  /** @param {Entity} entity */
  const offers = (entity) => componentOffers(editor.knowledge, entity, home);
  return h(
    'div',
    { key: selected.length > 1 ? editor.selection : entities[0].id },
    selected.length === 1
      ? heading(selected[0], editor)
      : h(
          'header.subject',
          null,
          icon(selected.length > 0 ? 'duplicate' : 'mesh'),
          h('div', null, h('h2', null, nameAll(entities)), h('span', null, about)),
        ),
    selected.length > 1 &&
      editor.mayEdit() &&
      h('div.arrange', { role: 'group', 'aria-label': 'Arrange' }, controls(editor, 'arrange')),
    h(
      'div',
      { key: 'components' },
      componentsView(describe(scene.schema, entities[0]), context, editor),
    ),
    selected.length > 0
      ? addMenu('Add a component', context, editor, offers)
      : [
          !context.readOnly &&
            context.defaults.settings.length > 0 &&
            offers(scene.settings).length > 0 &&
            addMenu('Add a setting', context, editor, offers),
          emptyState(
            'sprite',
            'Nothing is selected',
            'Choose an entity on the canvas or in the list.',
          ),
        ],
  );
}
