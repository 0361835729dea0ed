// Who is signed in on this browser. Each tab keeps its own user, and a new tab gets the one who
// signed in last. A token counts only while its account is in local storage, which all tabs share,
// so signing out in one tab ends it in the others, even in one that is asleep just then.

import { keysStarting, load, store, watch } from './storage.js';

/** @typedef {{token: string, user?: string, role?: string}} Account */

const KEY = 'account ';

/** @returns {Account | undefined} */
export function savedAccount() {
  const latest = load('localStorage', 'token');
  const own = load('localStorage', KEY + load('sessionStorage', 'token'));
  return own ?? load('localStorage', KEY + latest) ?? (latest && { token: latest });
}

/** @param {Required<Account>} account */
export function saveAccount(account) {
  store('localStorage', KEY + account.token, account);
  store('localStorage', 'token', account.token);
  store('sessionStorage', 'token', account.token);
}

/** @param {string} token */
export function forgetToken(token) {
  for (const area of /** @type {const} */ (['localStorage', 'sessionStorage'])) {
    if (load(area, 'token') === token) store(area, 'token', undefined);
  }
  store('localStorage', KEY + token, undefined);
}

/** @param {string} user */
export function forgetUser(user) {
  for (const key of keysStarting('localStorage', KEY)) {
    const account = load('localStorage', key);
    if (account?.user === user) forgetToken(account.token);
  }
}

/** @param {(token: string) => void} forgotten Called when another tab has signed a token out. */
export const watchAccounts = (forgotten) =>
  watch(KEY, (token, account) => account || forgotten(token));

/** Forgets this tab's token, and its steps to undo, which quote the scenes. */
export function forgetTab() {
  for (const key of keysStarting('sessionStorage', '')) store('sessionStorage', key, undefined);
}
