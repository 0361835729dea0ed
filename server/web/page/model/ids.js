// Random ids. Entity ids are text throughout: most do not fit a JavaScript number.

/** @import {Entity, Scene} from './types.js' */

/** @param {number} bytes */
export const randomHex = (bytes) =>
  Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) =>
    byte.toString(16).padStart(2, '0'),
  ).join('');

/** For a request that is sent once, and not through the outbox. */
export const loneBatch = () => `${randomHex(8)}:1`;

/** @param {number} bits */
const randomDecimal = (bits) => String(BigInt.asUintN(bits, BigInt(`0x${randomHex(8)}`)) || 1n);

// crypto.randomUUID is missing from pages that a proxy serves without TLS.
function randomUuid() {
  const variant = '89ab'[parseInt(randomHex(1), 16) % 4];
  const hex = randomHex(15);
  return hex.replace(/(.{8})(.{4})(.{3})(.{3})/, `$1-$2-4$3-${variant}$4-`);
}

/**
 * A random id that is spelled like this one.
 * @param {string} model
 */
export function idLike(model) {
  if (/^\d{1,20}$/.test(model) || !/^[\da-f-]{16,}$/i.test(model))
    return randomDecimal(Number(model) < 2 ** 31 ? 31 : 64);
  const id = model.includes('-') ? randomUuid() : randomHex(Math.ceil(model.length / 2));
  return /[A-F]/.test(model) ? id.toUpperCase() : id;
}

/**
 * Gives unused ids in the scene's style, which the id of the server's blank entity shows.
 * @type {(scene: Scene, blank: Entity) => () => string}
 */
export function idMaker({ entities }, blank) {
  const given = new Set();
  return () => {
    let id = idLike(blank.id);
    while (entities.has(id) || given.has(id)) id = idLike(blank.id);
    given.add(id);
    return id;
  };
}
