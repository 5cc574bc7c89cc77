import { controlKey } from '../../core/model/control.js';
import { changeKinds, listChanges } from '../analysis/changes.js';
import { describeChange, iso } from '../contract/describe.js';
import { entryOf, zeros } from '../../core/model/group-by.js';
import { memoize } from '../../core/model/memoize.js';
import { pacer } from '../../core/model/pace.js';
import { summarize } from '../analysis/summary.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import type { Overview, RecentChanges, ScanProgress } from './schemas.js';
import { mostNames, type Sources } from './sources.js';
import type { ChangeView } from '../../decide/view/changes.js';

const week = 7 * 24 * 3_600_000;
const mostOdd = 50;

export async function overview({ view, oddOf }: Sources, scan: ScanProgress): Promise<Overview> {
  const summary = summarize(view, await oddOf(view.nodes), mostNames);
  return {
    ...summary,
    oddNodes: summary.oddNodes.slice(0, mostOdd),
    changes: await recentChanges(view),
    scan,
  };
}

async function recentChanges(view: ClusterView): Promise<RecentChanges> {
  const since = view.at - week;
  const pace = pacer();
  const keyOf = memoize(controlKey);
  const counts = zeros(changeKinds);
  const alike = new Map<string, { node: string; change: ChangeView; names: Set<string> }>();
  for (const { node, change } of await listChanges(view.nodes, { since })) {
    counts[change.kind]++;
    const key = `${change.from} ${change.to} ${change.kind === 'benchmark' ? '' : keyOf(change.control)}`;
    entryOf(alike, key, () => ({ node, change, names: new Set<string>() })).names.add(node);
    await pace();
  }
  const latest = [...alike.values()]
    .sort((a, b) => Number(b.change.kind === 'regressed') - Number(a.change.kind === 'regressed'))
    .slice(0, 5)
    .map(({ node, change, names }) => ({
      change: describeChange(node, change),
      nodes: { count: names.size, names: [...names].slice(0, mostNames) },
    }));
  return { since: iso(since), counts, latest };
}
