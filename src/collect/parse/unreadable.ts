import type { ScanFailure } from '../../core/model/attempt.js';

/** Stops reading at once. `parseOutput` returns it as a failure. */
export class UnreadableOutputError extends Error implements ScanFailure {
  constructor(
    message: string,
    readonly reason: 'no_results' | 'truncated' | 'too_large' = 'no_results',
  ) {
    super(message);
  }
}
