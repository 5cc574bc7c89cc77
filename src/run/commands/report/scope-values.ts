import { z } from 'zod';
import * as value from '../../../core/config/values.js';

/** An unset shell variable must not turn a filter into one that everything, or nothing, passes. */
const names = value.list.refine((values) => values.length > 0, 'expected at least one value');
export const optionalNames = names.optional();

export function choices<const T extends readonly [string, ...string[]]>(
  ...all: T
): z.ZodType<T[number][] | undefined> {
  return names.pipe(z.array(value.choice(...all)) as z.ZodType<T[number][], string[]>).optional();
}

/** For `parseFlags`, beside `scopeFlags`. */
export const scopeValues = {
  node: optionalNames,
  group: optionalNames,
  control: optionalNames,
  target: optionalNames,
  benchmark: optionalNames,
  check: choices('automated', 'manual'),
};
