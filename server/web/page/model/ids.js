// Random ids. Entity ids are text throughout: most do not fit a JavaScript number.

/** @import {Scene} from './types.js' */

/** @param {number} bytes */
export const randomHex = (bytes) =>
  Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) =>
    byte.toString(16).padStart(2, '0'),
  ).join('');

/** @param {number} bits */
const randomDecimal = (bits) => String(BigInt.asUintN(bits, BigInt(`0x${randomHex(8)}`)) || 1n);

// crypto.randomUUID is missing from pages that a proxy serves without TLS.
function randomUuid() {
  const variant = '89ab'[parseInt(randomHex(1), 16) % 4];
  const hex = randomHex(15);
  return hex.replace(/(.{8})(.{4})(.{3})(.{3})/, `$1-$2-4$3-${variant}$4-`);
}

/**
 * An id in the scene's own style, chosen as common/scene/id.c chooses.
 * @param {Scene} scene
 */
export function newId({ entities, schema }) {
  const ids = [...entities.keys()];
  const model = ids.find((id) => !/^\d{1,20}$/.test(id)) ?? '';
  const uuid = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(model);
  if (uuid || /^([\da-f]{16}|[\da-f]{32}|[\da-f]{64})$/i.test(model)) {
    const id = uuid ? randomUuid() : randomHex(model.length / 2);
    return /[A-F]/.test(model) ? id.toUpperCase() : id;
  }
  // An engine whose ids are all small may read them into an int.
  const small =
    ids.length > 0 && schema.Schema !== 'hazel' && ids.every((id) => Number(id) < 2 ** 31);
  return randomDecimal(small ? 31 : 64);
}
