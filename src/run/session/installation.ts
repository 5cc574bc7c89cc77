import type { Context } from '../../core/config/context.js';
import { hasStatus, type KubeApi } from '../../core/kube/api.js';
import { Anchor } from '../../keep/store/anchor.js';
import type { ClusterContext } from './open-results.js';
import { readSettings, withSettings } from './shared-settings.js';

/** What a command finds of the exporter: its `cronjob`, and its daemon's settings where the user gave none. */
export async function findInstallation(context: Context, api: KubeApi): Promise<ClusterContext> {
  const found = await chooseStore(context, api, !context.given.has('cronjob'));
  const { anchor, given, log } = found;
  if (!anchor) return found;
  const options = { ...found.options, cronjob: anchor.cronjob };
  const shared = readSettings(anchor.settings);
  if (anchor.settings && !shared) log.warn("The daemon's settings cannot be read, so the defaults apply.");
  return { ...found, options: withSettings(options, given, shared ?? {}) };
}

/** Settles `--store`. With `anyName`, a namespace's only installation is taken, whatever its template is called. */
export async function chooseStore(context: Context, api: KubeApi, anyName: boolean): Promise<ClusterContext> {
  const { options, signal } = context;
  const cluster = useDirStore(context, api);
  if (options.store === 'dir') return cluster;
  // Replicas serve the same results only from a store that they share.
  const isRequired = options.store === 'cluster' || (options.leaderElect && options.cacheDir === undefined);
  const found = await Anchor.find(api, cluster.namespace, options.cronjob, anyName, signal).catch(
    (error: unknown) => {
      if (isRequired || !hasStatus(error, 403)) throw error;
      return undefined;
    },
  );
  const anchor = found ?? (isRequired ? new Anchor(api, cluster.namespace, options.cronjob) : undefined);
  return { ...cluster, anchor };
}

export function useDirStore(context: Context, api: KubeApi): ClusterContext {
  return { ...context, api, namespace: context.options.namespace ?? api.defaultNamespace, anchor: undefined };
}
