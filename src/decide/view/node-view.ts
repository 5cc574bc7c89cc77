import type { Control } from '../../core/model/control.js';
import type { FailureReason } from '../../core/model/failure.js';
import { clusterNodeName, type ScanNode, type SkipReason } from '../../core/model/node.js';
import type {
  BenchmarkChange,
  Change,
  ControlChange,
  ControlRef,
  NodeRecord,
} from '../../core/model/record.js';
import type { Outcome } from '../../core/model/result.js';
import { isFailing, type ScanStatus, type Status } from '../../core/model/status.js';
import type { Waiver } from '../../core/model/waiver.js';
import { enforced, type Policy } from './policy.js';
import { coversControl, coversNode } from '../waivers/covers.js';

export const nodeStates = ['fresh', 'stale', 'unscanned', 'skipped'] as const;
export type NodeState = (typeof nodeStates)[number];

export interface Finding {
  readonly control: Control;
  readonly status: Status;
  readonly auditError: boolean;
  /** What the scan said, where `enforce` or a waiver made it something else. */
  readonly reported?: ScanStatus;
  readonly waiver?: Waiver;
  readonly failingSince?: number;
}

export type ControlChangeView = Omit<ControlChange, 'from' | 'to'> & {
  readonly from: Status | 'ABSENT';
  readonly to: Status | 'ABSENT';
};
export type ChangeView = ControlChangeView | BenchmarkChange;

export interface NodeView {
  readonly name: string;
  readonly node: ScanNode;
  readonly state: NodeState;
  /** Why it is not fresh, where that is known; else empty. */
  readonly reason: SkipReason | FailureReason | 'not_ready' | '';
  readonly scan?: { readonly run: string; readonly at: number; readonly image: string };
  /** Only while its last attempt has failed. */
  readonly error?: { readonly reason: FailureReason; readonly message: string; readonly at: number };
  readonly findings: readonly Finding[];
  /** Oldest first, with `enforce` and the waivers in force applied. */
  readonly changes: readonly ChangeView[];
  /** The first moment at which this answer may be wrong though nothing happened. */
  readonly validUntil: number;
}

export const recentChangeWindow = 24 * 3_600_000;
const joiningTime = 10 * 60_000;

/** The one function that every output reads. */
export function viewNode(
  node: ScanNode,
  stored: NodeRecord | undefined,
  policy: Policy,
  now: number,
): NodeView {
  const base = { name: node.name, node, findings: [], changes: [], validUntil: Infinity };
  if (node.skip) return { ...base, state: 'skipped', reason: node.skip };

  const { scan, attempt, changes = [] } = stored?.uid === node.uid ? stored : {};
  const error = attempt && { reason: attempt.reason, message: attempt.message, at: attempt.at };
  const reason = node.ready ? (attempt?.reason ?? '') : 'not_ready';
  if (!scan) {
    const joinedAt = node.createdAt + joiningTime;
    return !node.ready && now < joinedAt
      ? { ...base, state: 'skipped', reason, validUntil: joinedAt }
      : { ...base, state: 'unscanned', reason, error };
  }

  const staleAt = scan.at + (node.name === clusterNodeName ? policy.clusterStaleAfter : policy.staleAfter);
  const waivers = policy.waivers.filter((waiver) => now < waiver.endsAt && coversNode(waiver, node));
  const deadlines = [
    staleAt,
    ...waivers.map(({ endsAt }) => endsAt),
    ...changes.map(({ at }) => at + recentChangeWindow),
  ];
  return {
    ...base,
    state: now < staleAt ? 'fresh' : 'stale',
    reason: now < staleAt ? '' : reason,
    scan: { run: scan.run, at: scan.at, image: scan.image },
    error,
    findings: scan.outcomes.map((outcome, index) =>
      findingOf(outcome, scan.failingSince[index], policy, waivers),
    ),
    changes: changes.map((change) => changeView(change, policy, waivers)),
    validUntil: Math.min(...deadlines.filter((deadline) => deadline > now)),
  };
}

/** A PASS that is no longer fresh proves nothing, so it is never counted. A stale FAIL still is. */
export function isStalePass(view: Pick<NodeView, 'state'>, finding: Finding): boolean {
  return finding.status === 'PASS' && view.state !== 'fresh';
}

function findingOf(
  outcome: Outcome,
  failingSince: number | undefined,
  policy: Policy,
  waivers: Waiver[],
): Finding {
  const waiver = waiverFor(outcome.status, outcome.control, waivers);
  const status = waiver ? 'WAIVED' : enforced(outcome.status, outcome.control, policy);
  // Most findings are the outcome itself, which all nodes share.
  if (status === outcome.status && failingSince === undefined) return outcome;
  const reported = status === outcome.status ? undefined : outcome.status;
  return { control: outcome.control, auditError: outcome.auditError, status, reported, waiver, failingSince };
}

function changeView(change: Change, policy: Policy, waivers: Waiver[]): ChangeView {
  if (change.kind === 'benchmark') return change;
  const { control } = change;
  const from = enforced(change.from, control, policy);
  const to = waiverFor(change.to, control, waivers) ? 'WAIVED' : enforced(change.to, control, policy);
  return from === change.from && to === change.to ? change : { ...change, from, to };
}

/** Of several waivers, the one that lasts longest. */
function waiverFor(status: string, control: ControlRef, waivers: Waiver[]): Waiver | undefined {
  if (waivers.length === 0 || !(status === 'WARN' || isFailing(status, control))) return undefined;
  return waivers.filter((waiver) => coversControl(waiver, control)).sort((a, b) => b.endsAt - a.endsAt)[0];
}
