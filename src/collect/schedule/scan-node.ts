import type { ScanFailure } from '../../core/model/attempt.js';
import { isFuture, type Clock } from '../../core/model/clock.js';
import type { NodeRecord } from '../../core/model/record.js';
import type { Collector, ScanOrder } from '../strategies/collector.js';
import { findRecord } from './due.js';
import type { Recording } from './reconcile-history.js';
import { recordAttempt } from './recorder.js';

export interface ScanParts extends Recording {
  readonly now: Clock;
  readonly collector: Collector;
}

interface ScanDemand extends Omit<ScanOrder, 'check' | 'deliver'> {
  /** The record when the scan was asked for. Only something newer answers it. */
  readonly known: NodeRecord | undefined;
}

export interface ScanOutcome {
  /** False where this process added nothing: another one had the answer, or there was nothing new. */
  readonly hasStored: boolean;
  readonly failure: ScanFailure | undefined;
}

/** Gets one node's result into the store, or shares that of whoever is quicker. */
export async function scanNode(
  parts: ScanParts,
  demand: ScanDemand,
  signal: AbortSignal,
): Promise<ScanOutcome> {
  const { store, inventory, collector } = parts;
  const { node, known, notBefore } = demand;
  const current = (): NodeRecord | undefined => findRecord(node, store.records);
  // A record of another node of this name may be the newer of the two, if our watch of nodes lags.
  const isSuperseded = async (): Promise<boolean> =>
    store.records.has(node.name) &&
    !current() &&
    ((await inventory.isGone?.(node).catch(() => true)) ?? false);
  const isRecent = (time: number): boolean => time >= notBefore && !isFuture(time, parts.now());
  let hasStored = false;
  const order: ScanOrder = {
    ...demand,
    async check() {
      await store.refresh(node.name);
      const { scan, attempt } = current() ?? {};
      const scanned = scan && scan.run !== known?.scan?.run && isRecent(scan.at);
      const failed = attempt && attempt.run !== known?.attempt?.run && isRecent(attempt.at);
      return {
        answered: Boolean(scanned || failed) || (await isSuperseded()),
        has: (run) => run === scan?.run || run === attempt?.run,
      };
    },
    async deliver(attempt) {
      signal.throwIfAborted();
      if (await isSuperseded()) return;
      await recordAttempt(parts, node, attempt);
      hasStored = current() !== known;
    },
  };
  await collector.collect(order, signal);
  return { hasStored, failure: current()?.attempt };
}
