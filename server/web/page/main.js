import { App } from './ui/app.js';
import { mount } from './ui/dom.js';

/** Exported for the browser tests and the benchmark, which ask where things are on the canvas. */
export const app = new App();

mount(/** @type {HTMLElement} */ (document.getElementById('app')), () => app.view());
