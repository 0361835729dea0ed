// What someone with no token sees.

import { tokenIn } from '../net/address.js';
import { h } from './dom.js';
import { form } from './widgets.js';

/**
 * @param {string} refusal Why the last token was turned away, if it was.
 * @param {(token: string) => void} signIn
 */
export const signInView = (refusal, signIn) =>
  h(
    'main.welcome',
    { key: 'welcome' },
    form(
      { class: 'card' },
      ({ invite }) => signIn(tokenIn(invite)),
      h('img', { src: 'icon.svg', alt: '' }),
      h('h1', null, 'Sign in to scenesync'),
      h('p', null, 'Paste the invite that your admin gave you.'),
      h('input', {
        name: 'invite',
        type: 'password',
        'aria-label': 'Invite',
        placeholder: 'scenesync://…',
        required: true,
        autofocus: true,
        autocomplete: 'off',
      }),
      refusal && h('p.fault', { role: 'alert' }, `The server refused: ${refusal}`),
      h('button.primary', null, 'Sign in'),
    ),
  );
