import { groupBy } from '../../core/model/maps.js';
import { clusterNodeName } from '../../core/model/node.js';
import { findRule } from '../../decide/rules/rules.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import { requireNamespaces } from '../analysis/filter.js';
import { listObjectFindings } from '../analysis/namespace-view.js';
import { countListed, listOffenders, listUnplaced, openStatuses } from '../analysis/offenders.js';
import { describeId } from '../contract/describe.js';
import type { OffenderJson } from '../contract/schemas.js';
import { toReference } from '../contract/words.js';
import { paginate, type offendersQuery } from './queries.js';
import type { ApiCall } from './request.js';
import type { OffenderPage } from './schemas.js';

const groupKeys = { control: toReference, namespace: ({ namespace }: OffenderJson) => namespace };

export function showOffenders({ view, query }: ApiCall<typeof offendersQuery>): OffenderPage {
  requireNamespaces(view, query.namespace);
  const titles = new Map(
    listObjectFindings(view).map(({ control }) => [toReference(describeId(control)), control.title]),
  );
  const all = listOffenders(view, { ...query, status: undefined });
  const statuses: readonly string[] = query.status ?? openStatuses;
  const offenders = all.offenders.filter(({ status }) => statuses.includes(status));
  const page = paginate(query.by ? groupNewFirst(offenders, query.by) : offenders, query);
  return {
    ...page,
    items: page.items.map((offender) => ({
      ...offender,
      title: titles.get(toReference(offender)) ?? '',
      fix: findRule(offender.rule)?.fix,
    })),
    state: getOffenderState(view),
    counts: countListed(all),
    omitted: [...all.omitted, ...listUnplaced(view, query)].filter(({ status }) => statuses.includes(status)),
  };
}

export function getOffenderState(view: Pick<ClusterView, 'nodes'>): OffenderPage['state'] {
  if (listObjectFindings(view).length === 0) return 'unchecked';
  return view.nodes.find(({ name }) => name === clusterNodeName)?.state === 'fresh' ? 'fresh' : 'stale';
}

/** A control or namespace with a new or worse offender comes first. Else they keep the order of their most urgent. */
function groupNewFirst(offenders: OffenderJson[], by: keyof typeof groupKeys): OffenderJson[] {
  const hasNew = (alike: OffenderJson[]): number =>
    Number(alike.some(({ isNew, isWorse }) => isNew ?? isWorse));
  return [...groupBy(offenders, groupKeys[by]).values()].sort((a, b) => hasNew(b) - hasNew(a)).flat();
}
