import { SingleBar } from 'cli-progress';
import pMap from 'p-map';
import { ClusterInventory } from '../../collect/cluster/cluster-inventory.js';
import { chooseTtl, findRecord, isOutdated } from '../../collect/schedule/due.js';
import { scanNode } from '../../collect/schedule/scan-node.js';
import { floorToSecond } from '../../core/model/clock.js';
import { clusterNodeName, type ScanNode } from '../../core/model/node.js';
import { silence, type ClusterContext, type ClusterResults } from './open-results.js';
import { readSharedPolicy, withStoredShape } from './shared-settings.js';
import { startCollector } from './start-collector.js';

/** Scans these nodes once, and with `_cluster` lists the objects. What came of it is in the store, or a problem. */
export async function scanNow(
  command: ClusterContext,
  own: ClusterResults,
  chosen: readonly ScanNode[],
  ifStale: boolean,
): Promise<string[]> {
  const context = silence(command);
  const results = await seeAsDaemon(context, own);
  const { store, inventory, now } = results;
  const nodes = chosen.map((node) => inventory.nodes.get(node.name) ?? node);
  const others = nodes.filter(({ name }) => name !== clusterNodeName);
  const checkObjects = async (): Promise<string[]> =>
    others.length < nodes.length
      ? (await import('./object-checks.js')).checkObjectsOnce(context, results)
      : [];
  const problems = await checkObjects();
  // `_cluster` may have been old by its objects alone, and its Job may take hours.
  const scannedAt = store.records.get(clusterNodeName)?.scan?.at;
  const needsJob = !ifStale || isOutdated(scannedAt, now() - context.options.clusterTtl, now());
  await runScans(context, results, needsJob ? nodes : others, ifStale);
  // Waivers decide which offenders are kept, and they name controls, which only a first scan makes known.
  if (scannedAt === undefined && store.records.get(clusterNodeName)?.objects?.omitted.length)
    problems.push(...(await checkObjects()));
  await store.saveUnsaved();
  return problems;
}

/** What a command stores is everyone's, so its own waivers and labels shape only its own answer. */
async function seeAsDaemon(context: ClusterContext, own: ClusterResults): Promise<ClusterResults> {
  const { anchor, given } = context;
  const isAlike = !anchor || (!given.has('nodeSelector') && !given.has('nodeGroupLabel'));
  const inventory = isAlike
    ? own.inventory
    : new ClusterInventory({ ...context, options: withStoredShape(context) });
  await inventory.firstAttempt;
  const policy = (await readSharedPolicy(context)) ?? own.policy();
  return { ...own, inventory, policy: () => policy };
}

async function runScans(
  context: ClusterContext,
  results: ClusterResults,
  nodes: readonly ScanNode[],
  ifStale: boolean,
): Promise<void> {
  if (nodes.length === 0) return;
  const { options, signal } = context;
  const { store, inventory, now } = results;
  const askedAt = now();
  const demands = nodes.map((node) => ({
    node,
    known: findRecord(node, store.records),
    notBefore: floorToSecond(ifStale ? askedAt - chooseTtl(node, options) : askedAt),
    mayStart: () => true,
  }));
  const collector = await startCollector(context, inventory);
  await collector.ready;

  const running = new Map<ScanNode, AbortController>();
  const isGone = ({ name, uid }: ScanNode): boolean => inventory.nodes.get(name)?.uid !== uid;
  inventory.onChange(() => running.forEach((stop, node) => isGone(node) && stop.abort()));
  signal.addEventListener('abort', () => running.forEach((stop) => stop.abort()));

  let failed = 0;
  // Draws only on a terminal.
  const bar = new SingleBar({
    format: 'Scanning {bar} {value}/{total}, {failed} failed',
    clearOnComplete: true,
    barsize: 30,
  });
  bar.start(nodes.length, 0, { failed: 0 });

  async function scanOne(demand: (typeof demands)[number]): Promise<void> {
    const stop = new AbortController();
    running.set(demand.node, stop);
    try {
      if (signal.aborted || isGone(demand.node)) return;
      const { failure } = await scanNode({ ...results, collector }, demand, stop.signal);
      if (failure) failed++;
    } catch (error) {
      if (!stop.signal.aborted) throw error;
    } finally {
      running.delete(demand.node);
      bar.increment(1, { failed });
    }
  }

  await pMap(demands, scanOne, { concurrency: options.concurrency }).finally(() => bar.stop());
  signal.throwIfAborted();
}
