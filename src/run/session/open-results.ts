import { createHash } from 'node:crypto';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { ClusterInventory } from '../../collect/cluster/cluster-inventory.js';
import type { FileCollector } from '../../collect/strategies/file-collector.js';
import type { Context } from '../../core/config/context.js';
import type { Options } from '../../core/config/options.js';
import type { KubeContext } from '../../core/kube/api.js';
import type { ScanFailure } from '../../core/model/attempt.js';
import type { Clock } from '../../core/model/clock.js';
import { productName } from '../../core/model/names.js';
import type { Inventory } from '../../core/model/node.js';
import { formatFirstFew } from '../../core/model/text.js';
import type { Decisions } from '../../core/model/waiver.js';
import type { Policy } from '../../decide/view/policy.js';
import type { Results } from '../../decide/view/results.js';
import type { Anchor } from '../../keep/store/anchor.js';
import { createDirBackend } from '../../keep/store/dir-backend.js';
import { createMemoryBackend } from '../../keep/store/memory-backend.js';
import { Store } from '../../keep/store/store.js';
import { buildPolicy } from './policy.js';

/** The context where the results are a cluster's. */
export interface ClusterContext extends KubeContext {
  /** Undefined where the store is `dir`. */
  readonly anchor: Anchor | undefined;
}

/** Results whose store is loaded. */
export interface OpenResults<Nodes extends Inventory = Inventory> extends Results {
  readonly store: Store;
  readonly inventory: Nodes;
  readonly now: Clock;
  readonly policy: () => Policy;
}

export type ClusterResults = OpenResults<ClusterInventory>;

interface OpenOptions extends Pick<Results, 'objectsSeenAt'> {
  /** A daemon goes on to see what other processes store. */
  readonly follow: boolean;
  readonly decisions: () => Decisions;
}

/** Starts the watch of nodes, which may still be listing when this resolves. */
export async function openCluster(context: ClusterContext, how: OpenOptions): Promise<ClusterResults> {
  const { api, anchor, options, log, signal } = context;
  // A command reports a watch's failure once, as a problem, and not each time that it tries.
  const inventory = new ClusterInventory(how.follow ? context : silence(context));
  if (how.follow) anchor?.follow(signal);
  const backend = anchor
    ? (await import('../../keep/store/cluster-backend.js')).createClusterBackend(api, anchor, log)
    : createDirBackend(locateCache(context), log);
  const store = new Store(backend, log, api.now);
  await store.load({ follow: how.follow, signal });
  const cluster = options.clusterName ?? api.clusterName;
  return assemble({ store, inventory, cluster, now: api.now }, await buildPolicy(options, cluster), how);
}

/** Reads `--input`. With `withHistory` the records stay in a folder, so that changes between reads show. */
export async function openFiles(
  context: Context,
  how: OpenOptions & { withHistory: boolean; onScan?: (node: string, failure?: ScanFailure) => void },
): Promise<OpenResults<FileCollector>> {
  const [files, { recordAttempt }] = await Promise.all([
    import('../../collect/strategies/file-collector.js'),
    import('../../collect/schedule/recorder.js'),
  ]);
  const { options, log, signal } = context;
  const { input: inputs = [], cacheDir } = options;
  // Apart from a cluster's records, which files with the same node names must not replace.
  const folder = cacheDir
    ? join(cacheDir, 'files')
    : locateUserCache(inputs.map((path) => resolve(path)).sort());
  const store = new Store(
    how.withHistory ? createDirBackend(folder, log) : createMemoryBackend(describeInputs(options)),
    log,
  );
  const settled = await buildPolicy(options, '');
  // The cluster's name may come from the files, so it is known only as they are read.
  const open = (): OpenResults<FileCollector> => {
    const cluster = options.clusterName ?? inventory.cluster ?? '';
    return assemble({ store, inventory, cluster, now: Date.now }, { ...settled, cluster }, how);
  };
  const inventory: FileCollector = new files.FileCollector(context, async (node, attempt) => {
    const before = store.records.get(node.name);
    await recordAttempt(open(), node, attempt, true);
    const after = store.records.get(node.name);
    if (after !== before) how.onScan?.(node.name, after?.attempt);
  });
  await store.load({ follow: false, signal });
  await inventory.read();
  return open();
}

export function describeInputs({ input = [] }: Options): string {
  return formatFirstFew(input.map((path) => (path === '-' ? 'standard input' : path)));
}

/** The folder of a cluster's `dir` store. */
export function locateCache({ api, namespace, options }: ClusterContext): string {
  const source = options.strategy === 'daemonset' ? options.label : options.cronjob;
  return options.cacheDir ?? locateUserCache([api.server, api.certificateAuthority, namespace, source]);
}

export function silence(context: ClusterContext): ClusterContext {
  const { log } = context;
  return log.isLevelEnabled('debug') ? context : { ...context, log: log.child({}, { level: 'silent' }) };
}

function assemble<Nodes extends Inventory>(
  parts: Pick<OpenResults<Nodes>, 'store' | 'inventory' | 'cluster' | 'now'>,
  settled: Policy,
  { decisions, objectsSeenAt }: OpenOptions,
): OpenResults<Nodes> {
  const { store } = parts;
  function policy(): Policy {
    const { waivers, reviews } = decisions();
    return { ...settled, waivers, reviews };
  }
  return { ...parts, records: store.records, history: () => store.history, policy, objectsSeenAt };
}

function locateUserCache(identity: unknown[]): string {
  const hash = createHash('sha256').update(JSON.stringify(identity)).digest('hex').slice(0, 16);
  return join(envPaths(productName, { suffix: '' }).cache, hash);
}
