// Random ids. Entity ids are text throughout: most do not fit a JavaScript number.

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
  return [
    randomHex(4),
    randomHex(2),
    `4${randomHex(2).slice(1)}`,
    variant + randomHex(2).slice(1),
    randomHex(6),
  ].join('-');
}

/** @type {[(id: string) => boolean, () => string][]} */
const STYLES = [
  [(id) => /^-?\d{1,10}$/.test(id) && Number(id) < 2 ** 31, () => randomDecimal(31)],
  [(id) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id), randomUuid],
  [(id) => /^[\da-f]{32}$/i.test(id), () => randomHex(16)],
  [(id) => /^[\da-f]{64}$/i.test(id), () => randomHex(32)],
];

/**
 * An id in the style that all of these share, or else a 64-bit decimal.
 * @param {string[]} ids
 */
export function newId(ids) {
  const style = ids.length > 0 && STYLES.find(([fits]) => ids.every(fits));
  return style ? style[1]() : randomDecimal(64);
}
