import type { Middleware } from 'koa';
import type { Logger } from 'pino';
import { sameOrigin } from '../../show/api/same-origin.js';
import type { Scrape } from '../../show/metrics/scrape.js';
import { codeOf } from '../../core/model/errors.js';
import { listen, type Address, type Certificates, type Listener } from './listen.js';
import { lazily, refuse, route } from './middleware.js';
import { profileRoutes } from './profiles.js';
import { requireAccess, type Access } from './require-access.js';
import { sendScrape } from './send-scrape.js';

export interface ServerOptions {
  listen: Address;
  uiListen: Address | 'off';
  /** Host names under which profiles may be asked for, besides localhost and IP addresses. */
  uiHosts?: readonly string[];
  scrape: Pick<Scrape, 'body'>;
  ready(): boolean;
  /** Loads the page and the API. */
  ui: () => Promise<Middleware>;
  profiling: boolean;
  /** For `listen` only. */
  certificates?: Certificates;
  /** Guards all of `listen` but the probes, which then serves the page and the API too. */
  access?: Access;
  log: Logger;
}

export interface Servers {
  readonly url: string;
  readonly uiUrl: string | undefined;
  close(): Promise<void>;
}

const usualUiPort = 9981;

export async function startServers(options: ServerOptions): Promise<Servers> {
  const { uiListen, certificates, log } = options;
  const ui = lazily(options.ui);
  const middleware = metricsRoutes(options, ui);
  const main = await listen({ address: options.listen, flag: '--listen', middleware, certificates, log });

  let page: Listener | undefined;
  try {
    if (uiListen !== 'off') page = await listenForPage(uiListen, pageRoutes(options, ui), log);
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

function metricsRoutes(options: ServerOptions, ui: Middleware): Middleware[] {
  const probes = [
    route('/healthz', (ctx) => void (ctx.body = 'ok\n')),
    route('/readyz', (ctx) => {
      ctx.status = options.ready() ? 200 : 503;
      ctx.body = ctx.status === 200 ? 'ok\n' : 'loading the stored results\n';
    }),
  ];
  const metrics = route('/metrics', async (ctx) => sendScrape(ctx, await options.scrape.body()));
  const signpost: Middleware = (ctx) =>
    refuse(
      ctx,
      404,
      'This address serves /metrics, /healthz and /readyz. The page and the API are on --ui-listen.',
    );
  return options.access
    ? [...probes, requireAccess(options.access), metrics, ui]
    : [...probes, metrics, signpost];
}

function pageRoutes({ profiling, uiHosts = [] }: ServerOptions, ui: Middleware): Middleware[] {
  return profiling ? [sameOrigin(uiHosts), ...profileRoutes(), ui] : [ui];
}

/** A second daemon on one machine is given its own `--listen`; the page's port, which nobody chose, must not stop it. */
async function listenForPage(address: Address, middleware: Middleware[], log: Logger): Promise<Listener> {
  const options = { flag: '--ui-listen', middleware, log };
  try {
    return await listen({ ...options, address });
  } catch (error) {
    if (address.port !== usualUiPort || codeOf((error as Error).cause) !== 'EADDRINUSE') throw error;
    const page = await listen({ ...options, address: { ...address, port: 0 } });
    log.warn(
      `Port ${usualUiPort} is taken, so the page is at ${page.url}/ instead. Choose a port with --ui-listen`,
    );
    return page;
  }
}
