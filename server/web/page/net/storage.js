// What the page keeps in the browser. Keys hold the page's path, since a proxy may put several
// servers on one origin. A browser may refuse storage altogether, or have no room.

/** @typedef {'localStorage' | 'sessionStorage'} Area */

const PREFIX = `scenesync ${new URL('.', location.href).pathname} `;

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

/**
 * The keys of local storage that begin with `start`.
 * @param {string} start
 */
export function keysStarting(start) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + start));
    return keys.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}
