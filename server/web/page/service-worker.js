// Serves the page's files from a cache when the server does not. The server comes first, so that a
// new release shows at the next load; and one load takes every file from the same place.

const PATIENCE_MS = 3000;
const worker = /** @type {any} */ (self);
const CACHE = `scenesync ${worker.registration.scope}`;

/** @type {Set<string>} The tabs whose document came from the cache. */
const offline = new Set();

/** @param {Request} request */
async function fetchAndKeep(request) {
  const response = await fetch(request);
  // The fragment of a sign-in link holds a token, which must not be kept.
  const [url] = request.url.split('#');
  if (response.ok) await (await caches.open(CACHE)).put(url, response.clone());
  return response;
}

/** @type {(request: Request, client: string) => Promise<Response>} */
async function answer(request, client) {
  const kept = await caches.match(request.url, { cacheName: CACHE });
  if (!kept) return fetch(request);
  if (offline.has(client)) return kept;
  const fetched = fetchAndKeep(request).catch(() => null);
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, null));
  /** @type {Response | null} */
  const response = await (request.mode === 'navigate' ? Promise.race([fetched, late]) : fetched);
  // A proxy answers with an error of its own for a server that is down.
  if (response && response.status < 500) return response;
  offline.add(client);
  return kept;
}

/** @param {string[]} urls */
async function keep(urls) {
  const cache = await caches.open(CACHE);
  const kept = new Set((await cache.keys()).map(({ url }) => url));
  const wanted = new Set(urls.map((url) => new URL(url, worker.registration.scope).href));
  await cache.addAll([...wanted].filter((url) => !kept.has(url)));
}

worker.oninstall = () => worker.skipWaiting();
worker.onmessage = (/** @type {any} */ event) => event.waitUntil(keep(event.data));
worker.onfetch = (/** @type {any} */ event) =>
  event.respondWith(answer(event.request, event.resultingClientId || event.clientId));
