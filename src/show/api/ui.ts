import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import Router, { type RouterContext } from '@koa/router';
import type { Context, Middleware } from 'koa';
import { limitFunction } from 'p-limit';
import readBody from 'raw-body';
import { ExpectedError, getErrorMessage } from '../../core/model/errors.js';
import { memoize } from '../../core/model/maps.js';
import type { ReadEvidence } from '../../core/model/result.js';
import { cut } from '../../core/model/text.js';
import type { ViewSource } from '../../decide/view/live-view.js';
import { createCohortFinder } from '../analysis/cohorts.js';
import { NoMatchError } from '../analysis/filter.js';
import { findOddNodes } from '../analysis/odd-nodes.js';
import { createReportSender } from './download.js';
import { endpoints } from './endpoints.js';
import { buildOpenApiDocument } from './openapi.js';
import { noQuery } from './queries.js';
import { parseOrRefuse, Refusal, type ApiCall } from './request.js';
import { requireSameOrigin } from './same-origin.js';
import { ScanRequests, type Scanner } from './scan-requests.js';
import { scanRequestSchema } from './schemas.js';

interface UiOptions extends Scanner {
  /** Undefined while the store loads. */
  view(): ViewSource | undefined;
  readonly evidence: ReadEvidence;
  /** Why the waiver file was refused when it was last read. */
  waiverProblem?(): string | undefined;
  /** Host names besides localhost and IP addresses. */
  readonly allowedHosts: readonly string[];
}

const headers = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  // Evidence is not to be left in a browser's or a proxy's cache.
  'Cache-Control': 'no-store',
};

/** The page and the API. This middleware answers every request that reaches it. */
export function createUi(options: UiOptions): Middleware {
  const router = new Router();
  addPageFiles(router);
  router.use(createApiRouter(options).routes());
  const routes = router.routes();
  const guard = requireSameOrigin(options.allowedHosts);

  return async (ctx) => {
    ctx.set(headers);
    try {
      await guard(ctx, () => routes(ctx as RouterContext, () => refuseUnknown(ctx, router)) as Promise<void>);
    } catch (error) {
      sendError(ctx, error, options.log);
    }
  };
}

function createApiRouter(options: UiOptions): Router {
  const router = new Router({ prefix: '/api/v1' });
  // A pass over every result is made once for each snapshot, however many pages are open.
  const analyses = { findCohorts: memoize(createCohortFinder()), findOddNodes: memoize(findOddNodes) };
  const scans = new ScanRequests(options);
  const sendReport = createReportSender(() => requireView().snapshot(), options.evidence);
  // Each call opens the record of every failing node.
  const listFixes = limitFunction(loadAndListFixes, { concurrency: 1 });
  const requireView = (): ViewSource => {
    const loaded = options.view();
    if (!loaded) throw new Refusal(503, 'The stored results are still being loaded.', 2);
    return loaded;
  };

  for (const endpoint of Object.values(endpoints)) {
    router.get(endpoint.path, async (ctx) => {
      const source = requireView();
      ctx.body = await endpoint.answer({
        ...analyses,
        query: parseOrRefuse(endpoint.query, { ...ctx.query }),
        parameter: Object.values(ctx.params)[0] ?? '',
        view: source.snapshot(),
        evidence: options.evidence,
        listFixes,
        getScanProgress: () => scans.describeProgress(source),
        getRequestedScan: (node) => scans.findNodeState(source, node),
        waiverProblem: options.waiverProblem?.(),
      });
    });
  }
  router.post('/scans', async (ctx) => {
    // `?node=a` must not be taken for a request to scan everything.
    parseOrRefuse(noQuery, { ...ctx.query });
    const { nodes } = parseOrRefuse(scanRequestSchema, await readJsonBody(ctx));
    ctx.body = await scans.request(requireView(), nodes);
    ctx.status = 202;
    ctx.set('Location', 'scans');
  });
  router.get('/report', sendReport);
  router.get('/openapi.json', (ctx) => void (ctx.body = buildOpenApiDocument()));
  return router;
}

/** Most daemons never print a fix, so none pays for the YAML and TOML libraries. */
const loadAndListFixes: ApiCall['listFixes'] = async (...request) =>
  (await import('../fix/fixes.js')).listFixes(...request);

/** Reads JSON whatever the Content-Type, since `curl -d` sends another. */
async function readJsonBody(ctx: Context): Promise<unknown> {
  const reading = readBody(ctx.req, {
    length: ctx.get('Content-Length') || null,
    limit: '256kb',
    encoding: 'utf8',
  });
  const text = await reading.catch((error: { status?: number }) => {
    throw new Refusal(error.status ?? 400, `The body could not be read: ${getErrorMessage(error)}.`);
  });
  try {
    return JSON.parse(text.trim() || '{}');
  } catch {
    throw new Refusal(400, 'The body is not JSON. Send none to scan all nodes, or {"nodes": ["node-a"]}.');
  }
}

function refuseUnknown(ctx: Context, router: Router): never {
  const allowed = new Set(router.match(ctx.path, ctx.method).path.flatMap(({ methods }) => methods));
  if (allowed.size === 0)
    throw new Refusal(404, 'There is nothing here. The API is described at /api/v1/openapi.json.');
  ctx.set('Allow', [...allowed].join(', '));
  throw new Refusal(405, `Use ${[...allowed].join(' or ')}.`);
}

function sendError(ctx: Context, error: unknown, log: UiOptions['log']): void {
  const known = error instanceof NoMatchError ? new Refusal(404, error.message) : error;
  const refusal = known instanceof Refusal ? known : undefined;
  if (!refusal) log.error({ err: error, path: ctx.path }, 'A request failed');
  if (refusal?.retryAfterSeconds) ctx.set('Retry-After', String(refusal.retryAfterSeconds));
  ctx.status = refusal?.status ?? 500;
  ctx.body = {
    error:
      error instanceof ExpectedError ? cut(error.message, 1000) : "It failed. The exporter's log says why.",
  };
}

/** This is the same folder whether this file runs from src/ or from dist/. */
const pageFolder = new URL('../../../dist/page/', import.meta.url);

function addPageFiles(router: Router): void {
  for (const name of ['index.html', 'page.js', 'page.css', 'icon.svg']) {
    router.get(name === 'index.html' ? '/' : `/${name}`, async (ctx) => {
      const content = await readFile(new URL(name, pageFolder));
      ctx.type = extname(name);
      ctx.body = content;
      ctx.etag = createHash('sha256').update(content).digest('base64url');
      ctx.set('Cache-Control', 'no-cache');
      if (ctx.fresh) ctx.status = 304;
    });
  }
}
