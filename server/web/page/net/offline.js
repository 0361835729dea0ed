// Starts the service worker that lets the page load with no server. Browsers allow one only on
// localhost and behind a certificate that they trust; elsewhere the page works without it.

const DELAY_MS = 2000;

/** Gives the worker the list of the page's files, once the page has had time to start. */
export function keepPageOffline() {
  setTimeout(async () => {
    const url = 'service-worker.js';
    const { trustedTypes } = /** @type {any} */ (window);
    const policy = trustedTypes?.createPolicy('worker', { createScriptURL: () => url });
    const registered = await navigator.serviceWorker
      ?.register(policy?.createScriptURL(url) ?? url)
      .catch(() => null);
    if (!registered) return;
    const loaded = performance.getEntriesByType('resource').map(({ name }) => name);
    (await navigator.serviceWorker.ready).active?.postMessage(['./', 'icon.svg', ...loaded]);
  }, DELAY_MS);
}
