import { pino } from 'pino';
import { createUi } from '../../../src/show/api/ui.js';
import { listen } from '../../../src/run/http/listen.js';

/** Serves a `Cluster` on a free loopback port. `requested` collects the scans that were passed on. */
export async function serveUi(t, cluster, { before = [], ...options } = {}) {
  const log = pino({ level: 'silent' });
  const requested = [];
  const ui = createUi({
    view: () => cluster,
    evidence: (name) => cluster.evidence(name),
    requestScan: async (nodes) => void requested.push(nodes),
    rescansAlwaysDiffer: true,
    allowedHosts: [],
    log,
    ...options,
  });
  const { url, close } = await listen({
    address: { host: '127.0.0.1', port: 0 },
    flag: '',
    middleware: [...before, ui],
    log,
  });
  t.teardown(close);

  async function call(path, init) {
    const response = await fetch(`${url}/api/v1/${path}`, init);
    return { status: response.status, headers: response.headers, body: await response.json() };
  }
  return {
    url,
    close,
    requested,
    call,
    get: async (path) => (await call(path)).body,
    scan: (nodes) => call('scans', { method: 'POST', body: nodes && JSON.stringify({ nodes }) }),
  };
}
