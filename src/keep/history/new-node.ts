import type { ControlId } from '../../core/model/control.js';
import type { ScanNode } from '../../core/model/node.js';
import type { ControlChange, NodeRecord } from '../../core/model/record.js';
import type { Outcome } from '../../core/model/result.js';
import { isFailing } from '../../core/model/status.js';
import { refOf } from './changes.js';

/**
 * The rest of a node's group that had results before it existed.
 * In a first round there are none, so a first round has no regressions.
 */
export function elderPeers(
  node: ScanNode,
  nodes: Iterable<ScanNode>,
  records: ReadonlyMap<string, NodeRecord>,
): NodeRecord[] {
  const peers: NodeRecord[] = [];
  for (const other of nodes) {
    if (other.group !== node.group || other.skip || other.name === node.name) continue;
    const record = records.get(other.name);
    if (record?.uid === other.uid && record.scan && record.scan.firstAt <= node.createdAt) peers.push(record);
  }
  return peers;
}

/** On an autoscaled cluster a bad image changes no node: it arrives as new ones. */
export function regressionsOnArrival(
  outcomes: readonly Outcome[],
  peers: readonly NodeRecord[],
  at: number,
): ControlChange[] {
  return outcomes
    .filter(({ control, status }) => isFailing(status, control) && allPass(peers, control))
    .map(({ control, status }) => ({
      kind: 'regressed',
      at,
      control: refOf(control),
      from: 'PASS',
      to: status,
      newNode: true,
    }));
}

function allPass(peers: readonly NodeRecord[], control: ControlId): boolean {
  const isIt = (other: ControlId): boolean =>
    other.id === control.id && other.target === control.target && other.benchmark === control.benchmark;
  let anyPasses = false;
  for (const { scan, changes } of peers) {
    const status = scan?.outcomes.find((outcome) => isIt(outcome.control))?.status;
    if (status === 'PASS') anyPasses = true;
    // The first node of a bad image must not excuse the second.
    else if (
      status &&
      !changes.some((change) => change.kind === 'regressed' && change.newNode && isIt(change.control))
    )
      return false;
  }
  return anyPasses;
}
