import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { withBaseline } from './baselines.js';
import { freshNodes, gzipScrape, untilFresh } from './client.js';
import { fullSize, namespace, stores, type Cluster, type StoreKind } from './cluster.js';
import type { Growth } from './growth.js';
import { memory, short, time, type Row } from './table.js';
import { memoryTarget } from './targets.js';
import { timed } from './timing.js';
import { withDaemon, type Probed } from './usage.js';

const readyWithinMs = { dir: 5000, cluster: 15_000 };
const settleMs = 30_000;
/** Long enough that one collection of the heap, which V8 times as it likes, does not decide the figure. */
const restMs = 120_000;

export async function restart(cluster: Cluster, growth: Growth): Promise<Row[]> {
  const rows: Row[] = [];
  for (const store of stores) {
    const start = performance.now();
    await withDaemon(cluster.args(store), async (daemon) => {
      const readyMs = performance.now() - start;
      // Readiness does not wait for a slow list of the nodes, and the count of fresh ones does.
      const isWhole = (await freshNodes(daemon)) === cluster.size;
      if (!isWhole) await untilFresh(daemon, cluster.size);
      const elapsed = isWhole ? readyMs : performance.now() - start;
      growth.add(`Ready from \`${store}\``, cluster.size, elapsed);
      rows.push({
        what: `Ready, with every result, from \`${store}\``,
        figure: time(elapsed),
        baseline: `only fetching the nodes and records: ${time(await timed(() => fetchAll(cluster, store)))}`,
        target: [time(readyWithinMs[store]), elapsed <= readyWithinMs[store]],
      });
      // With `dir` there is no Lease to renew.
      if (store === 'cluster' || cluster.size >= fullSize)
        rows.push(...(await atRest(cluster, store, daemon)));
    });
  }
  return rows;
}

async function fetchAll({ sandbox, cacheDir }: Cluster, store: StoreKind): Promise<void> {
  await sandbox.admin.text('/api/v1/nodes');
  if (store === 'cluster') await sandbox.admin.text(`/api/v1/namespaces/${namespace}/configmaps`);
  else
    for (const file of readdirSync(cacheDir))
      if (file.endsWith('.jsonl')) readFileSync(`${cacheDir}/${file}`);
}

async function atRest(cluster: Cluster, store: StoreKind, daemon: Probed): Promise<Row[]> {
  const [ours, bare] = await withBaseline(
    cluster,
    { kind: 'bare', gzip: await gzipScrape(daemon) },
    (server) => Promise.all([idleUsage(daemon), idleUsage(server)]),
  );
  return [
    {
      what: `Idle CPU, \`${store}\` store`,
      figure: `${short(ours.percent)} % of a core`,
      baseline: `bare Node server: ${short(bare.percent)} %`,
      target: ['under 1 %', ours.percent < 1],
    },
    {
      what: `Idle memory, \`${store}\` store`,
      figure: memory(ours.rss),
      baseline: `bare Node server: ${memory(bare.rss)}`,
      target: memoryTarget(cluster.size, ours.rss),
    },
  ];
}

async function idleUsage(server: Probed): Promise<{ percent: number; rss: number }> {
  await setTimeout(settleMs);
  const before = await server.usage();
  await setTimeout(restMs);
  const { cpuMs, at, rss } = await server.usage();
  return { percent: (100 * (cpuMs - before.cpuMs)) / (at - before.at), rss };
}
