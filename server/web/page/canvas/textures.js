// The images that a scene's sprites name, fetched when they are first drawn and tinted as engines do.

/** @import {Header, Message} from '../model/types.js' */
/** @import {Shape} from './looks.js' */

const MAX_SIDE = 1024;
const MAX_TINTED = 500;

/** @type {Map<string, Promise<ImageBitmap>>} By hash, for every scene that the tab shows. */
const bitmaps = new Map();

/** @type {(bitmap: ImageBitmap, color: number[]) => HTMLCanvasElement} */
function tinted(bitmap, color) {
  const shrink = Math.min(1, MAX_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * shrink));
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  context.fillStyle = `rgb(${color.slice(0, 3).map((part) => part * 255)})`;
  context.fillRect(0, 0, width, height);
  context.globalCompositeOperation = 'multiply';
  context.drawImage(bitmap, 0, 0, width, height);
  context.globalCompositeOperation = 'destination-in';
  context.globalAlpha = Math.min(1, Math.max(0, color[3]));
  context.drawImage(bitmap, 0, 0, width, height);
  return canvas;
}

export class Textures {
  /** Grows whenever the scene must be painted again. */
  version = 0;
  #ask;
  #onChange;
  /** @type {Map<string, {hash: string, media: string, bitmap?: ImageBitmap, asked?: boolean}>} */
  #images = new Map();
  /** @type {Map<string, HTMLCanvasElement>} */
  #tinted = new Map();

  /**
   * @param {(type: string, fields?: Header) => Promise<Message>} ask About the scene.
   * @param {() => void} onChange
   */
  constructor(ask, onChange) {
    this.#ask = ask;
    this.#onChange = onChange;
  }

  /** As the scene spells them. */
  get names() {
    return [...this.#images.keys()];
  }

  /** Asks which images there are. Without them, sprites are drawn in their colours. */
  async list() {
    const reply = await this.#ask('images').catch(() => null);
    /** @type {{name: string, hash: string, media: string}[]} */
    const images = reply?.header.images ?? [];
    if (!reply || images.length + this.#images.size === 0) return;
    this.#images = new Map(images.map((image) => [image.name, image]));
    this.#changed();
  }

  /** @param {Extract<Shape, {form: 'quad'}>} sprite */
  imageFor({ texture, color }) {
    const image = texture === undefined ? undefined : this.#images.get(texture);
    if (!image) return undefined;
    const key = `${image.hash} ${color}`;
    if (!image.asked) {
      image.asked = true;
      this.#fetch(image).then(
        (bitmap) => Object.assign(image, { bitmap }) && this.#changed(),
        () => bitmaps.delete(image.hash),
      );
    }
    if (image.bitmap && !this.#tinted.has(key)) {
      if (this.#tinted.size === MAX_TINTED) this.#tinted.clear();
      this.#tinted.set(key, tinted(image.bitmap, color));
    }
    return this.#tinted.get(key);
  }

  /** @param {{hash: string, media: string}} image */
  #fetch({ hash, media }) {
    const bitmap =
      bitmaps.get(hash) ??
      this.#ask('image', { hash }).then(({ pieces }) =>
        createImageBitmap(new Blob(pieces, { type: media })),
      );
    bitmaps.set(hash, bitmap);
    return bitmap;
  }

  #changed() {
    this.version++;
    this.#onChange();
  }
}
