// Light or dark: the system's choice, until someone makes another.

import { load, store } from '../net/storage.js';
import { redraw } from './dom.js';

const system = matchMedia('(prefers-color-scheme: dark)');
const systemTheme = () => (system.matches ? 'dark' : 'light');

/** @param {string} theme */
function show(theme) {
  document.documentElement.dataset.theme = theme;
  redraw();
}

export function followTheme() {
  system.onchange = () => show(load('localStorage', 'theme') ?? systemTheme());
  show(load('localStorage', 'theme') ?? systemTheme());
}

export function switchTheme() {
  const theme = document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark';
  store('localStorage', 'theme', theme === systemTheme() ? undefined : theme);
  show(theme);
}
