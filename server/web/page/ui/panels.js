// The dividers that resize the editor's side panels. The browser remembers where they were left.

import { load, store } from '../net/storage.js';
import { h, redraw } from './dom.js';

/** @import {Child} from './dom.js' */

/** @typedef {'outline' | 'side'} Panel */

const LEAST = { outline: 160, side: 280 };
const MOST_SHARE = 0.42;
const KEY_STEP = 24;

/** @type {Partial<Record<Panel, number>>} */
const widths = load('localStorage', 'panels') ?? {};

/** @type {(panel: Panel, width: number | undefined) => void} */
function resize(panel, width) {
  widths[panel] =
    width && Math.round(Math.max(LEAST[panel], Math.min(width, innerWidth * MOST_SHARE)));
  store('localStorage', 'panels', widths);
  redraw();
}

/** For the editor's `style`. */
export const panelWidths = () =>
  Object.fromEntries(
    Object.entries(widths).map(([panel, width]) => [
      `--${panel}`,
      width && `min(${width}px, ${MOST_SHARE * 100}vw)`,
    ]),
  );

/** @type {(panel: Panel, label: string) => Child} It lies inside its panel. */
export function divider(panel, label) {
  /** @typedef {{currentTarget: HTMLElement}} On */
  const sense = panel === 'outline' ? 1 : -1;
  return h('div.divider', {
    role: 'separator',
    tabindex: 0,
    'aria-orientation': 'vertical',
    'aria-label': label,
    'aria-valuenow': widths[panel],
    onpointerdown: (/** @type {PointerEvent & On} */ event) => {
      event.preventDefault();
      event.currentTarget.setPointerCapture(event.pointerId);
    },
    onpointermove: (/** @type {PointerEvent & On} */ { currentTarget, pointerId, clientX }) =>
      currentTarget.hasPointerCapture(pointerId) &&
      resize(panel, sense > 0 ? clientX : innerWidth - clientX),
    ondblclick: () => resize(panel, undefined),
    onkeydown: (/** @type {KeyboardEvent & On} */ { key, currentTarget }) => {
      const step = key === 'ArrowRight' ? sense : key === 'ArrowLeft' ? -sense : 0;
      if (step) resize(panel, (currentTarget.parentElement?.offsetWidth ?? 0) + step * KEY_STEP);
    },
  });
}
