// Where the designer is, in the bar: the project, the branch with its menu, the folder and the scene.

import { MAIN, nameOn, splitName } from '../model/project.js';
import { currentPlace, linkTo } from '../net/address.js';
import { askFirst, dropQuestion, showQuestion } from './confirm.js';
import { h } from './dom.js';
import { folderOf } from './folders.js';
import { openMenu } from './menu.js';
import { attempt } from './notices.js';
import { button, choice, counted, form, icon, nameField } from './widgets.js';

/** @import {Project} from '../model/project.js' */
/** @import {Branch, SceneSummary} from '../model/types.js' */
/** @import {Connection} from '../net/connection.js' */
/** @import {Child} from './dom.js' */
/** @import {Item} from './menu.js' */
/** @import {Submit} from './widgets.js' */

/**
 * Goes to the same scene or folder on another branch, or to the project if that has no such thing.
 * @type {(connection: Connection, branch: string) => Promise<void>}
 */
async function switchTo(connection, branch) {
  const { scene, project = '', page } = currentPlace();
  const name = nameOn(scene ?? project, branch);
  const { root } = splitName(name);
  /** @type {SceneSummary[]} */
  const scenes = (await connection.request('project', { project: root })).header.scenes;
  if (scene && scenes.some((other) => other.name === name)) location.hash = linkTo({ scene: name });
  else if (page === 'review' && branch !== MAIN) location.hash = linkTo({ project: root, page });
  else if (scenes.some((other) => other.name.startsWith(`${name}/`)))
    location.hash = linkTo({ project: name });
  else location.hash = linkTo({ project: root });
}

/** @type {(connection: Connection, project: Project) => Promise<void>} */
async function askForBranch(connection, project) {
  /** @type {{label: string}[]} */
  const checkpoints = (await connection.request('project_checkpoints', { project: project.name }))
    .header.checkpoints;
  /** @type {Submit} */
  const create = ({ branch, at }) =>
    attempt(async () => {
      await project.ask('branch_create', { branch, at: at || undefined });
      dropQuestion();
      await switchTo(connection, branch);
    });
  const starts = checkpoints.map(({ label }) => [label, `The checkpoint ${label}`]);
  showQuestion(
    'New branch',
    form(
      { class: 'stacked' },
      create,
      h('p', null, 'What is done on a branch reaches main only when it is merged.'),
      nameField('branch', { autofocus: true }),
      choice('Start from', 'at', [['', 'Main as it is now'], ...starts]),
      h('div.actions', null, h('button.primary', null, 'Create')),
    ),
  );
}

/** @param {Project} project A review starts at the scene that is open. */
const reviewLink = ({ root }) => linkTo({ project: currentPlace().scene ?? root, page: 'review' });

/** @param {Project} project */
export function askToDelete(project) {
  const run = () =>
    attempt(async () => {
      await project.ask('branch_delete');
      location.hash = linkTo({ project: project.name });
    });
  askFirst(
    `Delete ${project.branch}?`,
    'Nobody can edit it any more. Its history is kept, and it can be brought back from the list of branches.',
    { label: 'Delete', run, class: 'danger' },
  );
}

/** @type {(connection: Connection, project: Project, branch: string) => void} */
function askToBringBack(connection, project, branch) {
  const run = () =>
    attempt(async () => {
      await project.ask('branch_delete', { branch, deleted: false });
      await project.open();
      await switchTo(connection, branch);
    });
  askFirst(`Bring ${branch} back?`, 'It will be as it was when it was deleted.', {
    label: 'Bring it back',
    run,
  });
}

/** @type {(connection: Connection, project: Project) => Item[]} */
function menuItems(connection, project) {
  const { role } = connection;
  /** @type {(entry: Branch) => Item} */
  const branchItem = ({ branch, deleted, changed }) => ({
    label: branch,
    icon: branch === project.branch ? 'check' : 'branch',
    hint:
      branch === MAIN
        ? project.protected && 'protected'
        : deleted
          ? 'deleted'
          : changed > 0 && `${counted(changed, 'scene')} changed`,
    run: () =>
      deleted
        ? askToBringBack(connection, project, branch)
        : attempt(() => switchTo(connection, branch)),
  });
  /** @type {(Item | false | undefined)[]} */
  const actions = [
    {
      label: 'New branch…',
      icon: 'add',
      run: () => attempt(() => askForBranch(connection, project)),
    },
    project.branch !== MAIN &&
      !project.current?.deleted && {
        label: 'Delete this branch…',
        icon: 'delete',
        run: () => askToDelete(project),
      },
    role === 'admin' && {
      label: project.protected ? 'Stop protecting main' : 'Protect main',
      icon: 'lock',
      run: () => attempt(() => project.ask('project_protect', { protected: !project.protected })),
    },
  ];
  /** @type {Item} */
  const review = {
    label: 'Review this branch',
    icon: 'guides',
    run: () => (location.hash = reviewLink(project)),
  };
  const groups = [
    project.branches.filter((entry) => !entry.deleted).map(branchItem),
    [project.branch !== MAIN && review, ...(role === 'viewer' ? [] : actions)],
    project.branches.filter((entry) => entry.deleted && role !== 'viewer').map(branchItem),
  ];
  return groups.flatMap((group) =>
    group.flatMap((item) => item || []).map((item, i) => ({ ...item, apart: i === 0 })),
  );
}

/** @type {(connection: Connection, project: Project) => Child} */
function pickerView(connection, project) {
  const open = async () => {
    await project.list();
    const anchor = document.querySelector('.picker')?.getBoundingClientRect();
    if (anchor) openMenu('Branches', menuItems(connection, project), anchor);
  };
  return button([icon('branch'), h('span', null, project.branch), icon('chevron')], open, {
    class: project.branch === MAIN ? 'picker' : 'picker branched',
    'aria-label': `Branch: ${project.branch}`,
    'aria-haspopup': 'menu',
  });
}

/** @type {(folder: string, text: string) => Child} */
const folderLink = (folder, text) =>
  text && [icon('chevron'), h('a.folder', { href: linkTo({ project: folder }) }, text)];

/** @type {(connection: Connection, project: Project | null, scene?: string) => Child} */
export function placeView(connection, project, scene = '') {
  const folder = folderOf(scene);
  const title = scene && [icon('chevron'), h('h1', { title: scene }, scene.split('/').at(-1))];
  if (!project?.current) return [folderLink(folder, folder), title];
  return [
    folderLink(project.root, project.name),
    pickerView(connection, project),
    folderLink(folder, splitName(folder).path),
    title,
    project.branch !== MAIN &&
      currentPlace().page !== 'review' &&
      h('a.button', { href: reviewLink(project) }, 'Review'),
  ];
}
