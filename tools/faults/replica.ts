import { setTimeout as sleep } from 'node:timers/promises';
import { isFuture } from '../../src/core/model/clock.js';
import { startDaemon, type Daemon } from '../../test/support/daemon.js';
import { wrongClock, type WrongClock } from './wrong-clock.js';

export interface Replica {
  /** When each node was last scanned, in milliseconds, by the latest scrape. */
  readonly served: ReadonlyMap<string, number>;
  readonly freshNodes: number;
  readonly scrapes: number;
  readonly slowestScrapeMs: number;
  readonly clock: WrongClock;
  logs(): string;
  /** `kill -9`, then a new process with an empty disk. */
  replace(): Promise<void>;
  stop(): Promise<void>;
}

export interface Judge {
  /** The time of each result that is now stored, for the nodes that are never deleted. */
  stored(): Map<string, number>;
  violation(what: string): void;
}

/** A daemon that is scraped five times a second whenever it is ready. */
export async function startReplica(args: string[], judge: Judge): Promise<Replica> {
  const clock = wrongClock(0);
  let daemon: Daemon;
  let earlierLogs = '';
  let alive = new AbortController();
  let lifeCycle = start();

  async function start(): Promise<void> {
    const floor = judge.stored();
    const next = await startDaemon(args, { env: clock.env });
    earlierLogs += daemon?.logs() ?? '';
    daemon = next;
    const { signal } = (alive = new AbortController());
    void daemon.exited.then(({ code }) => signal.aborted || judge.violation(`a daemon exited with ${code}`));
    void scrapeUntil(signal, floor);
  }

  async function scrapeUntil(signal: AbortSignal, floor: Map<string, number>): Promise<void> {
    for (; !signal.aborted; await sleep(200)) {
      const began = performance.now();
      const scrape = await daemon.scrape().catch((error) => {
        if (!signal.aborted) judge.violation(`a scrape failed: ${String(error)}`);
      });
      if (!scrape) continue;
      replica.scrapes++;
      replica.slowestScrapeMs = Math.max(replica.slowestScrapeMs, performance.now() - began);
      replica.freshNodes = scrape.all('kube_bench_node_state', { state: 'fresh' }).length;
      const series = scrape.all('kube_bench_node_scan_timestamp_seconds');
      replica.served = new Map(
        series.map(({ labels, value }) => [labels.node ?? '', Math.round(value * 1000)]),
      );
      for (const node of new Set([...floor.keys(), ...judge.stored().keys()])) {
        const at = replica.served.get(node) ?? 0;
        // A series may be rounded to the second.
        if (at + 1000 < (floor.get(node) ?? 0))
          judge.violation(`the served result of ${node} was lost or went back`);
        if (isFuture(at, Date.now())) judge.violation(`the served result of ${node} is from the future`);
        floor.set(node, at);
      }
    }
  }

  async function kill(): Promise<void> {
    alive.abort();
    await daemon.kill();
    replica.served = new Map();
  }

  const replica = {
    served: new Map<string, number>(),
    freshNodes: 0,
    scrapes: 0,
    slowestScrapeMs: 0,
    clock,
    logs: () => earlierLogs + daemon.logs(),
    replace: () => (lifeCycle = lifeCycle.then(kill).then(start)),
    stop: () => lifeCycle.then(kill, () => {}),
  };
  await lifeCycle;
  return replica;
}
