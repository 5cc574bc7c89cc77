import { recentChangeWindow } from '../../core/model/history.js';
import type { BenchmarkChange, Change, ControlChange, OffenderChange } from '../../core/model/record.js';
import { findCounterpart, toControlRef } from '../../core/model/same-control.js';
import { isFailing, type Status } from '../../core/model/status.js';
import { findWaiver } from '../waivers/resolve.js';
import type { Finding } from './finding.js';
import type { FindingContext } from './offenders.js';
import { applyEnforce, type Policy } from './policy.js';

type Shown<C> = Omit<C, 'from' | 'to'> & {
  readonly from: Status | 'ABSENT';
  readonly to: Status | 'ABSENT';
};
export type ControlChangeView = Shown<ControlChange>;
type OffenderChangeView = Shown<OffenderChange>;
export type ChangeView = ControlChangeView | OffenderChangeView | BenchmarkChange;

/** A change as it was: with the waiver of its time, not today's. */
export function viewChange(change: Change, policy: Policy): ChangeView {
  if (change.kind === 'benchmark') return change;
  const shown = enforceChange(change, policy);
  if (change.waiver === undefined) return shown;
  if (change.kind === 'offender' && change.from === change.to)
    return { ...shown, from: 'WAIVED', to: 'WAIVED' };
  return change.to === 'ABSENT' ? { ...shown, from: 'WAIVED' } : { ...shown, to: 'WAIVED' };
}

/**
 * The changes of controls in the last 24 hours, as the alert needs them: a new waiver ends it, and a switch of
 * benchmark does not part a regression from its fix.
 */
export function listRecentChanges(
  changes: readonly Change[],
  findings: readonly Finding[],
  { policy, waivers, now }: FindingContext,
): ControlChangeView[] {
  const findFinding = findCounterpart(findings, toControlRef);
  return changes.flatMap((change) => {
    if (change.kind === 'benchmark' || change.kind === 'offender' || now - change.at >= recentChangeWindow)
      return [];
    const fails = isFailing(change.to, change.control);
    // A first evaluation of the cluster's objects finds what was there before.
    if (fails && change.from === 'PASS' && change.kind !== 'regressed') return [];
    const finding = findFinding(change.control);
    const control =
      finding && finding.control.benchmark !== change.control.benchmark
        ? toControlRef(finding)
        : change.control;
    const isWaived =
      (fails || change.to === 'WARN') &&
      (finding?.waiver ?? findWaiver(waivers, { control, status: change.to }));
    return { ...enforceChange(change, policy), control, ...(isWaived && { to: 'WAIVED' as const }) };
  });
}

/** The regressions that no later PASS has undone. */
export function listStandingRegressions<C extends ChangeView>(
  changes: readonly C[],
): (C & ControlChangeView)[] {
  const flips = changes.filter(
    (change): change is C & ControlChangeView =>
      change.kind === 'regressed' || (change.kind !== 'benchmark' && change.to === 'PASS'),
  );
  const findLatest = findCounterpart(flips.toReversed(), ({ control }) => control);
  return flips.filter((change) => change.kind === 'regressed' && findLatest(change.control) === change);
}

function enforceChange<C extends ControlChange | OffenderChange>(change: C, policy: Policy): C {
  const [from, to] = [change.from, change.to].map((status) => applyEnforce(status, change.control, policy));
  return from === change.from && to === change.to ? change : { ...change, from, to };
}
