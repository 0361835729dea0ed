// What a new entity can start as. A start is offered if the engine has the components for it.

import { fixedAxis } from '../canvas/handles.js';
import { kindShownBy } from '../canvas/looks.js';
import { moved, resized } from '../canvas/transform.js';
import { plainName } from '../model/components.js';
import { isMap } from '../model/entity.js';
import { roundTo } from '../model/numbers.js';
import { addition, componentOffers } from '../model/offers.js';
import { componentsPath } from '../model/schema.js';
import { changesFor, layoutOf } from './actions.js';

/** @import {Kind} from '../canvas/looks.js' */
/** @import {Offer} from '../model/catalog.js' */
/** @import {Change} from '../model/diff.js' */
/** @import {Entity, ValueMap} from '../model/types.js' */
/** @import {Editor} from './editor.js' */
/** @import {Item} from './menu.js' */

/**
 * @typedef {object} Start
 * @property {string} name
 * @property {Kind} kind
 * @property {RegExp[]} [physics] Its other components, by their plain names.
 * @property {ValueMap} [fields] Set in whichever of its components have them.
 * @property {number[]} [size]
 */

const BODY = /^rigidbody(2d)?$/;
const BOX = /^box(2d)?collider(2d)?$/;

/** @type {Start[]} */
const STARTS = [
  { name: 'Entity', kind: 'empty' },
  { name: 'Sprite', kind: 'sprite' },
  { name: 'Circle', kind: 'circle' },
  { name: 'Text', kind: 'text', fields: { TextString: 'Text' } },
  {
    name: 'Platform',
    kind: 'sprite',
    physics: [BODY, BOX],
    fields: { BodyType: 'Static' },
    size: [4, 0.5],
  },
  { name: 'Falling box', kind: 'sprite', physics: [BODY, BOX], fields: { BodyType: 'Dynamic' } },
  {
    name: 'Ball',
    kind: 'circle',
    physics: [BODY, /^circle(2d)?collider(2d)?$/],
    fields: { BodyType: 'Dynamic' },
  },
  { name: 'Mesh', kind: 'mesh' },
  { name: 'Light', kind: 'light' },
  { name: 'Sound', kind: 'audio' },
  { name: 'Camera', kind: 'camera' },
];

/** @type {WeakMap<Editor, Start>} The start that was chosen last. */
const latest = new WeakMap();

/** @type {(editor: Editor, start: Start) => Offer[] | null} Null if the engine lacks one. */
function componentsFor(editor, { kind, physics = [] }) {
  const { knowledge } = editor;
  const home = componentsPath(layoutOf(editor).scene.schema);
  const offers = componentOffers(knowledge, knowledge.defaults.entity, home);
  // The shortest name is the plainest, but flat things need the physics that says 2D.
  const plainest = offers.toSorted((a, b) => a.name.length - b.name.length);
  const found = [
    ...(kind === 'empty' ? [] : [plainest.find(({ name }) => kindShownBy(name) === kind)]),
    ...physics.map((pattern) => plainest.findLast(({ name }) => pattern.test(plainName(name)))),
  ];
  return found.every((offer) => offer !== undefined) ? found : null;
}

/** @type {(editor: Editor, start: Start, offers: Offer[], blank: Entity) => Change[]} */
function furnish(editor, { fields = {}, size }, offers, blank) {
  const layout = layoutOf(editor);
  const { lens } = editor.stage;
  const figure = layout.place(blank);
  const place = lens.focus.map((n, i) =>
    i === fixedAxis(lens) ? 0 : roundTo(n, lens.gridStep / 2),
  );
  const changes = changesFor(moved(figure, editor.stage.orbiting ? lens.focus : place));
  if (size) changes.push(...changesFor(resized(figure, size)));

  // A second camera must not take over the game.
  const primary = layout.ordered.some(({ look }) => look.kind === 'camera') ? 'false' : 'true';
  /** @type {ValueMap} */
  const wanted = { ...fields, Primary: primary };
  const filled = offers.map((offer) => {
    const entries = Object.entries(isMap(offer.value) ? offer.value : {});
    const suits = (/** @type {string} */ key, /** @type {unknown} */ old) =>
      Object.hasOwn(wanted, key) && !/^\d+$/.test(String(old));
    return {
      ...offer,
      value: Object.fromEntries(
        entries.map(([key, old]) => [key, suits(key, old) ? wanted[key] : old]),
      ),
    };
  });
  return [...changes, ...addition(blank, filled)];
}

/**
 * Makes an entity where the designer is looking, and lets them name it.
 * @type {(editor: Editor, start?: Start) => void}
 */
export function create(editor, start = latest.get(editor) ?? STARTS[0]) {
  latest.set(editor, start);
  const offers = componentsFor(editor, start) ?? [];
  const id = editor.edits.create(layoutOf(editor).scene, start.name, (blank) =>
    furnish(editor, start, offers, blank),
  );
  editor.select([id]);
  editor.tree.rename(id);
}

/** @type {(editor: Editor) => Item[]} */
export const startItems = (editor) =>
  STARTS.filter((start) => componentsFor(editor, start)).map((start) => ({
    label: start.kind === 'empty' ? 'Empty entity' : start.name,
    icon: start.kind,
    hint: start === (latest.get(editor) ?? STARTS[0]) ? 'N' : undefined,
    run: () => create(editor, start),
  }));
