// The scenes that were opened last, kept in IndexedDB so that they can be opened with no server.
// Each is a snapshot and the revisions since, as the server sent them, so any number of tabs may
// write the same scene. It holds nobody's work: if the browser refuses it, nothing is lost.

import { PREFIX } from './storage.js';

/** @import {Header} from '../model/types.js' */

/**
 * @typedef {object} Cached
 * @property {Header} header The reply to `open`.
 * @property {string} body Its snapshot.
 * @property {string} defaults The body of the reply to `defaults`.
 */

const MAX_SCENES = 12;
const STORES = ['snapshots', 'revisions'];

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

function connect() {
  const request = indexedDB.open(`${PREFIX}scenes`, 1);
  request.onupgradeneeded = () => {
    request.result.createObjectStore('snapshots').createIndex('time', 'time');
    request.result.createObjectStore('revisions');
  };
  return result(request);
}

/**
 * @template T
 * @param {(snapshots: IDBObjectStore, revisions: IDBObjectStore) => T | Promise<T>} work
 * @returns {Promise<T | undefined>}
 */
async function transact(work) {
  try {
    const transaction = (await (database ??= connect())).transaction(STORES, 'readwrite');
    return await work(transaction.objectStore(STORES[0]), transaction.objectStore(STORES[1]));
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
    return undefined;
  }
}

/** @param {string[]} start Keys are lists, and a list sorts after any number or string. */
const keysUnder = (start) => IDBKeyRange.bound(start, [...start, []]);

/** @type {(user: string, cached: Cached) => Promise<unknown>} */
export const cacheSnapshot = (user, cached) =>
  transact(async (snapshots, revisions) => {
    const key = [user, cached.header.name];
    revisions.delete(keysUnder(key));
    snapshots.put({ ...cached, time: Date.now() }, key);
    const keys = await result(snapshots.index('time').getAllKeys());
    for (const old of /** @type {string[][]} */ (keys).slice(0, -MAX_SCENES)) {
      snapshots.delete(old);
      revisions.delete(keysUnder(old));
    }
  });

/** @type {(user: string, name: string, revision: number, body: string) => Promise<unknown>} */
export const cacheRevision = (user, name, revision, body) =>
  transact((_, revisions) => revisions.put({ revision, body }, [user, name, revision]));

/**
 * @param {string} user
 * @param {string} name
 * @returns {Promise<Cached & {later: string[]} | undefined>} With the revisions that follow it.
 */
export const cachedScene = (user, name) =>
  transact(async (snapshots, revisions) => {
    const cached = await result(snapshots.get([user, name]));
    if (!cached) return undefined;
    const later = [];
    for (const { revision, body } of await result(revisions.getAll(keysUnder([user, name])))) {
      if (revision === cached.header.revision + later.length + 1) later.push(body);
    }
    return { ...cached, later };
  });

/** @param {string} user */
export async function cachedNames(user) {
  const keys = await transact((snapshots) => result(snapshots.getAllKeys(keysUnder([user]))));
  return /** @type {string[][]} */ (keys ?? []).map(([, name]) => name);
}

/** @param {string} user */
export const forgetCache = (user) =>
  transact((...stores) => stores.forEach((store) => store.delete(keysUnder([user]))));
