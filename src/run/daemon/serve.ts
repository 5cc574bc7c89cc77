import { once } from 'node:events';
import { startServers } from '../http/servers.js';
import type { KubeApi } from '../../core/kube/api.js';
import { createExporterMetrics } from '../../show/metrics/exporter-metrics.js';
import { createScrape } from '../../show/metrics/scrape.js';
import { noEvidence } from '../../core/model/result.js';
import { LiveView } from '../../decide/view/live-view.js';
import type { Policy } from '../../decide/view/policy.js';
import { policyFrom } from '../session/policy.js';
import type { Engine } from './engine.js';
import { keepHeapSmall } from './heap.js';
import { keepMergedFile } from './keep-merged-file.js';
import { secure } from './secure.js';
import { followWaivers } from './waivers.js';
import type { Context } from '../session/context.js';
import { version } from '../../core/config/version.js';

/** Wires the daemon together. Its probes answer first, then it loads the store, and only then does it scan. */
export async function serve(context: Context): Promise<void> {
  keepHeapSmall();
  const { options, log, signal } = context;
  const running: { engine?: Engine; view?: LiveView; isReady?: true } = {};

  const waivers = await followWaivers(context, () => void running.view?.update());
  const metrics = createExporterMetrics({
    version: version(),
    leading: () => running.engine?.isLeading() ?? false,
    // An API server that answers but will not list the nodes is of no more use than one that is down.
    kubernetesUp: () => api?.up && running.engine?.inventory.isCurrent !== false,
    clockSkew: () => api?.clockSkew,
    storeUp: () => running.engine && running.engine.store.writeError === undefined,
    reloadOk: () => waivers?.lastReloadOk,
    certificateExpiresAt: () => certificates?.expiresAt,
  });
  const needsCluster = options.strategy !== 'file' || options.auth !== 'off' || options.tls === 'self-signed';
  const api: KubeApi | undefined = needsCluster
    ? await (
        await import('../../core/kube/connect.js')
      ).connect({ ...options, onRequest: (verb, code) => metrics.countRequest(verb, code) })
    : undefined;
  const { certificates, access } = await secure(context, api);

  const scrape = createScrape({ exporter: metrics, detail: options.detail, signal });
  const servers = await startServers({
    ...options,
    uiHosts: options.uiHost,
    scrape,
    certificates,
    access,
    log,
    ready: () => running.isReady ?? false,
    ui: async () =>
      (await import('../../show/api/ui.js')).createUi({
        view: () => running.isReady && running.view,
        evidence: (node) => running.engine?.store.evidence(node) ?? Promise.resolve(() => noEvidence),
        requestScan: async (nodes) => running.engine?.requestScan(nodes),
        rescansAlwaysDiffer: options.strategy === 'job' || options.strategy === 'pod',
        allowedHosts: options.uiHost ?? [],
        log,
      }),
  });

  try {
    const engine =
      api && options.strategy !== 'file'
        ? await (
            await import('./cluster-engine.js')
          ).startClusterEngine(context, api, metrics, () => waivers?.text)
        : await (await import('./file-engine.js')).startFileEngine(context, metrics);
    const { cluster, inventory, store, now, objectsSeenAt } = engine;
    const settled = await policyFrom(options, cluster);
    const policy = (): Policy => ({
      ...settled,
      waivers: waivers?.waivers ?? [],
      reviews: waivers?.reviews ?? [],
    });
    const results = { cluster, inventory, records: store.records, policy, now, objectsSeenAt };
    const view = new LiveView(results, signal);
    Object.assign(running, { engine, view });
    store.onChange((node) => void view.update(node));
    inventory.onChange((node) => void view.update(node));
    await view.update();
    await scrape.follow(view);
    running.isReady = true;
    log.info({ store: store.description, records: store.records.size, strategy: options.strategy }, 'Ready');

    if (options.mergedFile) keepMergedFile(context, options.mergedFile, view, store);
    engine.start({ view, policy, mayRemove: () => true });
    if (!signal.aborted) await once(signal, 'abort');
  } finally {
    await Promise.all([running.engine?.stop(), servers.close()]);
    api?.close();
  }
}
