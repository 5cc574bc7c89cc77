import * as value from '../../core/config/values.js';
import type { Status } from '../../core/model/status.js';

/** For `parseFlags`, beside `failOnFlag`. */
export const failOnValue = value.choice('FAIL', 'WARN').optional();

/** An ERROR trips both levels, and a waived finding neither. */
export function trips(failOn: 'FAIL' | 'WARN' | undefined, { status }: { status: Status }): boolean {
  return failOn !== undefined && (status === 'FAIL' || status === 'ERROR' || status === failOn);
}
