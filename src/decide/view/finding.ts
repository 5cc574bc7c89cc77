import type { ObjectChecks } from '../../core/model/offender.js';
import type { Decider, Outcome } from '../../core/model/result.js';
import { isFailing, type ScanStatus, type Status } from '../../core/model/status.js';
import { reviewStatuses, type Review, type Waiver } from '../../core/model/waiver.js';
import { namesOffenders } from '../waivers/covers.js';
import type { InForce } from './in-force.js';
import { viewOffenders, waiverOfAll, type Offenders } from './offenders.js';
import { enforced, type Policy } from './policy.js';

/** A control's status on one node, once people have had their say. */
export interface Finding extends Omit<Outcome, 'status' | 'decidedBy'> {
  readonly status: Status;
  /** Absent where kube-bench's verdict stands. */
  readonly decidedBy?: Exclude<Decider, 'kube-bench'>;
  /** What is stored, where `enforce`, a review or a waiver made it something else. */
  readonly reported?: ScanStatus;
  readonly waiver?: Waiver;
  readonly review?: Review;
  readonly failingSince?: number;
  /** For a control that has a rule over objects. */
  readonly offenders?: Offenders;
}

export interface Circumstances {
  readonly policy: Policy;
  readonly inForce: InForce;
  readonly objects: ObjectChecks | undefined;
  /** An offender first seen after this is new. */
  readonly newAfter: number;
}

export function findingOf(
  outcome: Outcome,
  failingSince: number | undefined,
  circumstances: Circumstances,
): Finding {
  const { control } = outcome;
  const reviewed = reviewOf(outcome, circumstances.inForce);
  const unwaived = enforced(reviewed?.status ?? outcome.status, control, circumstances.policy);
  const offenders = offendersOf(outcome, circumstances);
  const waiver =
    unwaived === 'WARN' || isFailing(unwaived, control)
      ? (circumstances.inForce.waivers(control).find((one) => !namesOffenders(one)) ??
        (offenders && unwaived !== 'ERROR' ? waiverOfAll(offenders) : undefined))
      : undefined;
  const status = waiver ? 'WAIVED' : unwaived;
  // Most findings are the outcome itself, which all nodes share.
  if (status === outcome.status && failingSince === undefined && !offenders) return outcome;
  const reported = status === outcome.status ? undefined : outcome.status;
  // Twice as fast as a spread, which counts in an audit of a million scans.
  const finding = Object.assign({}, outcome, { failingSince }, reviewed);
  return Object.assign(finding, { status, reported, waiver }, offenders && { offenders });
}

/** An audit that broke is no manual control, even if nothing was measured. */
export function isReviewable({ control, status, auditError }: Finding): boolean {
  return control.manual && status === 'WARN' && !auditError;
}

function reviewOf(
  outcome: Outcome,
  inForce: InForce,
): (Partial<Finding> & { status: ScanStatus }) | undefined {
  const [review] = isReviewable(outcome) ? inForce.reviews(outcome.control) : [];
  return (
    review && {
      status: reviewStatuses[review.verdict],
      decidedBy: 'review',
      scannerStatus: outcome.status,
      review,
      failingSince: review.verdict === 'fail' ? Date.parse(review.reviewed) : undefined,
    }
  );
}

function offendersOf(
  { control, rule, status }: Outcome,
  { objects, inForce, policy, newAfter }: Circumstances,
): Offenders | undefined {
  if (!objects || rule === undefined || status === 'INFO') return undefined;
  const failsAs = enforced(control.scored ? 'FAIL' : 'WARN', { ...control, manual: false }, policy);
  return viewOffenders(objects, { rule, failsAs, waivers: inForce.waivers(control), newAfter });
}
