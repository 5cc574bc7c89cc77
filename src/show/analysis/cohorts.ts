import { createHash } from 'node:crypto';
import { controlKey } from '../../core/model/control.js';
import { clusterNodeName } from '../../core/model/node.js';
import type { NodeView } from '../../decide/view/node-view.js';
import { troubleRank } from './coverage.js';
import { findingMark } from '../contract/describe.js';
import { groupBy } from '../../core/model/group-by.js';
import { memoize } from '../../core/model/memoize.js';
import { pacer } from '../../core/model/pace.js';

/** Nodes in the same state, with the same status for every control. */
export interface Cohort {
  /** Comes from that state and those statuses, so it is the same on every replica. */
  readonly id: string;
  readonly nodes: readonly [NodeView, ...NodeView[]];
}

/**
 * Cohorts with a gap come first, then `_cluster`, then the largest. The function that this returns remembers
 * each node, so a later call only works on those that changed.
 */
export function cohortFinder(): (nodes: readonly NodeView[]) => Promise<Cohort[]> {
  const keyOf = memoize(controlKey);
  const traitsOf = memoize((node: NodeView) => {
    const results = node.findings.map((finding) => keyOf(finding.control) + findingMark(node, finding));
    const parts = [node.name === clusterNodeName, node.state, node.reason, node.error?.reason, ...results];
    return {
      id: createHash('sha256').update(parts.join('\n')).digest('hex').slice(0, 12),
      failures: node.findings.filter(({ status }) => status === 'FAIL').length,
    };
  });
  return async (nodes) => {
    const pace = pacer();
    for (const node of nodes) {
      traitsOf(node);
      await pace();
    }
    const cohorts = [...groupBy(nodes, (node) => traitsOf(node).id)].map(([id, nodes]) => ({ id, nodes }));
    const isMachine = (node: NodeView): number => Number(node.name !== clusterNodeName);
    return cohorts.sort(
      ({ nodes: a }, { nodes: b }) =>
        troubleRank(a[0]) - troubleRank(b[0]) ||
        isMachine(a[0]) - isMachine(b[0]) ||
        b.length - a.length ||
        traitsOf(b[0]).failures - traitsOf(a[0]).failures,
    );
  };
}
