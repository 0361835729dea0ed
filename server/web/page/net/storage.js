// What the page keeps in the browser. Keys hold the page's path, since a proxy may put several
// servers on one origin. A browser may refuse storage altogether, or have no room.

/** @typedef {'localStorage' | 'sessionStorage'} Area */

export const PREFIX = `scenesync ${new URL('.', location.href).pathname} `;

/**
 * @param {Area} area
 * @param {string} key
 * @returns {any} Undefined when there is none.
 */
export function load(area, key) {
  try {
    return JSON.parse(window[area].getItem(PREFIX + key) ?? 'null') ?? undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {Area} area
 * @param {string} key
 * @param {unknown} value Undefined removes it.
 * @returns {boolean} Whether it was stored.
 */
export function store(area, key, value) {
  try {
    if (value === undefined) window[area].removeItem(PREFIX + key);
    else window[area].setItem(PREFIX + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** @type {(area: Area, start: string) => string[]} */
export function keysStarting(area, start) {
  try {
    const keys = Object.keys(window[area]).filter((key) => key.startsWith(PREFIX + start));
    return keys.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}

/**
 * Follows what other tabs do to the keys of local storage that begin with `start`.
 * @param {string} start
 * @param {(rest: string, value: any) => unknown} changed Given the rest of the key; null if removed.
 * @returns {() => void} Stops it.
 */
export function watch(start, changed) {
  /** @param {StorageEvent} event */
  const listener = ({ key, newValue, storageArea }) => {
    if (storageArea === localStorage && key?.startsWith(PREFIX + start))
      changed(key.slice((PREFIX + start).length), JSON.parse(newValue ?? 'null'));
  };
  addEventListener('storage', listener);
  return () => removeEventListener('storage', listener);
}
