import Router, { type RouterContext } from '@koa/router';
import type { Context } from 'koa';
import readBody from 'raw-body';
import type { z } from 'zod';
import { messageOf } from '../../core/model/errors.js';
import type { ReadEvidence } from '../../core/model/result.js';
import { describeReview, describeWaiver } from '../contract/describe.js';
import type { ViewSource } from '../../decide/view/view-source.js';
import { showChanges } from './changes.js';
import { listControls, showControl } from './controls.js';
import { reportSender } from './download.js';
import { showDrafts } from './drafts.js';
import { grid } from './grid.js';
import { listNodes, showNode } from './nodes.js';
import { showOffenders } from './offenders.js';
import { openApiDocument } from './openapi.js';
import { overview } from './overview.js';
import * as queries from './queries.js';
import { parsed, Refusal } from './refusal.js';
import { ScanRequests, type Scanner } from './scan-requests.js';
import { scanRequestSchema } from './schemas.js';
import { createAnalyses, type Sources } from './sources.js';

export interface ApiOptions extends Scanner {
  /** Undefined while the store loads. */
  view(): ViewSource | undefined;
  readonly evidence: ReadEvidence;
  /** Why the waiver file was refused when it was last read. */
  waiverProblem?(): string | undefined;
}

type Params = RouterContext['params'];

export function apiRouter(options: ApiOptions): Router {
  const router = new Router({ prefix: '/api/v1' });
  const analyses = createAnalyses();
  const scans = new ScanRequests(options);
  const sendReport = reportSender();
  const source = (): ViewSource => {
    const loaded = options.view();
    if (!loaded) throw new Refusal(503, 'The stored results are still being loaded.', 2);
    return loaded;
  };
  const sources = (): Sources => ({ ...analyses, view: source().snapshot(), evidence: options.evidence });
  const get = <Query>(
    path: string,
    query: z.ZodType<Query>,
    answer: (sources: Sources, query: Query, params: Params) => object,
  ): unknown =>
    router.get(path, async (ctx) => {
      ctx.body = await Promise.resolve(answer(sources(), parsed(query, { ...ctx.query }), ctx.params));
    });

  get('/summary', queries.noQuery, (from) =>
    overview(from, { scan: scans.progress(source()), waiverProblem: options.waiverProblem?.() }),
  );
  get('/controls', queries.controlsQuery, listControls);
  get('/controls/:id', queries.controlQuery, (from, query, { id = '' }) => showControl(from, id, query));
  get('/controls/:id/drafts', queries.draftsQuery, (from, query, { id = '' }) => showDrafts(from, id, query));
  get('/offenders', queries.offendersQuery, showOffenders);
  get('/nodes', queries.nodesQuery, listNodes);
  get('/nodes/:name', queries.noQuery, (from, _, { name = '' }) => showNode(from, name));
  get('/grid', queries.gridQuery, grid);
  get('/waivers', queries.waiversQuery, ({ view }, query) =>
    queries.pageOf(view.waivers.map(describeWaiver), query),
  );
  get('/reviews', queries.waiversQuery, ({ view }, query) =>
    queries.pageOf(view.reviews.map(describeReview), query),
  );
  get('/changes', queries.changesQuery, showChanges);
  get('/scans', queries.noQuery, () => scans.progress(source()));
  router.post('/scans', async (ctx) => {
    // `?node=a` must not be taken for a request to scan everything.
    parsed(queries.noQuery, { ...ctx.query });
    const { nodes } = parsed(scanRequestSchema, await jsonBody(ctx));
    ctx.body = await scans.request(source(), nodes);
    ctx.status = 202;
    ctx.set('Location', 'scans');
  });
  router.get('/report', (ctx) => sendReport(ctx, sources));
  router.get('/openapi.json', (ctx) => void (ctx.body = openApiDocument()));
  return router;
}

/** Whatever its Content-Type, since `curl -d` sends another. */
async function jsonBody(ctx: Context): Promise<unknown> {
  const reading = readBody(ctx.req, {
    length: ctx.get('Content-Length') || null,
    limit: '256kb',
    encoding: 'utf8',
  });
  const text = await reading.catch((error: { status?: number }) => {
    throw new Refusal(error.status ?? 400, `The body could not be read: ${messageOf(error)}.`);
  });
  try {
    return JSON.parse(text.trim() || '{}');
  } catch {
    throw new Refusal(400, 'The body is not JSON. Send none to scan all nodes, or {"nodes": ["node-a"]}.');
  }
}
