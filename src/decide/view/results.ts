import { noHistory, type History } from '../../core/model/history.js';
import { clusterNodeName, createBareNode, type Inventory, type ScanNode } from '../../core/model/node.js';
import type { NodeRecord } from '../../core/model/record.js';
import { viewCluster, type ClusterView, type ViewContext } from './cluster-view.js';
import { viewNode, type NodeView } from './node-view.js';
import { viewPast } from './past.js';
import type { Policy } from './policy.js';

/** All that the view is made of. */
export interface Results {
  readonly cluster: string;
  readonly inventory: Inventory;
  readonly records: ReadonlyMap<string, NodeRecord>;
  policy(): Policy;
  history?(): History;
  /** The clock, where this machine's is not to be trusted. */
  now?(): number;
  /** When the watches of objects were last known to be current, if that is later than what is stored. */
  objectsSeenAt?(): number;
}

export function readClock(results: Pick<Results, 'now'>): number {
  return results.now?.() ?? Date.now();
}

export function viewResults(results: Results, now: number): ClusterView {
  const nodes = [...listNodeNames(results)].flatMap((name) => viewByName(name, results, now) ?? []);
  return viewCluster(nodes, buildViewContext(results, now));
}

/** All of a view but its nodes. */
export function buildViewContext(results: Results, at: number): ViewContext {
  const { cluster, inventory, records } = results;
  const policy = results.policy();
  const history = results.history?.() ?? noHistory;
  const isGone = (record: NodeRecord): boolean =>
    findNode(record.node, record, inventory)?.uid !== record.uid;
  const source = { history, records, policy, objectsSeenAt: results.objectsSeenAt?.() };
  const past = viewPast(source, inventory.nodes, isGone, at);
  const { waivers, reviews } = policy;
  return { cluster, at, nodesKnown: inventory.known, waivers, reviews, past };
}

export function listNodeNames({ inventory, records }: Results): Set<string> {
  return new Set([...inventory.nodes.keys(), ...records.keys()]);
}

/** Undefined for a node that is gone. */
export function viewByName(name: string, results: Results, now: number): NodeView | undefined {
  const record = results.records.get(name);
  const node = findNode(name, record, results.inventory);
  return node && viewNode(node, record, results.policy(), now, results.objectsSeenAt?.());
}

export function findNode(
  name: string,
  record: NodeRecord | undefined,
  inventory: Inventory,
): ScanNode | undefined {
  return inventory.nodes.get(name) ?? (record && createStandIn(record, inventory));
}

/** Until a node is known to be gone, its result stays: a FAIL must not vanish with the API server. */
function createStandIn({ node, uid, group = '' }: NodeRecord, inventory: Inventory): ScanNode | undefined {
  const mayExist = !inventory.known || (node === clusterNodeName && inventory.rulesOutClusterScan === false);
  return mayExist ? { ...createBareNode(node), uid, group } : undefined;
}
