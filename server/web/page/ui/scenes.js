// The list of scenes, each with a picture of itself.

import { Layout } from '../canvas/layout.js';
import { Painter } from '../canvas/paint.js';
import { currentPalette } from '../canvas/stage.js';
import { Viewport } from '../canvas/viewport.js';
import { readSnapshot } from '../model/entity.js';
import { linkTo } from '../net/address.js';
import { h, redraw } from './dom.js';
import { attempt } from './notices.js';
import { counted, emptyState, icon } from './widgets.js';

/** @import {SceneSummary} from '../model/types.js' */
/** @import {Connection} from '../net/connection.js' */

const REFRESH_MS = 5000;
// A picture costs a whole snapshot, so a visit fetches only so many entities for them.
const PICTURE_BUDGET = 12_000;

export class Scenes {
  title = 'Scenes';
  #connection;
  /** @type {SceneSummary[] | null} */
  #scenes = null;
  /** @type {Map<string, {layout: Layout, viewport: Viewport, painter: Painter} | null>} */
  #pictures = new Map();
  #budget = PICTURE_BUDGET;
  #timer = setInterval(() => document.hidden || this.#list().catch(() => {}), REFRESH_MS);

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
  }

  open() {
    return attempt(() => this.#list());
  }

  close() {
    clearInterval(this.#timer);
    this.#budget = 0;
  }

  async #list() {
    /** @type {SceneSummary[]} */
    const scenes = (await this.#connection.request('scenes')).header.scenes;
    this.#scenes = scenes;
    redraw();
    for (const { scene, entities } of [...scenes].sort((a, b) => a.entities - b.entities)) {
      if (this.#pictures.has(scene) || entities >= this.#budget) continue;
      this.#budget -= entities;
      this.#pictures.set(scene, null);
      await this.#fetchPicture(scene);
    }
  }

  /** @param {string} scene */
  async #fetchPicture(scene) {
    const { body } = await this.#connection.request('export', { scene, view: 'json' });
    const layout = Layout.natural(readSnapshot(body));
    const viewport = Object.assign(new Viewport(), { width: 480, height: 270, ratio: 1.5 });
    viewport.fit(layout.bounds(), 0.9);
    const painter = new Painter(document.createElement('canvas'));
    this.#pictures.set(scene, { layout, viewport, painter });
    redraw();
  }

  view() {
    const scenes = this.#scenes;
    const how = ['Publish one with ', h('code', null, 'scenesync publish FILE'), '.'];
    return h(
      'main.page',
      { key: 'scenes' },
      h('h1', null, 'Scenes'),
      scenes?.length === 0 && emptyState('sprite', 'No scenes yet', how),
      h(
        'ul.scenes',
        null,
        scenes?.map((scene) => this.#card(scene)),
      ),
    );
  }

  /** @param {SceneSummary} summary */
  #card({ name, scene, entities, revision, conflicts }) {
    const picture = this.#pictures.get(scene);
    if (picture) {
      const { layout, viewport, painter } = picture;
      const drawn = layout.ordered.filter(({ fills }) => fills.length > 0);
      painter.paint(layout, viewport, currentPalette(), drawn.length < layout.ordered.length / 2);
    }
    return h(
      'li',
      { key: scene },
      h(
        'a.card',
        { href: linkTo({ scene: name }) },
        h('div.picture', null, picture ? picture.painter.canvas : icon('mesh')),
        h('h2', null, name),
        h(
          'p',
          null,
          `${counted(entities, 'entity', 'entities')} · revision ${revision}`,
          conflicts > 0 && h('span.badge.warn', null, counted(conflicts, 'conflict')),
        ),
      ),
    );
  }
}
