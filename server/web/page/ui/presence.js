// The other people in a level: their faces in the bar, and their selections and locks on the canvas.

import { h } from './dom.js';
import { avatar, button, userColor } from './widgets.js';

/** @import {Layout} from '../canvas/layout.js' */
/** @import {Mark} from '../canvas/overlay.js' */
/** @import {Editor} from './editor.js' */

const MAX_FACES = 5;

/** @param {Editor} editor */
export function presenceView(editor) {
  const others = [...editor.level.presence.others].sort(([a], [b]) => a.localeCompare(b));
  const faces = others
    .slice(0, MAX_FACES)
    .map(([user, [id]]) => button(avatar(user), () => id && editor.goTo(id), { key: user }));
  const rest = others.slice(MAX_FACES).map(([user]) => user);
  return h(
    'div.faces',
    { role: 'group', 'aria-label': 'Also here' },
    faces,
    rest.length > 0 && h('span.badge', { title: rest.join(', ') }, `+${rest.length}`),
  );
}

/** @type {(editor: Editor, layout: Layout) => Mark[]} */
export function presenceMarks(editor, { figures }) {
  const locks = [...editor.level.presence.locks.values()].flatMap(({ entity, user }) => {
    const figure = figures.get(entity);
    const label = `Locked by ${user === editor.connection.user ? 'you' : user}`;
    return figure ? [{ figure, color: 'locked', label }] : [];
  });
  const selections = [...editor.level.presence.others].flatMap(([user, ids]) =>
    [...new Set(ids)]
      .flatMap((id) => figures.get(id) ?? [])
      .map((figure, i) => ({ figure, color: userColor(user), label: i === 0 ? user : undefined })),
  );
  return [...locks, ...selections];
}
