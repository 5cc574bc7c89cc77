import type { z } from 'zod';
import { toControlRef } from '../../core/model/same-control.js';
import type { Scope } from '../../core/model/waiver.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import { coversControl } from '../../decide/waivers/covers.js';
import { summarize } from '../analysis/summary.js';
import { describeReview, describeTitle, describeWaiver } from '../contract/describe.js';
import { showChanges, summarizeRecentChanges } from './changes.js';
import { listControls, showControl } from './controls.js';
import { showDrafts, showRenewal } from './drafts.js';
import { showGrid } from './grid.js';
import { listNames, listNodes, showNode } from './nodes.js';
import { getOffenderState, showOffenders } from './offenders.js';
import * as queries from './queries.js';
import { maxNames, type ApiCall } from './request.js';
import * as schemas from './schemas.js';

/** A GET that answers with JSON. */
interface Endpoint<Query extends z.ZodObject = z.ZodObject> {
  /** May hold one parameter, as in `/nodes/:name`. */
  readonly path: string;
  readonly summary: string;
  readonly query: Query;
  readonly response: z.ZodType;
  answer(request: ApiCall<Query>): object | Promise<object>;
}

const maxOddNodes = 50;

/** By operation id. The router and the OpenAPI document are both made from this list. */
export const endpoints = {
  getSummary: define({
    path: '/summary',
    summary: 'The verdict, the coverage, odd nodes and recent changes',
    query: queries.noQuery,
    response: schemas.overviewSchema,
    answer: showOverview,
  }),
  listControls: define({
    path: '/controls',
    summary: 'Controls, with their nodes counted by status',
    query: queries.controlsQuery,
    response: schemas.controlsSchema,
    answer: listControls,
  }),
  getControl: define({
    path: '/controls/:id',
    summary: "A control's result and evidence on each node, worst first",
    query: queries.controlQuery,
    response: schemas.controlDetailSchema,
    answer: showControl,
  }),
  getDrafts: define({
    path: '/controls/:id/drafts',
    summary: 'Waivers or reviews to copy for a control',
    query: queries.draftsQuery,
    response: schemas.draftsSchema,
    answer: showDrafts,
  }),
  listFixes: define({
    path: '/fixes',
    summary: "The files that fix each node group's failing settings, as the command fix prints them",
    query: queries.fixesQuery,
    response: schemas.fixesSchema,
    answer: async ({ listFixes, view, evidence, query }) => ({
      items: await listFixes(view, evidence, query),
    }),
  }),
  listOffenders: define({
    path: '/offenders',
    summary: 'Objects that offend a policy control, the most urgent first',
    query: queries.offendersQuery,
    response: schemas.offendersSchema,
    answer: showOffenders,
  }),
  listNodes: define({
    path: '/nodes',
    summary: 'Nodes by name',
    query: queries.nodesQuery,
    response: schemas.nodesSchema,
    answer: listNodes,
  }),
  getNode: define({
    path: '/nodes/:name',
    summary: "A node's results, evidence and changes",
    query: queries.noQuery,
    response: schemas.nodeDetailSchema,
    answer: showNode,
  }),
  getGrid: define({
    path: '/grid',
    summary: 'Controls by groups of identical nodes',
    query: queries.gridQuery,
    response: schemas.gridSchema,
    answer: showGrid,
  }),
  listChanges: define({
    path: '/changes',
    summary: 'Changes, newest first',
    query: queries.changesQuery,
    response: schemas.changesSchema,
    answer: showChanges,
  }),
  listWaivers: define({
    path: '/waivers',
    summary: 'Waivers, with what they cover',
    query: queries.waiversQuery,
    response: schemas.waiversSchema,
    answer: ({ view, query }) => addTitles(view, queries.paginate(view.waivers.map(describeWaiver), query)),
  }),
  listReviews: define({
    path: '/reviews',
    summary: 'Reviews of manual controls',
    query: queries.waiversQuery,
    response: schemas.reviewsSchema,
    answer: ({ view, query }) => addTitles(view, queries.paginate(view.reviews.map(describeReview), query)),
  }),
  getRenewal: define({
    path: '/reviews/:review/drafts',
    summary: 'A review to copy, which renews or corrects this one',
    query: queries.noQuery,
    response: schemas.draftsSchema,
    answer: showRenewal,
  }),
  listNames: define({
    path: '/names',
    summary: 'Names of nodes or namespaces, to offer while one is typed',
    query: queries.namesQuery,
    response: schemas.namesSchema,
    answer: listNames,
  }),
  getScans: define({
    path: '/scans',
    summary: 'Progress of the scans that this replica was asked for',
    query: queries.noQuery,
    response: schemas.scanProgressSchema,
    answer: ({ getScanProgress }) => getScanProgress(),
  }),
};

/** Checks that the answer takes what the query gives. */
function define<Query extends z.ZodObject>(endpoint: Endpoint<Query>): Endpoint {
  return endpoint;
}

async function showOverview(request: ApiCall): Promise<schemas.Overview> {
  const { view, findOddNodes, getScanProgress, waiverProblem } = request;
  const scan = getScanProgress();
  const summary = summarize(view, await findOddNodes(view.nodes), maxNames);
  return {
    ...summary,
    oddNodes: summary.oddNodes.slice(0, maxOddNodes),
    changes: await summarizeRecentChanges(view),
    offenderState: getOffenderState(view),
    scan,
    waiverProblem,
  };
}

/** An id alone tells a reader nothing. */
function addTitles({ controls }: ClusterView, page: schemas.ApiPage<{ scope: Scope }>): object {
  const listTitles = (entry: { scope: Scope }): object[] =>
    controls
      .filter((one) => coversControl(entry, toControlRef(one)))
      .slice(0, maxNames)
      .map(({ control }) => describeTitle(control));
  return { ...page, items: page.items.map((entry) => ({ ...entry, titles: listTitles(entry) })) };
}
