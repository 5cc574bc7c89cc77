import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Scrape } from '../../test/support/series.js';
import { sampleOutput } from '../samples/output.js';
import { untilFresh } from './client.js';
import { withCluster, type Cluster } from './cluster.js';
import { mebibyte, memory, time, whole, type Row } from './table.js';
import { withDaemon } from './usage.js';

const restMs = 10_000;

interface Case {
  readonly what: string;
  readonly nodes: number;
  /** What the nodes that are there first print, and what the new ones do. */
  readonly before: string;
  readonly log: (node: string) => string;
}

/** Custom benchmarks at the limits, and past them. */
export async function largeBenchmarks(controls = 2000): Promise<Row[]> {
  const failing = customOutput(controls, 'FAIL');
  const cases: Case[] = [
    {
      what: `Ten new nodes fail all of ${whole(controls)} controls`,
      nodes: 10,
      before: customOutput(controls, 'PASS'),
      log: () => failing,
    },
    {
      what: `Five nodes have ${whole(controls)} ids of their own`,
      nodes: 5,
      before: sampleOutput(),
      log: (node) => customOutput(controls, 'FAIL', node),
    },
    {
      what: 'A record can never fit',
      nodes: 1,
      before: sampleOutput(),
      log: () => customOutput(controls, 'FAIL', 'c', () => randomBytes(600).toString('base64')),
    },
  ];
  const rows = [];
  for (const one of cases) rows.push(...(await withCluster(3, (cluster) => measure(cluster, one))));
  return rows;
}

async function measure({ sandbox, args, size }: Cluster, { what, nodes, before, log }: Case): Promise<Row[]> {
  sandbox.kubelets.behave('*', { log: before });
  const refusedIn = (scrape: Scrape): number =>
    scrape.all('kube_bench_node_scan_error', { reason: 'too_large' }).length;
  return withDaemon(
    [...args('cluster'), '--strategy', 'pod'],
    async (daemon) => {
      await untilFresh(daemon, size);
      await daemon.usage();
      sandbox.kubelets.behave('*', { log });
      await sandbox.nodes.add(...Array.from({ length: nodes }, (_, index) => `new-${index}`));
      const scrape = await daemon.until(
        (next) =>
          (next.value('kube_bench_nodes', { state: 'fresh' }) ?? 0) + refusedIn(next) === size + nodes,
        { intervalMs: 1000 },
      );
      const busy = await daemon.usage();
      await sleep(restMs);
      const { cpuMs, peakRss, delayMax } = await daemon.usage();
      const pause = Math.max(busy.delayMax, delayMax);
      return [
        {
          what: `${what} (${refusedIn(scrape)} refused): longest pause`,
          figure: time(pause),
          target: ['250 ms', pause <= 250],
        },
        { what: 'Peak memory', figure: memory(peakRss), target: ['250 MiB', peakRss <= 250 * mebibyte] },
        { what: `CPU in the ${time(restMs)} after, retries included`, figure: time(cpuMs - busy.cpuMs) },
      ];
    },
    { eventLoop: true },
  );
}

interface Output {
  Controls: [{ tests: [{ results: [object, ...object[]] }] }];
}

function customOutput(count: number, status: string, prefix = 'c', remedy?: () => string): string {
  const [target] = (JSON.parse(sampleOutput()) as Output).Controls;
  const [section] = target.tests;
  const results = Array.from({ length: count }, (_, index) => ({
    ...section.results[0],
    test_number: `${prefix}.${index}`,
    test_desc: `Our own check ${prefix}.${index}`,
    status,
    ...(remedy && { remediation: remedy() }),
  }));
  return JSON.stringify({ Controls: [{ ...target, tests: [{ ...section, results }] }] });
}
