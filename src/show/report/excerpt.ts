import type { Evidence } from '../../core/model/result.js';
import { cut } from '../../core/model/text.js';

/**
 * At most `length` of what an audit found. That is often a whole command line and config file, so the cut
 * is made around the flag or key that the expectation names.
 */
export function excerpt({ actual, expected }: Pick<Evidence, 'actual' | 'expected'>, length: number): string {
  if (actual.length <= length) return actual;
  const [, key] = /^'(?:\{\.)?([\w-]+)/.exec(expected) ?? [];
  const start = key ? actual.indexOf(key) : 0;
  return cut(start > length / 2 ? `…${actual.slice(start)}` : actual, length);
}
