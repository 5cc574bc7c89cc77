import type { ExporterMetrics } from '../../show/metrics/exporter-metrics.js';
import { cleanUp } from '../../collect/schedule/clean-up.js';
import { onEachTick, repeat } from '../../collect/schedule/ticks.js';
import { fileCollectorFor } from '../session/file-parts.js';
import { fileResultsStore } from '../session/open-store.js';
import { saveRetryPause, scanReporter, type Engine } from './engine.js';
import type { Context } from '../session/context.js';

export async function startFileEngine(context: Context, metrics: ExporterMetrics): Promise<Engine> {
  const { options, log, signal } = context;
  const store = fileResultsStore(options, log);
  const report = scanReporter(metrics, log);
  const inventory = fileCollectorFor(context, store, (node) =>
    report(node, store.records.get(node)?.attempt),
  );

  async function keepStore(): Promise<void> {
    await store.saveUnsaved();
    // A file that cannot be read may well still hold the nodes that seem to be gone.
    const isSure =
      inventory.nodes.size > 0 && [...inventory.nodes.keys()].every((name) => store.records.get(name)?.scan);
    if (isSure) await cleanUp({ store, inventory, log, signal });
  }

  await store.load({ follow: false, signal });
  await inventory.read();
  if (inventory.nodes.size === 0) log.warn('There are no files in --input yet.');
  return {
    cluster: options.clusterName ?? inventory.cluster ?? '',
    store,
    inventory,
    isLeading: () => true,
    start() {
      onEachTick(options, log, signal, () => inventory.read());
      void repeat(saveRetryPause, log, signal, keepStore);
    },
    requestScan: () => inventory.read(),
    stop: () => store.saveUnsaved(),
  };
}
