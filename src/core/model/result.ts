import type { Control } from './control.js';
import type { ScanStatus } from './status.js';

/** A control's status in one scan, without its evidence. */
export interface Outcome {
  readonly control: Control;
  readonly status: ScanStatus;
  /** A FAIL, WARN or ERROR that rests on an audit that was refused or did not run. */
  readonly auditError: boolean;
}

/** May hold secrets that redaction missed: never put it in a metric, a log or an Event. */
export interface Evidence {
  readonly actual: string;
  readonly expected: string;
  readonly reason: string;
  readonly audit: string;
}

export const noEvidence: Evidence = { actual: '', expected: '', reason: '', audit: '' };

export interface Result extends Outcome {
  readonly evidence: Evidence;
}

/** Opens the evidence of a node's last good scan. What is not stored reads as `noEvidence`. */
export type ReadEvidence = (node: string) => Promise<(control: Control) => Evidence>;
