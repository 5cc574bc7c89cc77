import type { Decider, Outcome } from '../../core/model/result.js';
import { toControlRef } from '../../core/model/same-control.js';
import type { ScanStatus, Status } from '../../core/model/status.js';
import { reviewStatuses, type Decision, type Review, type Waiver } from '../../core/model/waiver.js';
import { findReviewStart, findWaiver, listReviews } from '../waivers/resolve.js';
import { viewOffenders, type FindingContext, type Offenders } from './offenders.js';
import { applyEnforce } from './policy.js';

/** A control's status on one node, after reviews, `enforce` and waivers. */
export interface Finding extends Omit<Outcome, 'status' | 'decidedBy'> {
  readonly status: Status;
  /** Absent where kube-bench's verdict stands. */
  readonly decidedBy?: Exclude<Decider, 'kube-bench'>;
  /** The stored status, where `enforce`, a review or a waiver made it something else. */
  readonly reported?: ScanStatus;
  readonly waiver?: Waiver;
  /** The status that the waiver hides. */
  readonly waivedStatus?: ScanStatus;
  readonly review?: Review;
  /** The other entries in force that name this result: reviews that a later one supersedes, and further waivers. */
  readonly overlapping?: readonly Decision[];
  readonly failingSince?: number;
  /** For a control that has a rule over objects. */
  readonly offenders?: Offenders;
}

export function viewFinding(
  outcome: Outcome,
  failingSince: number | undefined,
  context: FindingContext,
): Finding {
  const { node, policy, waivers, objects, now } = context;
  // Most findings are the outcome itself, which all nodes share.
  if (outcome.status === 'PASS' && !objects) return outcome;
  const control = toControlRef(outcome);
  const reviews = isReviewable(outcome) ? listReviews(node, control, policy, now) : [];
  const review = reviews[0] && now < reviews[0].endsAt ? reviews[0] : undefined;
  const unwaived = applyEnforce(review ? reviewStatuses[review.verdict] : outcome.status, control, policy);
  const waiver = findWaiver(waivers, { control, status: unwaived, objects });
  const status = waiver ? 'WAIVED' : unwaived;
  const offenders = viewOffenders(outcome, context);
  const isUndecided = status === outcome.status && reviews.length < 2;
  if (isUndecided && failingSince === undefined && !offenders) return outcome;
  const overlapping = [
    ...reviews.slice(1).filter(({ endsAt }) => now < endsAt),
    ...((waiver ?? offenders) ? waivers(control).filter((one) => one !== waiver) : []),
  ];

  const reported = status === outcome.status ? undefined : outcome.status;
  // Twice as fast as a spread, which counts in an audit of a million scans.
  const finding = Object.assign({}, outcome, { failingSince }, review && describeReview(review));
  const waivedStatus = waiver && unwaived;
  return Object.assign(
    finding,
    { status, reported, waiver, waivedStatus },
    offenders && { offenders },
    overlapping.length > 0 && { overlapping },
  );
}

/** An audit that broke is no manual control, even if nothing was measured. */
export function isReviewable({ control, status, auditError }: Finding): boolean {
  return control.manual && status === 'WARN' && !auditError;
}

function describeReview(review: Review): Partial<Finding> {
  const failingSince = review.verdict === 'fail' ? findReviewStart(review) : undefined;
  return { decidedBy: 'review', scannerStatus: 'WARN', review, failingSince };
}
