import { TokenBucket } from 'limiter';
import { abortable, type Signals } from './waiting.js';

/** Lets `burst` callers through at once and `qps` a second after that, in order. One that aborts uses no turn. */
export function createThrottle(qps: number, burst: number): (signals: Signals) => Promise<void> {
  const bucket = new TokenBucket({ bucketSize: burst, tokensPerInterval: qps, interval: 'second' });
  bucket.content = burst;
  const waiting = new Set<() => void>();
  let timer: NodeJS.Timeout | undefined;

  function admit(): void {
    clearTimeout(timer);
    for (const resume of waiting) {
      if (!bucket.tryRemoveTokens(1)) {
        timer = setTimeout(admit, bucket.getWaitTime(1));
        return;
      }
      waiting.delete(resume);
      resume();
    }
  }

  return async (signals) => {
    let resume = (): void => {};
    const turn = new Promise<void>((resolve) => (resume = resolve));
    waiting.add(resume);
    admit();
    try {
      await abortable(turn, signals);
    } finally {
      if (waiting.delete(resume)) admit();
    }
  };
}
