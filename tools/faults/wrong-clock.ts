import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createScratch } from '../sandbox/scratch.js';

export interface WrongClock {
  /** For the processes that are to go by it. The machine's own clock is left alone. */
  readonly env: Record<string, string>;
  /** Steps it, so that it is this far ahead of the right time. */
  set(aheadMs: number): void;
}

export const hour = 3_600_000;

export function wrongClock(aheadMs: number): WrongClock {
  const file = join(createScratch('clock').path, 'shift');
  function set(shift: number): void {
    writeFileSync(`${file}.new`, String(shift));
    renameSync(`${file}.new`, file);
  }
  set(aheadMs);
  const preload = new URL('shifted-date.js', import.meta.url).href;
  return { env: { NODE_OPTIONS: `--import=${preload}`, CLOCK_SHIFT_FILE: file }, set };
}
