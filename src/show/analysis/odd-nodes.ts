import { buildControlKey, type Control } from '../../core/model/control.js';
import { getOrInsert, groupBy, memoize } from '../../core/model/maps.js';
import { clusterNodeName } from '../../core/model/node.js';
import { createPacer } from '../../core/model/pace.js';
import { isFailing } from '../../core/model/status.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import type { NodeView } from '../../decide/view/node-view.js';
import { getShownStatus } from '../contract/describe.js';
import { createControlMatcher, matchesNode, type Filter } from './filter.js';

export interface OddNode {
  readonly node: NodeView;
  /** The controls that the node fails, each with the number of peers that pass. */
  readonly controls: readonly { control: Control; peers: number }[];
}

/** Four peers that pass for each that does not. A lone failure needs only two. */
const majority = 4;

/** Nodes that fail what the rest of their group passes. Nodes without a group are each other's peers. */
export async function findOddNodes(nodes: readonly NodeView[]): Promise<OddNode[]> {
  const pace = createPacer();
  const getKey = memoize(buildControlKey);
  const scanned = nodes.filter(({ name, scan }) => scan && name !== clusterNodeName);
  const odd: OddNode[] = [];
  for (const peers of groupBy(scanned, ({ node }) => node.group).values()) {
    const votes = new Map<string, { pass: number; fail: number }>();
    const getVotes = (control: Control): { pass: number; fail: number } =>
      getOrInsert(votes, getKey(control), () => ({ pass: 0, fail: 0 }));
    for (const node of peers) {
      for (const finding of node.findings) {
        if (getShownStatus(node, finding) === 'PASS') getVotes(finding.control).pass++;
        else if (isFailing(finding.reported ?? finding.status, finding.control))
          getVotes(finding.control).fail++;
      }
      await pace();
    }
    for (const node of peers) {
      const controls = node.findings
        .filter(({ status, control }) => isFailing(status, control) && isRare(getVotes(control)))
        .map(({ control }) => ({ control, peers: getVotes(control).pass }));
      if (controls.length > 0) odd.push({ node, controls });
      await pace();
    }
  }
  return odd;
}

/** The odd nodes that a filter leaves. A node's peers count even where it leaves them out. */
export async function findOddAmong(view: ClusterView, filter: Filter): Promise<OddNode[]> {
  const isWanted = createControlMatcher(view, filter);
  return (filter.namespace ? [] : await findOddNodes(view.nodes))
    .map(({ node, controls }) => ({ node, controls: controls.filter(({ control }) => isWanted(control)) }))
    .filter(({ node, controls }) => controls.length > 0 && matchesNode(filter, node.node));
}

function isRare({ pass, fail }: { pass: number; fail: number }): boolean {
  return fail === 1 ? pass >= 2 : pass >= majority * fail;
}
