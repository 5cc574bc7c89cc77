import type { Control } from '../../core/model/control.js';
import { memoize } from '../../core/model/memoize.js';
import type { Outcome } from '../../core/model/result.js';

export interface Verdict {
  readonly by: NonNullable<Outcome['decidedBy']>;
  readonly passes: boolean;
  /** kube-bench skipped the control because we decide it, and not by the user's choice. */
  readonly skippedForUs?: boolean;
}

/** Gives a rule the last word. It may be asked again: what kube-bench said is kept. */
export function overturn<Given extends Outcome>(
  outcome: Given,
  { by, passes, skippedForUs }: Verdict,
): Given {
  if (outcome.status === 'INFO' && !skippedForUs) return outcome;
  const { scannerStatus, ...rest } = outcome;
  // ERROR is our word for a PASS of kube-bench's.
  const said = scannerStatus ?? (outcome.status === 'ERROR' ? 'PASS' : outcome.status);
  const status = passes ? 'PASS' : outcome.control.scored ? 'FAIL' : 'WARN';
  return {
    ...(rest as Given),
    control: measured(outcome.control),
    status,
    auditError: false,
    decidedBy: by,
    ...(said !== status && { scannerStatus: said }),
  };
}

const measured = memoize((control: Control): Control =>
  control.manual ? { ...control, manual: false } : control,
);
