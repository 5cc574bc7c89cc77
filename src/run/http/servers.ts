import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { Context, Middleware } from 'koa';
import type { Logger } from 'pino';
import type { Options } from '../../core/config/options.js';
import type { Address } from '../../core/config/values.js';
import { getErrorCode } from '../../core/model/errors.js';
import { requireSameOrigin } from '../../show/api/same-origin.js';
import { contentType } from '../../show/metrics/exposition.js';
import type { Scrape, ScrapeBody } from '../../show/metrics/scrape.js';
import type { AccessCheck } from '../security/access.js';
import type { Certificates } from '../security/tls.js';
import { listen, type HttpListener } from './listen.js';
import { loadLazily, refuse, requireAccess, route } from './middleware.js';
import { buildProfileRoutes } from './profiles.js';

export interface ServerOptions extends Pick<Options, 'listen' | 'uiListen' | 'profiling' | 'uiHost'> {
  scrape: Pick<Scrape, 'body'>;
  ready(): boolean;
  /** Loads the page and the API. */
  ui: () => Promise<Middleware>;
  /** For `listen` only. */
  certificates?: Certificates;
  /** Guards all of `listen` but the probes, which then serves the page and the API too. */
  access?: AccessCheck;
  log: Logger;
}

export interface Servers {
  readonly url: string;
  readonly uiUrl: string | undefined;
  close(): Promise<void>;
}

const usualUiPort = 9981;
const notHere =
  'This address serves /metrics, /healthz and /readyz. The page and the API are on --ui-listen.';

export async function startServers(options: ServerOptions): Promise<Servers> {
  const { uiListen, uiHost = [], profiling, certificates, log } = options;
  const ui = loadLazily(options.ui);
  const middleware = buildMetricsRoutes(options, ui);
  const main = await listen({ address: options.listen, flag: '--listen', middleware, certificates, log });

  const profiles = profiling ? [requireSameOrigin(uiHost), ...buildProfileRoutes()] : [];
  let page: HttpListener | undefined;
  try {
    if (uiListen !== 'off') page = await listenForPage(uiListen, [...profiles, ui], log);
  } catch (error) {
    await main.close();
    throw error;
  }

  log.info({ url: `${main.url}/metrics` }, 'Serving metrics');
  if (page) log.info({ url: `${page.url}/` }, 'Serving the page and the API');
  return {
    url: main.url,
    uiUrl: page?.url,
    close: async () => void (await Promise.all([main.close(), page?.close()])),
  };
}

function buildMetricsRoutes(options: ServerOptions, ui: Middleware): Middleware[] {
  const probes = [
    route('/healthz', (ctx) => void (ctx.body = 'ok\n')),
    route('/readyz', (ctx) => {
      ctx.status = options.ready() ? 200 : 503;
      ctx.body = ctx.status === 200 ? 'ok\n' : 'loading the stored results\n';
    }),
  ];
  const metrics = route('/metrics', async (ctx) => sendScrape(ctx, await options.scrape.body()));
  const signpost: Middleware = (ctx) => refuse(ctx, 404, notHere);
  return options.access
    ? [...probes, requireAccess(options.access), metrics, ui]
    : [...probes, metrics, signpost];
}

/** A second daemon on one machine is given its own `--listen`; the page's port, which nobody chose, must not stop it. */
async function listenForPage(address: Address, middleware: Middleware[], log: Logger): Promise<HttpListener> {
  const options = { flag: '--ui-listen', middleware, log };
  try {
    return await listen({ ...options, address });
  } catch (error) {
    if (address.port !== usualUiPort || getErrorCode((error as Error).cause) !== 'EADDRINUSE') throw error;
    const page = await listen({ ...options, address: { ...address, port: 0 } });
    log.warn(
      `Port ${usualUiPort} is taken, so the page is at ${page.url}/ instead. Choose a port with --ui-listen`,
    );
    return page;
  }
}

/** Writes the body's own chunks, with no copy. Only a client that refuses gzip costs work, off the main thread. */
function sendScrape(ctx: Context, { gzip, plainLength }: ScrapeBody): void {
  const compressed = ctx.acceptsEncodings('gzip', 'identity') === 'gzip';
  const { res } = ctx;
  ctx.respond = false;
  res.writeHead(200, {
    'Content-Type': contentType,
    'Content-Length': compressed ? gzip.reduce((sum, { length }) => sum + length, 0) : plainLength,
    ...(compressed && { 'Content-Encoding': 'gzip' }),
    Vary: 'Accept-Encoding',
  });

  if (ctx.method === 'HEAD') {
    res.end();
  } else if (compressed) {
    res.cork();
    for (const chunk of gzip) res.write(chunk);
    res.end();
  } else {
    pipeline(Readable.from(gzip), createGunzip({ chunkSize: 64 * 1024 }), res, () => {
      // The pipeline fails only when the client has gone.
    });
  }
}
