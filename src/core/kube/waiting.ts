import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';

export type Signals = readonly (AbortSignal | undefined)[];

/**
 * Calls `listener` with the reason of the first signal to abort; returns what stops listening.
 * `AbortSignal.any` would do, but on Node 20 it leaks for as long as its sources live.
 */
export function onAbort(signals: Signals, listener: (reason: Error) => void): () => void {
  const present = signals.filter((signal) => signal !== undefined);
  const abort = (): void => listener(present.find((signal) => signal.aborted)?.reason as Error);
  for (const signal of present) {
    setMaxListeners(0, signal);
    signal.addEventListener('abort', abort);
  }
  return () => present.forEach((signal) => signal.removeEventListener('abort', abort));
}

export function isAborted(signals: Signals): boolean {
  return signals.some((signal) => signal?.aborted);
}

export function throwIfAborted(signals: Signals): void {
  for (const signal of signals) signal?.throwIfAborted();
}

/** Settles as `promise` does, or with the reason of a signal that aborts first. */
export async function abortable<T>(promise: Promise<T>, signals: Signals): Promise<T> {
  let stopListening: (() => void) | undefined;
  try {
    return await new Promise<T>((resolve, reject) => {
      promise.then(resolve, reject);
      throwIfAborted(signals);
      stopListening = onAbort(signals, reject);
    });
  } finally {
    stopListening?.();
  }
}

/** Resolves after `ms`, or as soon as a signal aborts. */
export async function pause(ms: number, ...signals: Signals): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await abortable(new Promise((resolve) => (timer = setTimeout(resolve, ms))), signals).catch(() =>
    clearTimeout(timer),
  );
}

/** Doubles from 200 ms up to `maxMs`, less a random part of up to half, so that clients spread out. */
export function backoff(failures: number, maxMs: number): number {
  return Math.min(100 * 2 ** failures, maxMs) * (1 - Math.random() / 2);
}

/** Waking is most of what an idle process spends, so waits of a second or more end together, on the nearest second. */
export function alignToSecond(period: number, now: number): number {
  return period < 1000 ? period : Math.round((now + period) / 1000) * 1000 - now;
}

/** Does `work`, waits, and does it again, until the signal aborts. */
export async function repeat(
  period: number,
  log: Logger,
  signal: AbortSignal,
  work: () => unknown,
): Promise<void> {
  while (!signal.aborted) {
    try {
      await work();
      await sleep(alignToSecond(period, performance.now()), undefined, { signal });
    } catch (error) {
      if (signal.aborted) return;
      log.error({ err: error }, 'Background work failed, and will be tried again');
      await sleep(period);
    }
  }
}
