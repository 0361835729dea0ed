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
export const cross = (a, b) => [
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

/** @type {(a: number[], b: number[], times?: number) => number[]} */
export const plus = (a, b, times = 1) => a.map((n, i) => n + b[i] * times);

/** @type {(a: number[], b: number[]) => number[]} */
export const minus = (a, b) => plus(a, b, -1);

/** @type {(vector: number[], factor: number) => number[]} */
export const times = (vector, factor) => vector.map((n) => n * factor);

/** @type {(vector: number[]) => number[]} */
export const normalized = (vector) => times(vector, 1 / (Math.hypot(...vector) || 1));

/** @type {(matrix: Matrix, point: Vector) => Vector} */
export const transformed = (m, [x, y, z]) => [
  m[0] * x + m[3] * y + m[6] * z + m[9],
  m[1] * x + m[4] * y + m[7] * z + m[10],
  m[2] * x + m[5] * y + m[8] * z + m[11],
];

/** @type {(matrix: Matrix) => boolean} */
export const isMirrored = (m) => dot(column(m, 0), cross(column(m, 1), column(m, 2))) < 0;

/**
 * The matrix that gives `world` when it lies inside `outer`.
 * @type {(outer: Matrix, world: Matrix) => Matrix}
 */
export const inside = (outer, world) =>
  [0, 1, 2, 3].flatMap((i) =>
    localStep(outer, i < 3 ? column(world, i) : minus(column(world, 3), column(outer, 3))),
  );

/** @type {(axis: Vector, radians: number) => number[]} */
export const turnAbout = (axis, radians) => [
  ...times(normalized(axis), Math.sin(radians / 2)),
  Math.cos(radians / 2),
];

/**
 * The quaternion that turns by `b` and then by `a`.
 * @type {(a: number[], b: number[]) => number[]}
 */
export const turnAfter = (a, b) => [
  ...plus(plus(cross(a, b), a, b[3]), b, a[3]),
  a[3] * b[3] - dot(a, b),
];

/**
 * Of all the Euler angles for a quaternion, those nearest to `near`, so that turning a sprite past
 * 90° or 180° changes only its z.
 * @type {(quaternion: number[], near: Vector) => Vector}
 */
export function eulerOf(quaternion, near) {
  const m = compose([0, 0, 0], quaternion, [1, 1, 1]);
  const level = Math.hypot(m[0], m[1]);
  const y = Math.atan2(-m[2], level);
  // Straight up or down, x and z turn about one axis, and z stays as it was.
  const z = level < 1e-6 ? near[2] : Math.atan2(m[1], m[0]);
  const x = level < 1e-6 ? Math.atan2(-m[7], m[4]) - m[2] * z : Math.atan2(m[5], m[8]);
  const turn = 2 * Math.PI;
  const [first, second] = [
    [x, y, z],
    [x + Math.PI, Math.PI - y, z + Math.PI],
  ].map((angles) => angles.map((angle, i) => angle + turn * Math.round((near[i] - angle) / turn)));
  return Math.hypot(...minus(first, near)) <= Math.hypot(...minus(second, near)) ? first : second;
}

/**
 * The reverse of `compose`, dropping any shear. The scale keeps the signs of `like` where it can.
 * @type {(matrix: Matrix, like: Vector) => {position: Vector, quaternion: number[], scale: Vector}}
 */
export function decompose(matrix, like) {
  const scale = [0, 1, 2].map((i) => Math.hypot(...column(matrix, i)) * (like[i] < 0 ? -1 : 1));
  if (scale[2] && isMirrored(matrix) !== scale[0] * scale[1] * scale[2] < 0) scale[0] *= -1;
  const [first, second] = [0, 1].map((i) =>
    scale[i] ? times(column(matrix, i), 1 / scale[i]) : column(IDENTITY, i),
  );
  const z = normalized(cross(first, second));
  const [x, y] = [first, cross(z, first)];
  // Each row is the quaternion times one of its parts; the longest is the most exact.
  const rows = [
    [1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]],
    [x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]],
    [z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]],
    [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]],
  ];
  const best = rows.reduce((a, b) => (Math.hypot(...b) > Math.hypot(...a) ? b : a));
  return { position: column(matrix, 3), quaternion: normalized(best), scale };
}
