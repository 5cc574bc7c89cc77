import type { Failure } from '../../core/model/failure.js';

/** Stops reading at once. `parseOutput` returns it as a failure. */
export class Unreadable extends Error implements Failure {
  constructor(
    readonly reason: 'no_results' | 'truncated' | 'too_large',
    message: string,
  ) {
    super(message);
  }
}
