import { isAllowed } from '../doctor/checks/access.js';
import { hasStatus, type KubeApi } from '../../core/kube/api.js';
import { connect } from '../../core/kube/connect.js';
import { watchInventory } from './cluster-parts.js';
import { findInstallation, type Installation } from './installation.js';
import { clusterResultsStore } from './open-store.js';
import type { Context } from './context.js';
import type { Source } from './source.js';

const neededToCollect = {
  job: { verb: 'create', group: 'batch', resource: 'jobs' },
  pod: { verb: 'create', group: '', resource: 'pods' },
  daemonset: { verb: 'get', group: '', resource: 'pods/log' },
};

export async function openCluster(context: Context): Promise<Source> {
  const { log, signal } = context;
  const api = await connect(context.options);
  try {
    const installation = await findOrFallBack(context, api);
    const { options, anchor, waiverText } = installation;
    // A watch's failures are reported once, as problems, not each time that it tries.
    const surroundings = {
      api,
      options,
      signal,
      log: log.child({}, { level: log.isLevelEnabled('debug') ? log.level : 'silent' }),
    };
    const inventory = watchInventory(surroundings);
    const store = await clusterResultsStore(options, api, anchor, log);
    await Promise.all([store.load({ follow: false, signal }), inventory.firstAttempt]);
    signal.throwIfAborted();
    const failure = inventory.error ?? inventory.templateError;
    if (inventory.error && store.records.size === 0) throw inventory.error;
    return {
      options,
      cluster: options.clusterName ?? api.clusterName,
      store,
      inventory,
      waiverText,
      problems: failure ? [failure.message] : [],
      mayScan: async () => inventory.known && (!anchor || (await mayCollect(api, installation, signal))),
      scan: async (nodes, ifStale) =>
        (await import('./scan-now.js')).scanNow(surroundings, { store, inventory }, nodes, ifStale),
      close: () => api.close(),
    };
  } catch (error) {
    api.close();
    throw error;
  }
}

/** With the API server away, the cache folder may still have something to say. */
function findOrFallBack(context: Context, api: KubeApi): Promise<Installation> {
  const { options } = context;
  return findInstallation(context, api).catch((error: unknown) => {
    if (options.store !== 'auto' || !hasStatus(error, 0)) throw error;
    return { namespace: options.namespace ?? api.defaultNamespace, anchor: undefined, options };
  });
}

function mayCollect(
  api: KubeApi,
  { namespace, options }: Installation,
  signal: AbortSignal,
): Promise<boolean> {
  return isAllowed(
    { api, signal },
    neededToCollect[options.strategy as keyof typeof neededToCollect],
    namespace,
  );
}
