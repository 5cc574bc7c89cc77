import { setImmediate } from 'node:timers/promises';

const longestTurn = 8;

/** Await the result inside a long loop: it lets scrapes and probes through every few milliseconds. */
export function pacer(): () => Promise<void> {
  let turnStart = performance.now();
  return async () => {
    if (performance.now() - turnStart < longestTurn) return;
    await setImmediate();
    turnStart = performance.now();
  };
}
