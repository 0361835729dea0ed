// The address bar and the token. Both live in the fragment, which a browser never sends.

/** @typedef {{scene?: string, project?: string, page?: string}} Place */

const fragment = () => new URLSearchParams(location.hash.slice(1));

/** @returns {Place} */
export function currentPlace() {
  const keys = ['scene', 'project', 'page'];
  return Object.fromEntries([...fragment()].filter(([key]) => keys.includes(key)));
}

/** @param {Place} place */
export function linkTo(place) {
  const given = Object.entries(place).filter(([, value]) => value !== undefined);
  return `#${new URLSearchParams(given)}`;
}

/** @param {string} token */
export const signInLink = (token) =>
  new URL(`#${new URLSearchParams({ token })}`, location.href).href;

/**
 * The token in an invite or a sign-in link, or the text itself when it is neither.
 * @param {string} text
 */
export const tokenIn = (text) =>
  new URLSearchParams(text.trim().split('#')[1]).get('token') ?? text.trim();

/** Takes a token out of the address bar, and so out of the tab's history and of bookmarks. */
export function takeTokenFromAddress() {
  const token = fragment().get('token');
  if (token !== null) history.replaceState(null, '', linkTo(currentPlace()));
  return token;
}
