import {
  keptFor,
  listChangesApartFrom,
  recentChangeWindow,
  toPastChanges,
  type Episode,
  type History,
  type PastChange,
} from '../../core/model/history.js';
import { groupBy } from '../../core/model/maps.js';
import { clusterNodeName, createBareNode, type ScanNode } from '../../core/model/node.js';
import type { NodeRecord, Scan } from '../../core/model/record.js';
import { findCounterpart, indexOutcomes } from '../../core/model/same-control.js';
import { createWaiverLookup, findWaiver } from '../waivers/resolve.js';
import { viewChange, type ChangeView, type ControlChangeView } from './changes.js';
import type { Policy } from './policy.js';

export interface NodeChange<Shown = ChangeView> {
  /** Empty where a group was fixed only by the loss of the nodes that failed. */
  readonly node: string;
  readonly group: string;
  readonly change: Shown;
}

interface PastSource {
  readonly history: History;
  readonly records: ReadonlyMap<string, NodeRecord>;
  readonly policy: Policy;
  readonly objectsSeenAt: number | undefined;
}

/** What is known beyond the nodes that there are. */
export interface Past {
  /** The changes of deleted nodes, and the fixes by replacement. */
  readonly changes: readonly NodeChange[];
  /** As last stored. `catchUpEpisodes` brings them up to the view. */
  readonly episodes: readonly Episode[];
  readonly source?: PastSource;
  /** Regressions that no node shows just now, though nothing has fixed them. */
  readonly carriedRegressions: readonly NodeChange<ControlChangeView>[];
  readonly validUntil: number;
}

export const noPast: Past = { changes: [], episodes: [], carriedRegressions: [], validUntil: Infinity };

/** How long a group may be without nodes while it is being replaced. */
const replacementTime = 10 * 60_000;

/** The records of nodes that are gone count too, since the history may not have taken them over yet. */
export function viewPast(
  source: PastSource,
  nodes: ReadonlyMap<string, ScanNode>,
  isGone: (record: NodeRecord) => boolean,
  now: number,
): Past {
  const { history, records, policy } = source;
  const changes = [
    ...listChangesApartFrom(history, records),
    ...[...records.values()]
      .filter((record) => record.changes.length > 0 && isGone(record))
      .flatMap(toPastChanges),
    ...history.episodes.flatMap(toFixByReplacement),
  ]
    .filter(({ change }) => now - change.at < keptFor)
    .map((past) => ({ ...past, change: viewChange(past.change, policy) }));
  return {
    changes,
    episodes: history.episodes,
    source,
    ...findCarriedRegressions(changes, source, nodes, now),
  };
}

/** No node's record has the change that ended such an episode. */
export function toFixByReplacement({ group, control, status, closed }: Episode): PastChange[] {
  if (closed?.as !== 'replaced' || group === clusterNodeName) return [];
  const { at, node = '' } = closed;
  const change = { kind: 'mended', at, control, from: status, to: 'PASS' } as const;
  return [{ node, group, change: node ? { ...change, newNode: true } : change }];
}

/**
 * Between the last bad node's going and the next one's first scan, no node shows a group's regression, and its
 * alert would resolve. So a deleted node's regression stands in: while new nodes await their scan, or for a short
 * time in a group that has none, unless nodes that pass have come to another.
 */
function findCarriedRegressions(
  changes: readonly NodeChange[],
  { history, records, policy }: PastSource,
  nodes: ReadonlyMap<string, ScanNode>,
  now: number,
): Pick<Past, 'carriedRegressions' | 'validUntil'> {
  const carriedRegressions: NodeChange<ControlChangeView>[] = [];
  let validUntil = Infinity;
  const regressions = changes.filter(
    (past): past is NodeChange<ControlChangeView> =>
      past.change.kind === 'regressed' && now - past.change.at < recentChangeWindow,
  );
  if (regressions.length === 0) return { carriedRegressions, validUntil };

  const findScan = ({ name, uid }: ScanNode): Scan | undefined =>
    records.get(name)?.uid === uid ? records.get(name)?.scan : undefined;
  const members = groupBy(
    [...nodes.values()].filter(({ skip, name }) => !skip && name !== clusterNodeName),
    ({ group }) => group,
  );
  const latest = new Map(
    [...groupBy(regressions.reverse(), ({ group }) => group)].map(([group, all]) => [
      group,
      findCounterpart(all, ({ change }) => change.control),
    ]),
  );
  for (const { group, control, openedAt, closed } of history.episodes) {
    const past = closed ? undefined : latest.get(group)?.(control);
    if (!past || past.change.to === 'WAIVED' || past.change.at < openedAt) continue;
    const inGroup = members.get(group) ?? [];
    if (inGroup.some(findScan)) continue;
    const waivers = createWaiverLookup({ ...createBareNode(past.node), group }, policy, now);
    if (findWaiver(waivers, { control, status: past.change.to })) continue;

    const emptyAt = history.baselines.find((one) => one.group === group)?.emptyAt ?? now;
    const isAwaited = inGroup.length > 0;
    const until = Math.min(
      past.change.at + recentChangeWindow,
      isAwaited ? Infinity : emptyAt + replacementTime,
    );
    const passesSince = (scan: Scan | undefined): boolean =>
      scan !== undefined &&
      scan.firstAt >= past.change.at &&
      indexOutcomes(scan.outcomes)(control)?.status === 'PASS';
    if (now >= until || (!isAwaited && [...nodes.values()].map(findScan).some(passesSince))) continue;
    carriedRegressions.push(past);
    validUntil = Math.min(validUntil, until);
  }
  return { carriedRegressions, validUntil };
}
