// Affine transforms in three dimensions.

/** @typedef {number[]} Vector Three numbers. */
/** @typedef {number[]} Matrix Four columns of three: the x, y and z axes, then the origin. */

/** @type {Matrix} */
export const IDENTITY = [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0];

/**
 * As glm::quat makes it from Euler angles: about x, then y, then z.
 * @param {Vector} radians
 * @returns {number[]} x, y, z, w
 */
export function quaternionOf(radians) {
  const [cx, cy, cz] = radians.map((angle) => Math.cos(angle / 2));
  const [sx, sy, sz] = radians.map((angle) => Math.sin(angle / 2));
  return [
    sx * cy * cz - cx * sy * sz,
    cx * sy * cz + sx * cy * sz,
    cx * cy * sz - sx * sy * cz,
    cx * cy * cz + sx * sy * sz,
  ];
}

/**
 * Scales, then rotates, then translates.
 * @param {Vector} position
 * @param {number[]} quaternion x, y, z, w
 * @param {Vector} scale
 * @returns {Matrix}
 */
export function compose(position, [x, y, z, w], [sx, sy, sz]) {
  const k = 2 / (x * x + y * y + z * z + w * w || 1);
  return [
    (1 - k * (y * y + z * z)) * sx,
    k * (x * y + z * w) * sx,
    k * (x * z - y * w) * sx,
    k * (x * y - z * w) * sy,
    (1 - k * (x * x + z * z)) * sy,
    k * (y * z + x * w) * sy,
    k * (x * z + y * w) * sz,
    k * (y * z - x * w) * sz,
    (1 - k * (x * x + y * y)) * sz,
    ...position,
  ];
}

/** @type {(a: Matrix, b: Matrix) => Matrix} */
export function multiply(a, b) {
  if (a === IDENTITY) return b;
  return b.map((_, i) => {
    const row = i % 3;
    const column = i - row;
    const turned = a[row] * b[column] + a[row + 3] * b[column + 1] + a[row + 6] * b[column + 2];
    return column === 9 ? turned + a[row + 9] : turned;
  });
}

/** @type {(matrix: Matrix, index: number) => Vector} */
export const column = (matrix, index) => matrix.slice(index * 3, index * 3 + 3);

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/**
 * The step inside `matrix` that makes `step` outside it. An axis scaled to nothing, as the z of
 * many 2D scenes is, is taken to have length one.
 * @type {(matrix: Matrix, step: Vector) => Vector}
 */
export function localStep(matrix, step) {
  const axes = [0, 1, 2].map((i) => column(matrix, i));
  const [x, y, z] = axes.map((axis, i) => (dot(axis, axis) ? axis : column(IDENTITY, i)));
  const volume = dot(x, cross(y, z));
  if (!volume) return [0, 0, 0];
  return [cross(y, z), cross(z, x), cross(x, y)].map((normal) => dot(normal, step) / volume);
}
