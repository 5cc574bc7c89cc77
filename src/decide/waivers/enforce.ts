import { messageOf, UsageError } from '../../core/model/errors.js';
import type { ControlRef } from '../../core/model/record.js';
import { matchingAny } from './globs.js';

/** Tells the controls whose automated WARN counts as FAIL, from ids or globs. */
export function enforcing(patterns: readonly string[]): (control: ControlRef) => boolean {
  try {
    const matches = matchingAny(patterns);
    return (control) => matches(control.id);
  } catch (error) {
    throw new UsageError(`--enforce ${messageOf(error)}.`);
  }
}
