import { clusterNodeName } from '../../core/model/node.js';

/** In order of precedence. A scan that exists already is collected before another is started. */
const lanes = ['adopted', 'requested', 'new', 'retry', 'renewal'] as const;
export type Lane = (typeof lanes)[number];

/** The scans that wait and those that run: each node at most once, and at most `concurrency` at a time. */
export class Slots<Work> {
  readonly #concurrency: number;
  readonly #waiting = new Map(lanes.map((lane) => [lane, new Map<string, Work>()]));
  readonly #running = new Map<string, Lane>();
  #lastLane: Lane | undefined;

  constructor(concurrency: number) {
    this.#concurrency = concurrency;
  }

  /** A node that waits already moves only to a lane of higher precedence. */
  add(node: string, lane: Lane, work: Work): void {
    const current = this.#running.has(node)
      ? lanes[0]
      : lanes.find((one) => this.#waiting.get(one)?.has(node));
    if (current && lanes.indexOf(current) <= lanes.indexOf(lane)) return;
    if (current) this.#waiting.get(current)?.delete(node);
    this.#waiting.get(lane)?.set(node, work);
  }

  /** Takes a slot for the next scan, if one is free. */
  take(): { node: string; lane: Lane; work: Work } | undefined {
    const running = [...this.#running].filter(([node]) => !this.#hasOwnSlot(node));
    if (running.length >= this.#concurrency) return undefined;
    // Broken nodes are slow to fail, and must leave room for the others: half the slots, or every other turn.
    const retries = running.filter(([, lane]) => lane === 'retry').length;
    const isRenewalsTurn = this.#lastLane === 'retry' && Boolean(this.#waiting.get('renewal')?.size);
    const mayRetry = this.#concurrency === 1 ? !isRenewalsTurn : retries < Math.floor(this.#concurrency / 2);
    for (const [lane, waiting] of this.#waiting) {
      const next = waiting.entries().next().value;
      if (!next || (lane === 'retry' && !mayRetry)) continue;
      const [node, work] = next;
      waiting.delete(node);
      this.#running.set(node, lane);
      this.#lastLane = lane;
      return { node, lane, work };
    }
    return undefined;
  }

  release(node: string): void {
    this.#running.delete(node);
  }

  /** The cluster-wide scan may take hours, so it never holds the only slot. */
  #hasOwnSlot(node: string): boolean {
    return node === clusterNodeName && this.#concurrency === 1;
  }
}
