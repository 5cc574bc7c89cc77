import { defaultTimings, type Timings } from '../../core/config/timings.js';
import { clusterNodeName } from '../../core/model/node.js';

/** The highest first. A scan that exists already is collected before another is started. */
const priorities = ['adopted', 'requested', 'new', 'retry', 'repeatedRetry', 'renewal'] as const;
export type ScanPriority = (typeof priorities)[number];

interface RunningScan {
  readonly priority: ScanPriority;
  /** A scan that is far past its peers' usual time runs on until its timeout, but holds no slot. */
  readonly isOverdue: boolean;
}

interface QueueState {
  readonly concurrency: number;
  readonly running: readonly RunningScan[];
  /** The priorities at which scans wait. */
  readonly waiting: readonly ScanPriority[];
  readonly lastPriority: ScanPriority | undefined;
}

/** With the overdue ones, there are at most this many scans for each slot. */
const scansPerSlot = 2;
const minPeers = 3;
const overdueFactor = 3;
const durationsKept = 50;

/** The scans that wait and those that run: each node at most once, and as many as `choosePriority` lets through. */
export class ScanQueue<Work> {
  readonly #waiting = new Map(priorities.map((priority) => [priority, new Map<string, Work>()]));
  readonly #running = new Map<string, { priority: ScanPriority; began: number }>();
  readonly #durations: number[] = [];
  #lastPriority: ScanPriority | undefined;

  constructor(
    private readonly concurrency: number,
    private readonly elapsed = (): number => performance.now(),
    private readonly timings: Timings = defaultTimings,
  ) {}

  /** A node that waits already moves only to a higher priority. */
  add(node: string, priority: ScanPriority, work: Work): void {
    const current = this.#running.has(node)
      ? priorities[0]
      : priorities.find((one) => this.#waiting.get(one)?.has(node));
    if (current && priorities.indexOf(current) <= priorities.indexOf(priority)) return;
    if (current) this.#waiting.get(current)?.delete(node);
    this.#waiting.get(priority)?.set(node, work);
  }

  /** Takes a slot for the next scan, if one is free. */
  take(): { node: string; priority: ScanPriority; work: Work } | undefined {
    const now = this.elapsed();
    const overdueTime = computeOverdueTime(this.#durations, this.timings);
    const priority = choosePriority({
      concurrency: this.concurrency,
      running: [...this.#running]
        .filter(([node]) => !this.#hasOwnSlot(node))
        .map(([node, { priority, began }]) => ({
          priority,
          isOverdue: hasPeers(node) && now - began > overdueTime,
        })),
      waiting: priorities.filter((one) => this.#waiting.get(one)?.size),
      lastPriority: this.#lastPriority,
    });
    const waiting = priority && this.#waiting.get(priority);
    if (!waiting) return undefined;
    const [node, work] = waiting.entries().next().value as [string, Work];
    waiting.delete(node);
    this.#running.set(node, { priority, began: now });
    this.#lastPriority = priority;
    return { node, priority, work };
  }

  release(node: string, { succeeded = false }: { succeeded?: boolean | undefined } = {}): void {
    const scan = this.#running.get(node);
    this.#running.delete(node);
    // An adopted scan began before it was timed.
    if (!scan || !succeeded || scan.priority === 'adopted' || !hasPeers(node)) return;
    if (this.#durations.push(this.elapsed() - scan.began) > durationsKept) this.#durations.shift();
  }

  /** The cluster-wide scan may take hours, so it never holds the only slot. */
  #hasOwnSlot(node: string): boolean {
    return node === clusterNodeName && this.concurrency === 1;
  }
}

function hasPeers(node: string): boolean {
  return node !== clusterNodeName;
}

/** The priority whose first scan may start now, if any. */
export function choosePriority(state: QueueState): ScanPriority | undefined {
  const { concurrency, running, waiting, lastPriority } = state;
  const holding = running.filter(({ isOverdue }) => !isOverdue);
  const maxScans = scansPerSlot * concurrency;
  if (holding.length >= concurrency || running.length >= maxScans) return undefined;

  // Broken nodes are slow to fail, and must leave room for the others: half the slots, or every other turn.
  const half = Math.ceil(concurrency / 2);
  const retrySlots = Math.max(concurrency - half, 1);
  const isRenewalsTurn =
    concurrency === 1 &&
    (lastPriority === 'retry' || lastPriority === 'repeatedRetry') &&
    waiting.includes('renewal');
  // A new, retried or overdue scan may last until its timeout, so such scans leave slots for renewals: all, if some wait.
  const mayHang = running.length - count(holding, 'adopted', 'requested', 'renewal');
  const mayTry = mayHang < maxScans - (waiting.includes('renewal') ? concurrency : half);
  const mayRetry = mayTry && !isRenewalsTurn && count(holding, 'retry', 'repeatedRetry') < retrySlots;
  const isOpen: Record<ScanPriority, boolean> = {
    adopted: true,
    requested: true,
    new: mayTry,
    retry: mayRetry,
    repeatedRetry: mayRetry && count(running, 'repeatedRetry') < retrySlots,
    renewal: true,
  };
  return priorities.find((priority) => isOpen[priority] && waiting.includes(priority));
}

/** After how long a scan is overdue, given how long recent good ones took. */
export function computeOverdueTime(
  durations: readonly number[],
  { minOverdueTime }: Timings = defaultTimings,
): number {
  if (durations.length < minPeers) return Infinity;
  const median = durations.toSorted((a, b) => a - b)[durations.length >> 1] as number;
  return Math.max(overdueFactor * median, minOverdueTime);
}

function count(scans: readonly RunningScan[], ...among: ScanPriority[]): number {
  return scans.filter(({ priority }) => among.includes(priority)).length;
}
