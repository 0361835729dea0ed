// Small pictures of scenes, for the list of them.

import { Layout } from '../canvas/layout.js';
import { Painter } from '../canvas/paint.js';
import { currentPalette } from '../canvas/stage.js';
import { Textures } from '../canvas/textures.js';
import { Viewport } from '../canvas/viewport.js';
import { readSnapshot } from '../model/entity.js';
import { redraw } from './dom.js';

/** @import {SceneSummary} from '../model/types.js' */
/** @import {Connection} from '../net/connection.js' */

// A picture costs a whole snapshot, so a visit fetches only so many entities for them.
const BUDGET = 12_000;

export class Pictures {
  #connection;
  /** @type {Map<string, {layout: Layout, viewport: Viewport, painter: Painter} | null>} */
  #pictures = new Map();
  #budget = BUDGET;

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
  }

  close() {
    this.#budget = 0;
  }

  /** @param {SceneSummary[]} scenes */
  async fetch(scenes) {
    for (const { scene, entities } of scenes.toSorted((a, b) => a.entities - b.entities)) {
      if (this.#pictures.has(scene) || entities >= this.#budget) continue;
      this.#budget -= entities;
      this.#pictures.set(scene, null);
      const { body } = await this.#connection.request('export', { scene, view: 'json' });
      const layout = Layout.natural(readSnapshot(body));
      const viewport = Object.assign(new Viewport(), { width: 400, height: 225, ratio: 1.5 });
      viewport.fit(layout.bounds(), 0.9);
      const painter = new Painter(document.createElement('canvas'));
      painter.textures = new Textures(
        (type, fields) => this.#connection.request(type, { scene, ...fields }),
        redraw,
      );
      await painter.textures.list();
      this.#pictures.set(scene, { layout, viewport, painter });
      redraw();
    }
  }

  /** @param {string} scene */
  canvasOf(scene) {
    const picture = this.#pictures.get(scene);
    if (!picture) return undefined;
    const { layout, viewport, painter } = picture;
    const drawn = layout.ordered.filter(({ fills }) => fills.length > 0);
    painter.paint(layout, viewport, currentPalette(), drawn.length < layout.ordered.length / 2);
    return painter.canvas;
  }
}
