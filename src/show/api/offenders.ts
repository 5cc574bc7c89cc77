import type { z } from 'zod';
import { groupBy } from '../../core/model/group-by.js';
import { clusterNodeName } from '../../core/model/node.js';
import { countListed, listOffenders, objectFindings, openStatuses } from '../analysis/offenders.js';
import { describeId } from '../contract/describe.js';
import type { OffenderJson } from '../contract/schemas.js';
import { referenceOf } from '../contract/words.js';
import { pageOf, type offendersQuery } from './queries.js';
import type { OffenderPage } from './schemas.js';
import type { Sources } from './sources.js';

const groupKeys = { control: referenceOf, namespace: ({ namespace }: OffenderJson) => namespace };

/** The most urgent first. With `by`, those of one control or namespace follow its most urgent. */
export function showOffenders({ view }: Sources, query: z.infer<typeof offendersQuery>): OffenderPage {
  const cluster = view.nodes.find(({ name }) => name === clusterNodeName);
  const scope = { nodes: cluster ? [cluster] : [] };
  const titles = new Map(
    objectFindings(scope).map(({ control }) => [referenceOf(describeId(control)), control.title]),
  );
  const all = listOffenders(scope, { ...query, status: undefined });
  const statuses: readonly string[] = query.status ?? openStatuses;
  const offenders = all.offenders.filter(({ status }) => statuses.includes(status));
  const page = pageOf(
    query.by ? [...groupBy(offenders, groupKeys[query.by]).values()].flat() : offenders,
    query,
  );
  return {
    ...page,
    items: page.items.map((offender) => ({ ...offender, title: titles.get(referenceOf(offender)) ?? '' })),
    state: titles.size === 0 ? 'unchecked' : cluster?.state === 'fresh' ? 'fresh' : 'stale',
    counts: countListed(all),
    omitted: all.omitted.filter(({ status }) => statuses.includes(status)),
  };
}
