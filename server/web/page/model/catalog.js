// What a project's scenes show of its engine, for where no schema says: which components there are,
// the words that a field takes, and the fields of each script.

import { componentsOf, CLASS_KEY } from './components.js';
import { entry, isMap, isNumber, isVector } from './entity.js';
import { idLike } from './ids.js';

/** @import {Component} from './components.js' */
/** @import {Entity, Path, Scene, Value, ValueMap} from './types.js' */

/** @typedef {{name: string, path: Path, value: Value}} Offer Something that can be added. */
/** @typedef {{component: Component, examples: ValueMap[]}} Kind */

const MAX_EXAMPLES = 200;
const MAX_CHOICES = 40;
const FREE_TEXT = /^(tag|name|custom_name|text(string)?)$/i;
// A short id such as 1 is just as likely to be a number.
const DISTINCT_ID = 8;

/** @type {<K, V>(map: Map<K, V>, key: K, initial: V) => V} */
const slot = (map, key, initial) => map.get(key) ?? (map.set(key, initial), initial);

/** @type {(values: Value[]) => Value} */
function commonest(values) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const text of values.map((value) => JSON.stringify(value)))
    counts.set(text, (counts.get(text) ?? 0) + 1);
  return JSON.parse([...counts].reduce((most, next) => (next[1] > most[1] ? next : most))[0]);
}

export class Catalog {
  /** @type {Map<string, Kind>} */
  #kinds = new Map();
  /** @type {Map<string, Set<string>>} By component and field. */
  #choices = new Map();
  /** @type {Map<string, {list: string, fields: Map<string, ValueMap[]>}>} By class. */
  #scripts = new Map();
  /** @type {Set<string>} The ids of entities and components, which a new component must not name. */
  #ids = new Set();
  /** @type {WeakSet<Entity>} */
  #seen = new WeakSet();
  /** @type {WeakMap<Value[], {count: number, fields: ValueMap}>} The inspector asks at every redraw. */
  #unions = new WeakMap();

  /** @param {Scene} scene */
  learn(scene) {
    for (const entity of scene.entities.values()) {
      if (this.#seen.has(entity)) continue;
      this.#seen.add(entity);
      this.#ids.add(entity.id);
      for (const component of componentsOf(entity)) this.#learnComponent(component);
    }
  }

  /**
   * One of each kind, with the values that most have, and naming no other entity.
   * @returns {Offer[]}
   */
  components() {
    return [...this.#kinds].map(([name, { component, examples }]) => {
      const value = /** @type {ValueMap} */ (this.#typical(examples));
      const path = /** @type {Path} */ (component.path);
      // An item of a list may go by an id of its own.
      const own = Object.keys(value).find((key) => component.fields[key] === path.at(-1));
      if (!own || path.at(-1) === name) return { name, path: path.with(-1, name), value };
      const id = idLike(String(path.at(-1)));
      return { name, path: path.with(-1, id), value: { ...value, [own]: id } };
    });
  }

  /**
   * The fields that other components of this kind have.
   * @type {(component: string) => [string, Value][]}
   */
  fields(component) {
    return Object.entries(this.#union(this.#kinds.get(component)?.examples ?? []));
  }

  /** @type {(component: string, key: string) => string[]} */
  choices(component, key) {
    return [...(this.#choices.get(`${component}\n${key}`) ?? [])].sort();
  }

  /**
   * The list in which a script keeps its fields, and each field that has been seen there.
   * @type {(script: string) => {list: string, items: Value[]} | undefined}
   */
  script(script) {
    const known = this.#scripts.get(script);
    const items = [...(known?.fields.values() ?? [])].map((examples) => this.#union(examples));
    return known && { list: known.list, items };
  }

  /** @param {Component} component */
  #learnComponent(component) {
    const { kind, path, fields } = component;
    if (!path) return;
    const { examples } = slot(this.#kinds, kind, { component, examples: [] });
    if (examples.length < MAX_EXAMPLES) examples.push(fields);
    if (path.at(-1) !== kind) this.#ids.add(String(path.at(-1)));
    this.#learnChoices(kind, fields);

    const script = Object.entries(fields).find(([key]) => CLASS_KEY.test(key))?.[1];
    for (const [list, items] of typeof script === 'string' ? Object.entries(fields) : []) {
      for (const item of Array.isArray(items) ? items.filter(isMap) : []) {
        if (typeof item.Name !== 'string') continue;
        const known = slot(this.#scripts, String(script), { list, fields: new Map() });
        const seen = slot(known.fields, item.Name, []);
        if (seen.length < MAX_EXAMPLES) seen.push(item);
      }
    }
  }

  /** @type {(kind: string, fields: ValueMap) => void} */
  #learnChoices(kind, fields) {
    for (const [key, value] of Object.entries(fields)) {
      if (isMap(value)) this.#learnChoices(kind, value);
      if (typeof value !== 'string' || !value || isNumber(value) || FREE_TEXT.test(key)) continue;
      const choices = slot(this.#choices, `${kind}\n${key}`, new Set());
      if (choices.size < MAX_CHOICES) choices.add(value);
    }
  }

  /** @type {(examples: ValueMap[]) => ValueMap} Every key that any of them has. */
  #union(examples) {
    const known = this.#unions.get(examples);
    if (known?.count === examples.length) return known.fields;
    const keys = [...new Set(examples.flatMap(Object.keys))];
    const fields = Object.fromEntries(keys.map((key) => [key, this.#typicalAt(examples, key)]));
    this.#unions.set(examples, { count: examples.length, fields });
    return fields;
  }

  /** @type {(maps: Value[], key: string) => Value} */
  #typicalAt(maps, key) {
    return this.#typical(maps.map((map) => entry(map, key)).filter((value) => value !== undefined));
  }

  /** @type {(examples: Value[]) => Value} */
  #typical(examples) {
    if (examples.every(isMap)) {
      const keys = /** @type {string[]} */ (commonest(examples.map(Object.keys)));
      // A script's fields belong to its class, so they are taken from examples of one class.
      const script = keys.find((key) => CLASS_KEY.test(key));
      const chosen = script && this.#typicalAt(examples, script);
      const alike = script ? examples.filter((map) => map[script] === chosen) : examples;
      const held = keys.filter((key) => alike.some((map) => Object.hasOwn(map, key)));
      return Object.fromEntries(held.map((key) => [key, this.#typicalAt(alike, key)]));
    }
    const value = commonest(examples);
    if (Array.isArray(value))
      return isVector(value) ? value : value.map((item) => this.#typical([item]));
    if (typeof value !== 'string' || value.length < DISTINCT_ID || !this.#ids.has(value))
      return value;
    return /^\d+$/.test(value) ? '0' : '';
  }
}
