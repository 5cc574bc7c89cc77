import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { KubeError, type KubeApi } from '../../core/kube/api.js';
import { backoff, pause } from '../../core/kube/waiting.js';
import { joinElection, type Election } from '../leader/election.js';
import type { ExporterMetrics } from '../../show/metrics/exporter-metrics.js';
import { leaseName } from '../../core/model/names.js';
import { repeat } from '../../collect/schedule/ticks.js';
import type { Anchor } from '../../keep/store/anchor.js';
import { watchInventory } from '../session/cluster-parts.js';
import { chooseAnchor } from '../session/installation.js';
import { clusterCacheFolder, clusterResultsStore } from '../session/open-store.js';
import { saveRetryPause, scanReporter, type Engine } from './engine.js';
import { lead, type Leadership } from './lead.js';
import type { Context } from '../session/context.js';

/** Stored results are served without the list of nodes, but waivers by label and skipped nodes need it. */
const waitForNodes = 2000;

export async function startClusterEngine(
  context: Context,
  api: KubeApi,
  metrics: ExporterMetrics,
  waiverText: () => string | undefined,
): Promise<Engine> {
  const { options, log, signal } = context;
  const namespace = options.namespace ?? api.defaultNamespace;
  const inventory = watchInventory({ api, options, log, signal });
  const anchor = await settleStore(context, api);
  anchor?.follow(signal);
  const store = await clusterResultsStore(options, api, anchor, log);
  await store.load({ follow: true, signal });
  await Promise.race([inventory.firstAttempt, pause(waitForNodes, signal)]);

  let leadership: Leadership | undefined;
  let election: Election | undefined;
  const isLeading = (): boolean => !options.leaderElect || (election?.leading ?? false);
  inventory.onChange((name) => leadership?.notice(name));

  return {
    cluster: options.clusterName ?? api.clusterName,
    store,
    inventory,
    isLeading,

    start(view) {
      const parts = {
        api,
        namespace,
        store,
        inventory,
        anchor,
        view,
        isLeading,
        waiverText,
        onScan: scanReporter(metrics, log),
      };
      const onLead = (term: AbortSignal): void => void (leadership = lead(context, parts, term));
      if (options.leaderElect) {
        const identity = `${hostname()}_${randomBytes(4).toString('hex')}`;
        const onScanRequest = (nodes: string[] | undefined): void => void leadership?.request(nodes);
        election = joinElection({
          api,
          namespace,
          name: leaseName(options.cronjob),
          identity,
          log,
          onLead,
          onScanRequest,
        });
      } else {
        onLead(signal);
      }
      void repeat(saveRetryPause, log, signal, () => store.saveUnsaved());
      void inventory.firstAttempt.then(async () => {
        const { diagnose } = await import('../doctor/diagnose.js');
        const nodes = inventory.known ? [...inventory.nodes.values()] : undefined;
        for (const { check, level, message, cure } of await diagnose({
          api,
          options,
          namespace,
          signal,
          serving: true,
          nodes,
        })) {
          if (!signal.aborted)
            log[level === 'ok' ? 'debug' : level === 'warn' ? 'warn' : 'error']({ check, cure }, message);
        }
      });
    },

    requestScan: async (nodes) => (election ? election.requestScan(nodes) : leadership?.request(nodes)),

    async stop() {
      await Promise.race([Promise.all([election?.leave(), store.saveUnsaved()]), pause(3000)]);
    },
  };
}

/** Outwaits an API server that is away, unless a cache folder shows that this daemon used `dir` before. */
async function settleStore(context: Context, api: KubeApi): Promise<Anchor | undefined> {
  const { options, log, signal } = context;
  for (let failures = 1; ; failures++) {
    try {
      return await chooseAnchor(context, api, false);
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
      if (options.store === 'auto' && !options.leaderElect && existsSync(clusterCacheFolder(options, api)))
        return undefined;
      log.warn(`The store cannot be opened yet. ${error.message}`);
      await pause(backoff(failures, 5000), signal);
      signal.throwIfAborted();
    }
  }
}
