// The tree of projects and folders that scenes' names make, with what is going on in each.

import { linkTo } from '../net/address.js';
import { h } from './dom.js';
import { byName } from './rows.js';
import { avatar, counted, icon } from './widgets.js';

/** @import {SceneSummary} from '../model/types.js' */
/** @import {Child} from './dom.js' */

/** @typedef {{scenes: number, conflicts: number, fresh: number, people: Set<string>}} Tally */

const MAX_FACES = 3;

/** @type {(name: string, folder: string) => boolean} */
export const liesIn = (name, folder) => !folder || name.startsWith(`${folder}/`);

/** @param {string} name */
export const folderOf = (name) => name.slice(0, Math.max(name.lastIndexOf('/'), 0));

/** @param {Iterable<string>} people */
export const facesOf = (people) => [...people].slice(0, MAX_FACES).map(avatar);

/** @type {(scenes: SceneSummary[], unseen: Map<string, string>, projects: string[]) => Map<string, Tally>} */
function tallies(scenes, unseen, projects) {
  /** @returns {Tally} */
  const none = () => ({ scenes: 0, conflicts: 0, fresh: 0, people: new Set() });
  const folders = new Map(['', ...projects].map((folder) => [folder, none()]));
  for (const { name, scene, conflicts, people = [] } of scenes) {
    const steps = name.split('/');
    for (const folder of new Set(steps.map((_, depth) => steps.slice(0, depth).join('/')))) {
      const tally = folders.get(folder) ?? none();
      folders.set(folder, tally);
      tally.scenes++;
      tally.conflicts += conflicts;
      tally.fresh += Number(unseen.has(scene));
      people.forEach((user) => tally.people.add(user));
    }
  }
  return folders;
}

/**
 * Only the folders on the way to `current`, and those in them, are listed.
 * @type {(scenes: SceneSummary[], unseen: Map<string, string>, projects: string[], current: string) => Child}
 */
export function foldersView(scenes, unseen, projects, current) {
  const folders = tallies(scenes, unseen, projects);
  const listed = [...folders]
    .filter(([folder]) => liesIn(`${current}/`, folderOf(folder)) || folder.split('/').length < 3)
    .sort(([a], [b]) => byName(a.replaceAll('/', '\t'), b.replaceAll('/', '\t')));
  const links = listed.map(([folder, { scenes: count, conflicts, fresh, people }]) =>
    h(
      'a',
      {
        key: folder,
        href: linkTo({ project: folder || undefined }),
        'aria-current': folder === current ? 'page' : undefined,
        style: { '--depth': folder ? folder.split('/').length - 1 : 0 },
      },
      icon(!folder ? 'sprite' : projects.includes(folder) ? 'mesh' : 'folder'),
      h('b', null, folder.split('/').at(-1) || 'All scenes'),
      facesOf(people),
      fresh > 0 &&
        h('span.dot', {
          role: 'img',
          'aria-label': `${fresh} new or changed`,
          title: `${fresh} new or changed`,
        }),
      conflicts > 0 && h('span.badge.warn', { title: counted(conflicts, 'conflict') }, conflicts),
      h('small', null, count),
    ),
  );
  return folders.size > 1 && h('nav.folders', { 'aria-label': 'Folders' }, links);
}
