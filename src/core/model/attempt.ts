import type { Failure } from './failure.js';
import type { Result } from './result.js';

/** What a collector brings back for one node. */
export type Attempt = GoodRun | FailedRun;

interface Run {
  /** The same for everyone who saw this run. */
  readonly run: string;
  readonly templateHash: string;
}

export interface GoodRun extends Run {
  readonly at: number;
  readonly image: string;
  readonly results: readonly Result[];
}

export interface FailedRun extends Run {
  readonly failure: Failure;
}
