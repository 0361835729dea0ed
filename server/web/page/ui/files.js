// Scene files on their way between the server and a person's disk, byte for byte.

import { loneBatch } from '../model/ids.js';

/** @import {Header} from '../model/types.js' */
/** @import {Connection} from '../net/connection.js' */

const EXTENSION = /\.[^./]+$/;
const KEPT_MS = 60_000;

/**
 * @param {Connection} connection
 * @param {string} scene
 * @param {number} [at] A revision; by default the latest.
 */
export async function download(connection, scene, at) {
  const { header, pieces } = await connection.request('export', { scene, at });
  const name = header.name.split('/').at(-1);
  const extension = name.match(EXTENSION)?.[0] ?? (header.schema === 'hazel' ? '.hazel' : '.yaml');
  const href = URL.createObjectURL(new Blob(pieces, { type: 'application/octet-stream' }));
  const file = `${name.replace(EXTENSION, '')}${at ? `@${at}` : ''}${extension}`;
  Object.assign(document.createElement('a'), { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

/**
 * A project's scene is named by its path. Any other drops its extension, as `scenesync publish` does.
 * @type {(folder: string, file: string, inProject: boolean) => string}
 */
export const sceneName = (folder, file, inProject) =>
  (folder && `${folder}/`) + (inProject ? file : file.replace(EXTENSION, '') || file);

/** @type {(connection: Connection, name: string, body: Blob, fields: Header) => Promise<unknown>} */
export const publish = (connection, name, body, fields) =>
  connection.request('publish', { name, batch: loneBatch(), ...fields }, body);
