import { createHash } from 'node:crypto';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import type { Logger } from 'pino';
import type { Options } from '../../core/config/options.js';
import type { KubeApi } from '../../core/kube/api.js';
import { productName } from '../../core/model/names.js';
import type { Anchor } from '../../keep/store/anchor.js';
import { dirBackend } from '../../keep/store/dir-backend.js';
import { Store } from '../../keep/store/store.js';

export async function clusterResultsStore(
  options: Options,
  api: KubeApi,
  anchor: Anchor | undefined,
  log: Logger,
): Promise<Store> {
  if (!anchor) return new Store(dirBackend(clusterCacheFolder(options, api), log), log, api.now);
  const { clusterBackend } = await import('../../keep/store/cluster-backend.js');
  return new Store(clusterBackend(api, anchor, log), log, api.now);
}

export function clusterCacheFolder(
  { cacheDir, namespace, strategy, label, cronjob }: Options,
  api: KubeApi,
): string {
  const source = strategy === 'daemonset' ? label : cronjob;
  return (
    cacheDir ??
    userCacheFolder([api.server, api.certificateAuthority, namespace ?? api.defaultNamespace, source])
  );
}

/** Apart from a cluster's records, which files with the same node names must not replace. */
export function fileResultsStore({ cacheDir, input = [] }: Options, log: Logger): Store {
  const folder = cacheDir
    ? join(cacheDir, 'files')
    : userCacheFolder(input.map((path) => resolve(path)).sort());
  return new Store(dirBackend(folder, log), log);
}

function userCacheFolder(identity: unknown[]): string {
  const hash = createHash('sha256').update(JSON.stringify(identity)).digest('hex').slice(0, 16);
  return join(envPaths(productName, { suffix: '' }).cache, hash);
}
