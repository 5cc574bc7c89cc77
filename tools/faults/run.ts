import { clusterNodeName } from '../../src/core/model/node.js';
import { runCli } from '../../test/support/cli.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import { createScratch } from '../sandbox/scratch.js';
import { waitFor } from '../sandbox/wait.js';
import { createAccount } from './account.js';
import { startFleet } from './fleet.js';
import { keepLedger, type Ledger } from './ledger.js';
import { startFaultProxy } from './proxy.js';
import { startReplica, type Judge, type Replica } from './replica.js';
import { storm } from './storm.js';

export interface FaultRunOptions {
  seed: string;
  nodes: number;
  rounds: number;
  stepMs: number;
  ttl: string;
}

export interface FaultReport {
  /** Empty for a run that passed. */
  violations: string[];
  injected: Record<string, number>;
  scansStored: number;
  scrapes: number;
  slowestScrapeMs: number;
  /** From the last fault until every node was scanned again and nothing older was left. */
  recoverySeconds: number;
  /** Until the store holds no record of a deleted node. */
  removalSeconds: number;
  logs: string[];
}

const namespace = 'faults';

/** Two replicas with the cluster store, object checks and an archive, behind a proxy that misbehaves. Needs a sandbox with no nodes. */
export async function runFaults(sandbox: Sandbox, options: FaultRunOptions): Promise<FaultReport> {
  const violations = new Set<string>();
  const violation = (what: string): void => void violations.add(what);
  await sandbox.createNamespace(namespace, { askKubelet: true, clusterTemplate: 'leaves-to-objects' });
  sandbox.kubelets.behave('*', { durationMs: 300 });
  const fleet = await startFleet(sandbox, options.nodes);
  const ledger = keepLedger(sandbox.admin, namespace, fleet.isAlive, violation);
  const proxy = await startFaultProxy(sandbox.apiServer);
  const account = await createAccount(sandbox, namespace, proxy.server);
  const judge: Judge = {
    violation,
    stored: () =>
      new Map(
        [...ledger.records.values()]
          .filter(({ node }) => node === clusterNodeName || fleet.steady.includes(node))
          .map(({ node, scan }) => [node, scan?.at ?? 0]),
      ),
  };

  const args = ['--kubeconfig', account.kubeconfig, '--store', 'cluster', '--leader-elect'];
  const archive = ['--archive', createScratch('archive').path];
  args.push('--ttl', options.ttl, '--cluster-ttl', options.ttl, '--schedule', '* * * * * *', ...archive);
  const replicas: Replica[] = [];
  try {
    while (replicas.length < 2) replicas.push(await startReplica(args, judge));
    await waitFor(() => ledger.scansStored >= options.nodes);
    const injected = await storm({ proxy, account, fleet, replicas, ledger }, options);

    const calmSince = Date.now();
    const secondsUntil = async (
      what: string,
      timeoutMs: number,
      check: () => true | Promise<true>,
    ): Promise<number> => {
      await waitFor(check, { what, timeoutMs, intervalMs: 250 }).catch((error: Error) =>
        violation(error.message),
      );
      return Math.round((Date.now() - calmSince) / 1000);
    };
    const [recoverySeconds, removalSeconds] = await Promise.all([
      secondsUntil('recovery', 150_000, () => assertRecovered(sandbox, ledger, replicas, calmSince)),
      // A deleted node's record waits for the archive's next segment, which may be five minutes away.
      secondsUntil('removal', 330_000, () => assertRemoved(sandbox, ledger)),
    ]);
    const verified = await runCli(['archive', 'verify', ...archive]);
    if (verified.exitCode !== 0)
      violation(`the archive does not verify: ${verified.stdout}${verified.stderr}`);
    return {
      violations: [...violations],
      injected,
      scansStored: ledger.scansStored,
      scrapes: replicas.reduce((sum, { scrapes }) => sum + scrapes, 0),
      slowestScrapeMs: Math.round(Math.max(...replicas.map(({ slowestScrapeMs }) => slowestScrapeMs))),
      recoverySeconds,
      removalSeconds,
      logs: replicas.map((replica) => replica.logs()),
    };
  } finally {
    await Promise.all(replicas.map((replica) => replica.stop()));
    proxy.stop();
  }
}

/** Scanning goes on, so "nothing left behind" means nothing from before the calm. */
async function assertRecovered(
  sandbox: Sandbox,
  ledger: Ledger,
  replicas: Replica[],
  calmSince: number,
): Promise<true> {
  const nodes = [...sandbox.nodes.names(), clusterNodeName];
  const stored = new Map([...ledger.records.values()].map(({ node, scan }) => [node, scan?.at ?? 0]));
  for (const times of [stored, ...replicas.map(({ served }) => served)]) {
    const where = times === stored ? 'in the store' : 'on a replica';
    const behind = nodes.filter((node) => (times.get(node) ?? 0) < calmSince);
    if (behind.length > 0) throw new Error(`no new result ${where} for ${behind.join(', ')}`);
  }
  for (const { served } of replicas) assertLiving(sandbox, [...served.keys()], 'on a replica');
  if (replicas.some(({ freshNodes }) => freshNodes !== nodes.length))
    throw new Error('not every node is fresh');
  for (const path of [`/apis/batch/v1/namespaces/${namespace}/jobs`, `/api/v1/namespaces/${namespace}/pods`])
    for (const { metadata } of await sandbox.admin.list(path))
      if (new Date(metadata?.creationTimestamp ?? 0).getTime() < calmSince)
        throw new Error(`${path}/${metadata?.name} is left behind`);
  return true;
}

function assertRemoved(sandbox: Sandbox, { records }: Ledger): true {
  const stored = [...records.values()].map(({ node }) => node);
  return assertLiving(sandbox, stored, 'in the store');
}

function assertLiving(sandbox: Sandbox, nodes: string[], where: string): true {
  const living = new Set([...sandbox.nodes.names(), clusterNodeName]);
  const gone = nodes.filter((node) => !living.has(node));
  if (gone.length > 0) throw new Error(`deleted nodes are still ${where}: ${gone.join(', ')}`);
  return true;
}
