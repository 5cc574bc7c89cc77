import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { pino } from 'pino';
import { startServers } from '../../../src/run/http/servers.js';
import { createExporterMetrics } from '../../../src/show/metrics/exporter-metrics.js';
import { createScrape } from '../../../src/show/metrics/scrape.js';

export const anyPort = { host: '127.0.0.1', port: 0 };

/** A logger, and the messages that it has written at a level. */
export function recordingLog() {
  const lines = [];
  const log = pino({ level: 'info' }, { write: (line) => lines.push(JSON.parse(line)) });
  const at = (level) => lines.filter((line) => line.level === log.levels.values[level]).map(({ msg }) => msg);
  return { log, lines, at };
}

function signalOf(t) {
  const ending = new AbortController();
  t.teardown(() => ending.abort());
  return ending.signal;
}

export function scrapeOf(t) {
  const exporter = createExporterMetrics({
    version: '1.2.3',
    leading: () => true,
    kubernetesUp: () => true,
    reloadOk: () => true,
    certificateExpiresAt: () => 1_800_000_000_000,
  });
  exporter.countRequest('get', 200);
  return { exporter, scrape: createScrape({ exporter, detail: 'all', signal: signalOf(t) }) };
}

/** Both servers, with a page that only says who asked for what. */
export async function serve(t, options = {}) {
  const { scrape } = scrapeOf(t);
  const logged = recordingLog();
  const servers = await startServers({
    listen: anyPort,
    uiListen: anyPort,
    scrape,
    ready: () => true,
    ui: async () => (ctx) =>
      void (ctx.body = `page ${ctx.path} for ${ctx.state.authenticated ? 'a user' : 'anyone'}`),
    profiling: false,
    log: logged.log,
    ...options,
  });
  t.teardown(() => servers.close());
  return { ...servers, scrape, logged };
}

/** Unlike fetch, it adds no header and inflates nothing. */
export async function request(url, options = {}) {
  const client = url.startsWith('https') ? https : http;
  const [response] = await once(client.request(url, { agent: false, ...options }).end(), 'response');
  const body = await buffer(response);
  return { status: response.statusCode, headers: response.headers, body, text: body.toString() };
}
