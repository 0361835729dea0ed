// What can be added to an entity: from the defaults that the server gives for the schema, and for
// the rest from what the project's scenes show.

import { CLASS_KEY, componentsOf, kindOf } from './components.js';
import { changeOf } from './diff.js';
import { entry, isMap, partsOf, samePath, SETTINGS_ID, valueAt } from './entity.js';

/** @import {Catalog, Offer} from './catalog.js' */
/** @import {Change} from './diff.js' */
/** @import {Defaults, Entity, Path} from './types.js' */

/** @typedef {{defaults: Defaults, catalog: Catalog}} Knowledge */

/** @type {(defaults: Defaults, entity: Entity, holder: Path) => Offer[]} */
const declared = (defaults, entity, holder) =>
  (entity.id === SETTINGS_ID ? defaults.settings : defaults.fields)
    .filter(({ path }) => samePath(path.slice(0, -1), holder))
    .map(({ path, value }) => ({ name: String(path.at(-1)), path, value }));

/** @type {(knowledge: Knowledge, entity: Entity, home: Path) => Offer[]} */
export function componentOffers({ defaults, catalog }, entity, home) {
  const known = declared(defaults, entity, home);
  const offers = known.length > 0 || entity.id === SETTINGS_ID ? known : catalog.components();
  const held = new Set(componentsOf(entity).map(({ kind }) => kind));
  return offers
    .filter(({ name, path }) => !held.has(name) && valueAt(entity, path) === undefined)
    .sort((a, b) => a.name.localeCompare(b.name));
}

/**
 * The fields that a component lacks, and those that its script has elsewhere.
 * @type {(knowledge: Knowledge, entity: Entity, component: Path) => Offer[]}
 */
export function fieldOffers({ defaults, catalog }, entity, component) {
  const fields = valueAt(entity, component);
  if (!isMap(fields)) return [];
  const learnt = catalog
    .fields(kindOf(String(component.at(-1)), fields))
    .map(([name, value]) => ({ name, path: [...component, name], value }));
  const script = catalog.script(
    String(Object.entries(fields).find(([key]) => CLASS_KEY.test(key))?.[1]),
  );
  const scripted = (script?.items ?? []).map((value) => {
    const name = String(entry(value, 'Name'));
    return { name, path: [...component, String(script?.list), name], value };
  });
  const plain = defaults.fields.length > 0 ? declared(defaults, entity, component) : learnt;
  // A list of another script's fields would be wrong here, and an empty one is of no use.
  const useful = plain.filter(({ value }) => !Array.isArray(value) || typeof value[0] === 'string');
  return [...useful, ...scripted].filter(({ path }) => valueAt(entity, path) === undefined);
}

/**
 * Adds offers that have one holder. No path leads into a list that is empty or missing, so such a
 * list is written whole.
 * @type {(entity: Entity, offers: Offer[]) => Change[]}
 */
export function addition(entity, offers) {
  const holder = offers[0]?.path.slice(0, -1) ?? [];
  const held = valueAt(entity, holder);
  if (partsOf(entity, holder, held))
    return offers.flatMap(({ path, value }) => changeOf(entity, path, value));
  const items = offers.map(({ path, value }) => {
    const key = String(path.at(-1));
    return isMap(value) && Object.values(value).includes(key) ? value : { [key]: value };
  });
  return changeOf(entity, holder, [...(Array.isArray(held) ? held : []), ...items]);
}
