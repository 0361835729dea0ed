// Which paths a project's folders take for scenes: the patterns of scenesync.yaml, read as
// client/project/config.c reads them.

/** @typedef {{scenes?: string[], ignore?: string[]}} Patterns */

/** @type {(part: string, letter: string) => boolean} A part is a letter, "?", or a set such as "[^a-c]". */
function accepts(part, letter) {
  const [, negated, set] = part.match(/^\[(\^?)(.+)\]$/su) ?? [];
  if (!set) return part === '?' || part === letter;
  const ranges = [...set.matchAll(/(.)(?:-(.))?/gsu)];
  return ranges.some(([, low, high = low]) => low <= letter && letter <= high) === !negated;
}

/** @type {(pattern: string, path: string) => boolean} Case is ignored, and "*" crosses folders. */
function fits(pattern, path) {
  const letters = [...path.toLowerCase()];
  // For each length, whether the parts so far fit that much of the path.
  let fitted = [true, ...letters.map(() => false)];
  for (const part of pattern.toLowerCase().match(/\[\^?.[^\]]*\]|./gsu) ?? []) {
    const least = fitted.indexOf(true);
    if (least < 0) return false;
    fitted = fitted.map((_, length, before) =>
      part === '*'
        ? length >= least
        : length > 0 && before[length - 1] && accepts(part, letters[length - 1]),
    );
  }
  return fitted[letters.length];
}

/** @type {(patterns: Patterns, path: string) => boolean} False if the project names no patterns. */
export function leavesOut({ scenes, ignore }, path) {
  /** @param {unknown} list The server keeps settings without reading them. */
  const anyFits = (list) => Array.isArray(list) && list.some((item) => fits(String(item), path));
  return Array.isArray(scenes) && (!anyFits(scenes) || anyFits(ignore));
}
