import type { BenchmarkChange, Change, ControlChange, OffenderChange } from '../../core/model/record.js';
import { counterpartAmong, refOf } from '../../core/model/same-control.js';
import { isFailing, type Status } from '../../core/model/status.js';
import { namesOffenders } from '../waivers/covers.js';
import type { Circumstances, Finding } from './finding.js';
import { enforced, type Policy } from './policy.js';

type Shown<C> = Omit<C, 'from' | 'to'> & {
  readonly from: Status | 'ABSENT';
  readonly to: Status | 'ABSENT';
};
export type ControlChangeView = Shown<ControlChange>;
export type OffenderChangeView = Shown<OffenderChange>;
export type ChangeView = ControlChangeView | OffenderChangeView | BenchmarkChange;

/** As it was: with the waiver of its time, not today's. */
export function changeView(change: Change, policy: Policy): ChangeView {
  if (change.kind === 'benchmark') return change;
  const shown = enforcedView(change, policy);
  if (change.waiver === undefined) return shown;
  return change.to === 'ABSENT' ? { ...shown, from: 'WAIVED' } : { ...shown, to: 'WAIVED' };
}

/**
 * The changes of controls that are still news, as the alert needs them: a new waiver ends it, and a switch of
 * benchmark does not part a regression from its mending.
 */
export function recentChanges(
  changes: readonly Change[],
  findings: readonly Finding[],
  { policy, inForce, newAfter }: Pick<Circumstances, 'policy' | 'inForce' | 'newAfter'>,
): ControlChangeView[] {
  const findingOf = counterpartAmong(findings, refOf);
  return changes.flatMap((change) => {
    if (change.kind === 'benchmark' || change.kind === 'offender' || change.at <= newAfter) return [];
    const fails = isFailing(change.to, change.control);
    // A first look at the cluster's objects finds what was there before.
    if (fails && change.from === 'PASS' && change.kind !== 'regressed') return [];
    const finding = findingOf(change.control);
    const control =
      finding && finding.control.benchmark !== change.control.benchmark ? refOf(finding) : change.control;
    const isWaived =
      (fails || change.to === 'WARN') &&
      (finding?.status === 'WAIVED' || inForce.waivers(control).some((waiver) => !namesOffenders(waiver)));
    return { ...enforcedView(change, policy), control, ...(isWaived && { to: 'WAIVED' as const }) };
  });
}

function enforcedView<C extends ControlChange | OffenderChange>(change: C, policy: Policy): C {
  const [from, to] = [change.from, change.to].map((status) => enforced(status, change.control, policy));
  return from === change.from && to === change.to ? change : { ...change, from, to };
}
