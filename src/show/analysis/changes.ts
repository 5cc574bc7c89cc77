import type { NodeView } from '../../decide/view/node-view.js';
import { matchesControl, type Filter } from './filter.js';
import { entryOf } from '../../core/model/group-by.js';
import { pacer } from '../../core/model/pace.js';
import { matchesAny } from '../../core/model/globs.js';
import type { ChangeView } from '../../decide/view/changes.js';

export const changeKinds = ['regressed', 'mended', 'changed', 'benchmark'] as const;

export interface ChangeFilter extends Omit<Filter, 'status'> {
  readonly since: number;
  readonly kind?: readonly ChangeView['kind'][];
}

export interface NodeChange {
  readonly node: string;
  readonly change: ChangeView;
}

/** Newest first. Changes are sorted a minute at a time, so that no one sort holds up the daemon. */
export async function listChanges(nodes: readonly NodeView[], filter: ChangeFilter): Promise<NodeChange[]> {
  const pace = pacer();
  const byMinute = new Map<number, NodeChange[]>();
  for (const { name, changes } of nodes) {
    if (changes.length === 0 || !matchesAny(filter.node, name)) continue;
    for (const change of changes.filter((candidate) => isWanted(candidate, filter))) {
      entryOf(byMinute, Math.floor(change.at / 60_000), () => []).push({ node: name, change });
    }
    await pace();
  }
  const sorted: NodeChange[] = [];
  for (const minute of Float64Array.from(byMinute.keys()).sort().reverse()) {
    for (const entry of byMinute.get(minute)?.sort((a, b) => b.change.at - a.change.at) ?? [])
      sorted.push(entry);
    await pace();
  }
  return sorted;
}

function isWanted(change: ChangeView, filter: ChangeFilter): boolean {
  if (change.at < filter.since || filter.kind?.includes(change.kind) === false) return false;
  if (change.kind !== 'benchmark') return matchesControl(filter, change.control);
  // A switch of benchmark is how a control comes or goes, so it belongs in that control's history.
  const touched =
    !filter.control || [...change.gained, ...change.lost].some((id) => matchesAny(filter.control, id));
  return touched && [change.from, change.to].some((benchmark) => matchesAny(filter.benchmark, benchmark));
}
