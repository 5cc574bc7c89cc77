import type { z } from 'zod';
import { groupBy } from '../../core/model/group-by.js';
import { clusterNodeName } from '../../core/model/node.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import {
  countListed,
  listOffenders,
  objectFindings,
  openStatuses,
  unplacedIn,
} from '../analysis/offenders.js';
import { describeId } from '../contract/describe.js';
import type { OffenderJson } from '../contract/schemas.js';
import { referenceOf } from '../contract/words.js';
import { pageOf, type offendersQuery } from './queries.js';
import type { OffenderPage } from './schemas.js';
import type { Sources } from './sources.js';

const groupKeys = { control: referenceOf, namespace: ({ namespace }: OffenderJson) => namespace };

export function showOffenders({ view }: Sources, query: z.infer<typeof offendersQuery>): OffenderPage {
  const scope = clusterWide(view);
  const titles = new Map(
    objectFindings(scope).map(({ control }) => [referenceOf(describeId(control)), control.title]),
  );
  const all = listOffenders(scope, { ...query, status: undefined });
  const statuses: readonly string[] = query.status ?? openStatuses;
  const offenders = all.offenders.filter(({ status }) => statuses.includes(status));
  const page = pageOf(query.by ? together(offenders, query.by) : offenders, query);
  return {
    ...page,
    items: page.items.map((offender) => ({ ...offender, title: titles.get(referenceOf(offender)) ?? '' })),
    state: offenderStateOf(scope),
    counts: countListed(all),
    omitted: [...all.omitted, ...unplacedIn(scope, query)].filter(({ status }) => statuses.includes(status)),
  };
}

export function offenderStateOf(view: Pick<ClusterView, 'nodes'>): OffenderPage['state'] {
  const scope = clusterWide(view);
  if (objectFindings(scope).length === 0) return 'unchecked';
  return scope.nodes.every(({ state }) => state === 'fresh') ? 'fresh' : 'stale';
}

/** Only `_cluster` has offenders, so no other node's results need be walked. */
function clusterWide({ nodes }: Pick<ClusterView, 'nodes'>): Pick<ClusterView, 'nodes'> {
  return { nodes: nodes.filter(({ name }) => name === clusterNodeName) };
}

/** A control or namespace with a new offender comes first. Else they keep the order of their most urgent. */
function together(offenders: OffenderJson[], by: keyof typeof groupKeys): OffenderJson[] {
  const hasNew = (alike: OffenderJson[]): number => Number(alike.some(({ isNew }) => isNew));
  return [...groupBy(offenders, groupKeys[by]).values()].sort((a, b) => hasNew(b) - hasNew(a)).flat();
}
