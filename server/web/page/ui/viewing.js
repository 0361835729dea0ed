// The commands that only change how a level is looked at, which the editor and a review share.

/** @import {Figure, Plane} from '../canvas/figure.js' */
/** @import {Stage} from '../canvas/stage.js' */
/** @import {Command} from './commands.js' */
/** @import {IconName} from './widgets.js' */

/** @typedef {{stage: Stage, plane: Plane | null, selected: Figure[]}} Viewer */

/** @type {(plane: Plane | null, label: string, key: string) => Command<Viewer>} */
const planeCommand = (plane, label, key) => ({
  label,
  keys: [key],
  bar: 'plane',
  run: (viewer) => {
    viewer.stage.orbiting = !plane;
    viewer.plane = plane ?? viewer.plane;
  },
  pressed: (viewer) => (viewer.stage.orbiting ? !plane : viewer.plane === plane),
});

/** @type {(label: string, key: string, icon: IconName, setting: 'guides' | 'naming') => Command<Viewer>} */
const layerCommand = (label, key, icon, setting) => ({
  label,
  keys: [key],
  icon,
  bar: 'view',
  run: ({ stage }) => (stage[setting] = !stage[setting]),
  pressed: ({ stage }) => stage[setting],
});

/** @type {Command<Viewer>[]} */
export const VIEW_COMMANDS = [
  planeCommand('front', 'Front', '1'),
  planeCommand('top', 'Top', '2'),
  planeCommand('side', 'Side', '3'),
  planeCommand(null, '3D', '4'),
  {
    label: 'Zoom out',
    keys: ['-'],
    icon: 'minus',
    bar: 'view',
    run: ({ stage }) => stage.zoom(2 / 3),
  },
  {
    label: 'Zoom in',
    keys: ['+', '='],
    icon: 'add',
    bar: 'view',
    run: ({ stage }) => stage.zoom(3 / 2),
  },
  {
    label: 'Fit the level',
    keys: ['0'],
    icon: 'fit',
    bar: 'view',
    run: ({ stage }) => stage.fit(),
  },
  { label: 'Fit the selection', keys: ['F'], run: ({ stage, selected }) => stage.fit(selected) },
  layerCommand('Colliders and markers', 'G', 'guides', 'guides'),
  layerCommand('Names', 'T', 'names', 'naming'),
];
