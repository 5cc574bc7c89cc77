import { chooseTtl, findRecord, isOutdated, lacksClusterChecks } from '../../collect/schedule/due.js';
import { findNearest } from '../../core/config/problems.js';
import { UsageError } from '../../core/model/errors.js';
import { findUnmatched } from '../../core/model/globs.js';
import { groupBy } from '../../core/model/maps.js';
import type { ScanNode } from '../../core/model/node.js';
import { formatFirstFew } from '../../core/model/text.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import type { NodeView } from '../../decide/view/node-view.js';
import { matchesNode } from '../../show/analysis/filter.js';
import type { Session } from './session.js';

export interface Round {
  /** The nodes that were scanned, with success or not. */
  readonly tried: ReadonlySet<string>;
  readonly view: ClusterView;
  readonly problems: string[];
}

/** What `scan` and `status` share: scans the chosen nodes, or all, and keeps the merged file. */
export async function runRound(
  session: Session,
  chosen: readonly ScanNode[],
  ifStale: boolean,
): Promise<Round> {
  const { store, options, inventory, now } = session;
  const askedAt = now();
  const isOld = (node: ScanNode): boolean => {
    const { scan, objects } = findRecord(node, store.records) ?? {};
    const restsOnObjects = objects && scan?.outcomes.some(({ decidedBy }) => decidedBy === 'objects');
    const seenAt = Math.max(objects?.at ?? 0, session.objectsSeenAt?.() ?? 0);
    return (
      isOutdated(scan?.at, askedAt - chooseTtl(node, options), now()) ||
      (!!restsOnObjects && isOutdated(seenAt, askedAt - options.ttl, now()))
    );
  };
  const lacksTargets = (node: ScanNode): boolean =>
    lacksClusterChecks(findRecord(node, store.records), inventory);
  const wanted = chosen.filter((node) => !node.skip && (!ifStale || isOld(node) || lacksTargets(node)));
  const scannable = wanted.filter(({ ready }) => ready);
  const clusterProblems = await session.scan(scannable, ifStale);

  const view = session.view();
  const tried = new Set(scannable.map(({ name }) => name));
  const wantedNames = new Set(wanted.map(({ name }) => name));
  // What is wrong with a file is among the session's own problems.
  const judged = options.strategy === 'file' ? [] : view.nodes.filter(({ name }) => wantedNames.has(name));
  const problems = [...session.problems, ...clusterProblems, ...listScanProblems(judged, isOld)];
  if (store.writeError) problems.push(store.writeError);
  if (options.mergedFile) {
    const { writeMergedFile } = await import('./merged-file.js');
    problems.push(...(await writeMergedFile(options.mergedFile, view, store.evidence)));
  }
  return { tried, view, problems };
}

export function chooseNodes(session: Session, names?: string[], groups?: string[]): ScanNode[] {
  const { nodes } = session.inventory;
  const all = [...nodes.values()];
  requireMatches('node', names, [...nodes.keys()]);
  requireMatches('group', groups, [...new Set(all.map(({ group }) => group).filter(Boolean))]);
  return all.filter((node) => matchesNode({ node: names, group: groups }, node));
}

function requireMatches(flag: string, globs: readonly string[] | undefined, known: string[]): void {
  const unmatched = findUnmatched(globs ?? [], known);
  if (unmatched === undefined) return;
  const hint = known.length > 0 ? ` Did you mean ${findNearest(unmatched, known)}?` : '';
  throw new UsageError(`There is no ${flag} "${unmatched}".${hint}`);
}

/** One problem for each cause, however many nodes it befell. */
function listScanProblems(nodes: readonly NodeView[], isOld: (node: ScanNode) => boolean): string[] {
  const findCause = ({ node, state, error }: NodeView): string | undefined => {
    if (state === 'skipped') return undefined;
    if (!node.ready) return 'not_ready: A node that is not ready gets no scan.';
    if (error) return `${error.reason}: ${error.message}`;
    return isOld(node)
      ? 'The latest result is older than --ttl. Have kube-bench run more often, or raise --ttl.'
      : undefined;
  };
  return [...groupBy(nodes, findCause)].flatMap(([cause, group]) =>
    cause ? `${formatFirstFew(group.map(({ name }) => name))}: ${cause}` : [],
  );
}
