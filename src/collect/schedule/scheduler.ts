import { setMaxListeners } from 'node:events';
import type { Context } from '../../core/config/context.js';
import type { ScanFailure } from '../../core/model/attempt.js';
import { floorToSecond, isFuture } from '../../core/model/clock.js';
import { isScannable, type ScanNode } from '../../core/model/node.js';
import type { NodeRecord } from '../../core/model/record.js';
import {
  chooseTtl,
  computeRenewalAge,
  findDueReason,
  findRecord,
  lacksClusterChecks,
  mayRetry,
  type DueReason,
} from './due.js';
import { scanNode, type ScanOutcome, type ScanParts } from './scan-node.js';
import { ScanQueue, type ScanPriority } from './scan-queue.js';

export interface SchedulerParts extends ScanParts {
  /** Asked just before a scan is created. */
  isLeading(): boolean;
  onScan(node: string, failure: ScanFailure | undefined, seconds: number): void;
}

interface QueuedScan {
  readonly queuedAt: number;
  readonly known: NodeRecord | undefined;
}

interface ActiveScan {
  readonly uid: string;
  readonly stop: AbortController;
  /** The node's pod has changed since the scan began, so the scan may have read the old one. */
  isOvertaken: boolean;
}

/** Decides which nodes to scan, and keeps the slots full. No scan starts before the first tick, request or change. */
export class Scheduler {
  readonly #pending: ScanQueue<QueuedScan>;
  readonly #running = new Map<string, ActiveScan>();
  /** Nodes whose last scan stored nothing, as a DaemonSet's log often does, and when to try again. */
  readonly #quietUntil = new Map<string, number>();

  constructor(
    private readonly context: Context,
    private readonly parts: SchedulerParts,
  ) {
    this.#pending = new ScanQueue(context.options.concurrency, () => performance.now(), context.timings);
    context.signal.addEventListener('abort', () => {
      for (const { stop } of this.#running.values()) stop.abort();
    });
  }

  /** A tick of the schedule: queues all that is due, oldest first. */
  tick(): void {
    this.#queueDue(this.parts.inventory.nodes.values(), true);
  }

  /** Queues what does not wait for a tick: scans that are there already, new nodes, retries and gaps. */
  catchUp(): void {
    const { inventory, collector, store } = this.parts;
    const now = this.parts.now();
    for (const [name, until] of this.#quietUntil) if (until <= now) this.#quietUntil.delete(name);
    for (const { name, uid } of collector.listUncollected()) {
      const node = inventory.nodes.get(name);
      if (node?.uid !== uid || !node.ready) continue;
      const attempt = findRecord(node, store.records)?.attempt;
      if (!attempt || mayRetry(attempt, chooseTtl(node, this.context.options), now, this.context.timings))
        this.#queue(node, 'adopted');
    }
    this.#queueDue(inventory.nodes.values(), false);
  }

  /** For a node that came, changed or went, or whose pod has changed. */
  notice(name: string, { mayRenew = false } = {}): void {
    const node = this.parts.inventory.nodes.get(name);
    const running = this.#running.get(name);
    // A scan on a node that is down would hold its slot until it timed out.
    if (running && (running.uid !== node?.uid || !node.ready)) running.stop.abort();
    if (running && mayRenew) running.isOvertaken = true;
    this.#quietUntil.delete(name);
    if (node) this.#queueDue([node], mayRenew);
  }

  /** Scans now, whatever the TTL. A scan that is under way is the answer. */
  request(names: readonly string[] | undefined): void {
    const { nodes } = this.parts.inventory;
    for (const name of names ?? nodes.keys()) {
      const node = nodes.get(name);
      if (node && isScannable(node)) this.#queue(node, 'requested');
    }
    this.#fill();
  }

  #queueDue(nodes: Iterable<ScanNode>, withRenewals: boolean): void {
    const { inventory, store } = this.parts;
    const { records } = store;
    const now = this.parts.now();
    const due: [ScanNode, DueReason][] = [];
    for (const node of nodes) {
      const record = findRecord(node, records);
      const isSound = record?.scan && !record.attempt && !isFuture(record.scan.at, now);
      const awaitsTick = !withRenewals && isSound && !lacksClusterChecks(record, inventory);
      const priority =
        awaitsTick || this.#quietUntil.has(node.name) ? undefined : this.#findDueReason(node, now, record);
      if (priority) due.push([node, priority]);
    }
    const scannedAt = (node: ScanNode): number => findRecord(node, records)?.scan?.at ?? 0;
    for (const [node, priority] of due.sort(([a], [b]) => scannedAt(a) - scannedAt(b)))
      this.#queue(node, priority);
    this.#fill();
  }

  #findDueReason(
    node: ScanNode,
    now = this.parts.now(),
    record = findRecord(node, this.parts.store.records),
  ): DueReason | undefined {
    const { options, timings } = this.context;
    const recipe = this.parts.collector.buildRecipe(node);
    return findDueReason(node, record, recipe, chooseTtl(node, options), now, timings);
  }

  #queue(node: ScanNode, priority: ScanPriority): void {
    this.#pending.add(node.name, priority, {
      queuedAt: this.parts.now(),
      known: findRecord(node, this.parts.store.records),
    });
  }

  #fill(): void {
    while (!this.context.signal.aborted && this.parts.isLeading()) {
      const next = this.#pending.take();
      if (!next) return;
      // The node may have gone, or been scanned by someone else, while it waited.
      const node = this.parts.inventory.nodes.get(next.node);
      const isWanted =
        node &&
        (next.priority === 'adopted' ||
          (next.priority === 'requested' ? isScannable(node) : this.#findDueReason(node)));
      if (isWanted) void this.#run(node, next.priority, next.work);
      else this.#pending.release(next.node);
    }
  }

  async #run(node: ScanNode, priority: ScanPriority, work: QueuedScan): Promise<void> {
    const ttl = chooseTtl(node, this.context.options);
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    const running: ActiveScan = { uid: node.uid, stop, isOvertaken: false };
    this.#running.set(node.name, running);
    const began = performance.now();
    const demand = {
      node,
      known: priority === 'requested' ? work.known : findRecord(node, this.parts.store.records),
      notBefore: floorToSecond(
        priority === 'requested' ? work.queuedAt : this.parts.now() - computeRenewalAge(node, ttl),
      ),
      mayStart: () =>
        this.parts.isLeading() && (priority !== 'adopted' || this.#findDueReason(node) !== undefined),
    };
    let outcome: ScanOutcome | undefined;
    try {
      outcome = await scanNode(this.parts, demand, stop.signal);
      if (outcome.hasStored)
        this.parts.onScan(node.name, outcome.failure, (performance.now() - began) / 1000);
    } catch (error) {
      if (!stop.signal.aborted) this.context.log.error({ node: node.name, err: error }, 'A scan broke off');
    }
    if (!outcome?.hasStored) this.#quietUntil.set(node.name, this.parts.now() + Math.min(ttl / 10, 60_000));
    this.#running.delete(node.name);
    this.#pending.release(node.name, { succeeded: outcome?.hasStored && !outcome.failure });
    if (stop.signal.aborted || running.isOvertaken) this.notice(node.name, { mayRenew: running.isOvertaken });
    this.#fill();
  }
}
