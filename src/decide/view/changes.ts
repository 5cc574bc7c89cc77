import type { BenchmarkChange, Change, ControlChange, OffenderChange } from '../../core/model/record.js';
import { isFailing, type Status } from '../../core/model/status.js';
import { namesOffenders } from '../waivers/covers.js';
import type { InForce } from './in-force.js';
import { enforced, type Policy } from './policy.js';

type Shown<C> = Omit<C, 'from' | 'to'> & {
  readonly from: Status | 'ABSENT';
  readonly to: Status | 'ABSENT';
};
export type ControlChangeView = Shown<ControlChange>;
export type OffenderChangeView = Shown<OffenderChange>;
export type ChangeView = ControlChangeView | OffenderChangeView | BenchmarkChange;

export function changeView(change: Change, policy: Policy, inForce: InForce): ChangeView {
  if (change.kind === 'benchmark') return change;
  const { control } = change;
  const fails = change.to === 'WARN' || isFailing(change.to, control);
  const isWaived = fails && inForce.waivers(control).some((waiver) => !namesOffenders(waiver));
  const from = enforced(change.from, control, policy);
  const to = isWaived ? 'WAIVED' : enforced(change.to, control, policy);
  return from === change.from && to === change.to ? change : { ...change, from, to };
}
