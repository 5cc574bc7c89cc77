import type { GoodRun, Run, ScanFailure } from './attempt.js';
import type { Control } from './control.js';
import type { ObjectChecks, Offender, OffenderId } from './offender.js';
import type { Outcome, Result } from './result.js';
import type { ScanStatus } from './status.js';

// Every time in the model is in milliseconds since the epoch.

/** All that is stored for a node, less its evidence. */
export interface NodeRecord {
  readonly node: string;
  readonly uid: string;
  /** The node's group at the last good scan, which nobody else can say once the node is gone. */
  readonly group?: string;
  /** The last good scan. */
  readonly scan?: Scan;
  /** The last attempt, only while it is a failed one. */
  readonly attempt?: FailedAttempt;
  /** Oldest first. */
  readonly changes: readonly Change[];
  /** Only `_cluster` has them. */
  readonly objects?: ObjectChecks;
}

/** A record's next state. Without `results`, it keeps the evidence that it has. */
export interface Update {
  readonly record: NodeRecord;
  readonly results?: readonly Result[];
}

export interface Scan extends Omit<GoodRun, 'results'> {
  /** When this node was first scanned. */
  readonly firstAt: number;
  readonly outcomes: readonly Outcome[];
  /** Of the rules that judged it. Absent before record format 3. */
  readonly rulesVersion?: number;
  /** By index into `outcomes`: since when each failing control has been failing. */
  readonly failingSince: Readonly<Record<number, number>>;
}

export interface FailedAttempt extends ScanFailure, Run {
  readonly at: number;
  /** Failures in a row. */
  readonly count: number;
  /** Failures in a row that are `incomplete` or `source_lost`. */
  readonly incompleteCount: number;
}

export type Change = ControlChange | BenchmarkChange | OffenderChange;

/** Enough to name a control that may no longer be reported. */
export type ControlRef = Pick<Control, 'benchmark' | 'target' | 'id' | 'title' | 'manual'> &
  Pick<Outcome, 'rule'>;

export interface ControlChange {
  /** `regressed`: PASS to FAIL, ERROR or an automated WARN. `mended`: the other way.
   * `changed`: all else, and those two where only what we can see of the node has changed. */
  readonly kind: 'regressed' | 'mended' | 'changed';
  readonly at: number;
  readonly control: ControlRef;
  readonly from: ScanStatus | 'ABSENT';
  readonly to: ScanStatus | 'ABSENT';
  /** The node is new, and `from` is what its group had. */
  readonly newNode?: true;
  /** The id of the waiver that covered `to` at the time. */
  readonly waiver?: string;
}

/** An offender came (`from` is ABSENT), went (`to` is), or got worse (neither is). */
export interface OffenderChange extends Omit<ControlChange, 'kind' | 'newNode'> {
  readonly kind: 'offender';
  readonly offender: OffenderId & Pick<Offender, 'severity' | 'detail' | 'firstSeen'>;
}

export interface BenchmarkChange {
  readonly kind: 'benchmark';
  readonly at: number;
  readonly from: string;
  readonly to: string;
  /** Ids of the controls that only the new benchmark has, and that only the old one had. */
  readonly gained: readonly string[];
  readonly lost: readonly string[];
  /** Ids of the waivers that covered a failing control before the switch, and no longer do. */
  readonly lapsed?: readonly string[];
}
