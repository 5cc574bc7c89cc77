import { recentChangeWindow } from '../../core/model/history.js';
import type { ScanNode } from '../../core/model/node.js';
import type { ObjectChecks, Offender, OffenderStatus, OmittedOffenders } from '../../core/model/offender.js';
import type { ControlRef } from '../../core/model/record.js';
import type { Outcome } from '../../core/model/result.js';
import { toControlRef } from '../../core/model/same-control.js';
import type { Waiver } from '../../core/model/waiver.js';
import { findWaiver, type WaiverLookup } from '../waivers/resolve.js';
import { applyEnforce, type Policy } from './policy.js';

interface OffenderState {
  /** FAIL or WARN as its control has it, unless it is excused. */
  readonly status: OffenderStatus;
  readonly waiver?: Waiver;
}

export interface OffenderView extends Offender, OffenderState {
  /** First seen after the first evaluation, and within the last 24 hours. */
  readonly isNew: boolean;
  /** The offender got worse within the last 24 hours. */
  readonly isWorse: boolean;
  /** It is new or worse, and open. Or it is worse than its waiver had accepted. */
  readonly alerts: boolean;
}

/** The offenders of one control. */
export interface Offenders {
  /** Their control, which is measured for them even where it is manual with none. */
  readonly control: ControlRef;
  /** The status of one that nothing excuses. */
  readonly failsAs: 'FAIL' | 'WARN';
  readonly present: readonly OffenderView[];
  /** New or worse ones that are gone again. They fail nothing. */
  readonly gone: readonly OffenderView[];
  /** Workloads that only their pods showed to offend, and that have none just now. They fail nothing, and are not fixed. */
  readonly idle: readonly OffenderView[];
  /** Counted, but not kept. */
  readonly omitted: readonly (OmittedOffenders & OffenderState)[];
  /** The cluster's. A record before format 3 does not say. */
  readonly namespaces?: readonly string[] | undefined;
}

export interface FindingContext {
  readonly node: ScanNode;
  readonly policy: Policy;
  readonly waivers: WaiverLookup;
  readonly objects: ObjectChecks | undefined;
  readonly now: number;
}

/** Undefined unless the outcome has a rule over objects. */
export function viewOffenders(outcome: Outcome, context: FindingContext): Offenders | undefined {
  const { objects, policy, now } = context;
  if (!objects || outcome.rule === undefined || outcome.status === 'INFO') return undefined;
  const control = { ...toControlRef(outcome), manual: false };
  const failsAs = applyEnforce(outcome.control.scored ? 'FAIL' : 'WARN', control, policy);
  const waivers = context.waivers(toControlRef(outcome));
  const newAfter = Math.max(now - recentChangeWindow, objects.firstAt);
  const isOfRule = ({ rule }: { rule: string }): boolean => rule === control.rule;
  const judge = (offender: Offender | OmittedOffenders): OffenderState => {
    if (offender.expected) return { status: 'EXPECTED' };
    const waiver = findWaiver(() => waivers, { control, status: failsAs, offender });
    return waiver ? { status: 'WAIVED', waiver } : { status: failsAs };
  };
  const viewOne = (one: Offender): OffenderView => {
    const state = judge(one);
    const [isNew, isWorse] = [one.firstSeen > newAfter, (one.worse?.at ?? 0) > newAfter];
    const alerts = state.waiver
      ? isWorse && one.worse?.pastWaiver === state.waiver.id
      : isOpen(state) && (isNew || isWorse);
    // A spread takes twice as long, and gives each of 5,000 offenders a hidden class of its own.
    return Object.assign({}, one, state, { isNew, isWorse, alerts });
  };
  const gone = objects.gone.filter(isOfRule).map(viewOne);
  return {
    control,
    failsAs,
    present: objects.offenders.filter(isOfRule).map(viewOne),
    gone: gone.filter(({ isNew, isWorse }) => isNew || isWorse),
    idle: gone.filter(({ idleSince }) => idleSince !== undefined),
    omitted: objects.omitted.filter(isOfRule).map((some) => Object.assign({}, some, judge(some))),
    namespaces: objects.namespaces,
  };
}

export function isOpen({ status }: Pick<OffenderState, 'status'>): boolean {
  return status === 'FAIL' || status === 'WARN';
}
