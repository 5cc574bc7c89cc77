import type { Logger } from 'pino';
import type { ExporterMetrics } from '../../show/metrics/exporter-metrics.js';
import type { Failure } from '../../core/model/failure.js';
import type { Inventory } from '../../core/model/node.js';
import type { Store } from '../../keep/store/store.js';
import type { ViewSource } from '../../decide/view/view-source.js';

/** What keeps a daemon's store current: a cluster's scans, or files. Its store is loaded. */
export interface Engine {
  readonly cluster: string;
  readonly store: Store;
  readonly inventory: Inventory;
  isLeading(): boolean;
  start(view: ViewSource): void;
  requestScan(nodes: string[] | undefined): Promise<void>;
  stop(): Promise<void>;
}

export const saveRetryPause = 5000;

export function scanReporter(
  metrics: ExporterMetrics,
  log: Logger,
): (node: string, failure: Failure | undefined, seconds?: number) => void {
  return (node, failure, seconds) => {
    metrics.countScan(failure?.reason ?? 'success', seconds);
    if (failure) log.warn({ node, reason: failure.reason }, failure.message);
    else log.debug({ node, seconds }, 'Scanned');
  };
}
