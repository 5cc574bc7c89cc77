import type { Context } from '../../core/config/context.js';
import type { Options } from '../../core/config/options.js';
import { hasStatus } from '../../core/kube/api.js';
import { ExpectedError } from '../../core/model/errors.js';
import { clusterNodeName, type ScanNode } from '../../core/model/node.js';
import { noDecisions, type Decisions } from '../../core/model/waiver.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import { viewResults } from '../../decide/view/results.js';
import { isAllowed, type Permission } from '../doctor/checks/access.js';
import { peekLease } from '../leader/lease-client.js';
import { readObjectsSeen } from '../leader/lease.js';
import { findInstallation, useDirStore } from './installation.js';
import {
  describeInputs,
  openCluster,
  openFiles,
  type ClusterContext,
  type OpenResults,
} from './open-results.js';
import { readOwnDecisions } from './policy.js';
import { findOtherStrategy, readSharedPolicy } from './shared-settings.js';

/** The results that a one-off command answers from. */
export interface Session extends OpenResults {
  readonly options: Options;
  readonly view: () => ClusterView;
  /** Why the results may not be all there are. The command still answers, and exits 1. */
  readonly problems: readonly string[];
  /** False for files, which have been read, and for an account that may only read. */
  mayScan(): Promise<boolean>;
  /** Resolves to the problems that are no node's own. */
  scan(nodes: readonly ScanNode[], ifStale: boolean): Promise<string[]>;
}

type Opened = Omit<Session, 'view'>;

const neededToScan: Partial<Record<Options['strategy'], Permission>> = {
  job: { verb: 'create', group: 'batch', resource: 'jobs' },
  pod: { verb: 'create', group: '', resource: 'pods' },
  daemonset: { verb: 'get', group: '', resource: 'pods/log' },
};

/**
 * The session's watches last until the command exits. `withHistory` keeps what `--input` files say in the cache
 * folder, so that changes between them show.
 */
export async function openSession(context: Context, withHistory = false): Promise<Session> {
  const own = await readOwnDecisions(context.options);
  const opened = await (context.options.strategy === 'file'
    ? readFiles(context, withHistory, own)
    : readCluster(await findOrFallBack(context), own));
  return { ...opened, view: () => viewResults(opened, opened.now()) };
}

async function readFiles(context: Context, withHistory: boolean, decisions = noDecisions): Promise<Opened> {
  // Files are answered for as given, however old.
  const options = { ...context.options, ttl: Infinity, clusterTtl: Infinity };
  const how = { follow: false, withHistory, decisions: () => decisions };
  const results = await openFiles({ ...context, options }, how);
  const { inventory, records } = results;
  if (inventory.nodes.size === 0) {
    throw new ExpectedError(
      `There are no files in ${describeInputs(options)}. Save the output of "kube-bench --json" there, a file for each node.`,
    );
  }
  const failures = [...inventory.nodes.keys()].flatMap((name) => records.get(name)?.attempt?.message ?? []);
  return {
    ...results,
    options,
    problems: [...new Set(failures), ...inventory.clashes],
    mayScan: () => Promise.resolve(false),
    scan: () => Promise.resolve([]),
  };
}

async function readCluster(context: ClusterContext, own: Decisions | undefined): Promise<Opened> {
  const { api, anchor, namespace, options, signal } = context;
  const decisions = own ?? (await readSharedPolicy(context)) ?? noDecisions;
  let objectsSeenAt = 0;
  const results = await openCluster(context, {
    follow: false,
    decisions: () => decisions,
    objectsSeenAt: () => objectsSeenAt,
  });
  const { inventory, records } = results;
  await inventory.firstAttempt;
  signal.throwIfAborted();
  if (inventory.error && records.size === 0) throw inventory.error;
  const failure = inventory.error ?? inventory.templateError;
  // Where the Lease cannot be read, only the record's own time counts.
  if (anchor && records.get(clusterNodeName)?.objects) {
    const lease = await peekLease(context);
    if (lease) objectsSeenAt = readObjectsSeen(lease, api.now());
  }
  return {
    ...results,
    options: { ...options, namespace },
    problems: failure ? [failure.message] : [],
    mayScan: async () =>
      inventory.known &&
      (!anchor || (await isAllowed(context, neededToScan[options.strategy] as Permission, namespace))),
    scan: async (nodes, ifStale) => (await import('./scan-now.js')).scanNow(context, results, nodes, ifStale),
  };
}

/** With the API server away, the cache folder may still have something to say. */
async function findOrFallBack(context: Context): Promise<ClusterContext> {
  const { connect } = await import('../../core/kube/connect.js');
  const api = await connect({ ...context.options, timings: context.timings });
  const found = await findInstallation(context, api).catch((error: unknown) => {
    if (context.options.store !== 'auto' || !hasStatus(error, 0)) throw error;
    return useDirStore(context, api);
  });
  const other = findOtherStrategy(found);
  if (!other) return found;
  context.log.warn(
    `This store's daemon has ${other.flags}, so this command uses that too. To work apart from the daemon, add --store dir.`,
  );
  return { ...found, options: other.options };
}
