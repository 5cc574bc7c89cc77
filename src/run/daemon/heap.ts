import { setFlagsFromString } from 'node:v8';

/**
 * On a machine with memory to spare, V8 grows its young generation to 32 MiB, and the old one to four times
 * what is live. A pod is sized by its peak, so the daemon trades a little CPU for a low one.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=30');
}
