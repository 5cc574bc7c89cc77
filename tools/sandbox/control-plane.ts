import { join } from 'node:path';
import { AdminClient } from './admin-client.js';
import { startApiServer, type ApiServer } from './api-server.js';
import { freePort } from './free-port.js';
import { writeKubeconfig } from './kubeconfig.js';
import { startProcess, type OwnedProcess } from './process.js';
import { programPath, type Program } from './programs.js';
import type { Defer } from './undo-stack.js';

export interface ControlPlaneOptions {
  /** Runs the real kube-scheduler. Without it, the simulated kubelets bind pods themselves. */
  scheduler?: boolean;
  /** Requests a second for each controller. The stock 20 holds Jobs to about five nodes a second. */
  controllerQps?: number;
  /** Controllers besides those that Jobs and DaemonSets need, such as `deployment` and `replicaset`. */
  controllers?: string[];
  apiServerArgs?: string[];
}

const controllers =
  'job,cronjob,daemonset,garbagecollector,podgc,ttl-after-finished,serviceaccount,namespace,resourcequota';

/** etcd, the API server and the controller manager, as plain processes on loopback. */
export async function startControlPlane(
  folder: string,
  options: ControlPlaneOptions,
  defer: Defer,
): Promise<{ apiServer: ApiServer; admin: AdminClient }> {
  const start = async (program: Program, args: string[]): Promise<OwnedProcess> => {
    const started = startProcess(await programPath(program), args, { cwd: folder });
    defer(() => started.kill());
    return started;
  };

  const etcdUrl = `http://127.0.0.1:${await freePort()}`;
  const etcd = await start('etcd', etcdArguments(etcdUrl, `http://127.0.0.1:${await freePort()}`));
  await etcd.ready(async () => (await (await fetch(`${etcdUrl}/health`)).text()).includes('true'));

  const apiServer = await startApiServer(folder, etcdUrl, options.apiServerArgs ?? []);
  defer(apiServer.kill);
  const admin = new AdminClient(apiServer.ownCredentials);
  defer(() => admin.close());

  const kubeconfig = await writeKubeconfig(join(folder, 'own.kubeconfig'), apiServer.ownCredentials);
  const common = [`--kubeconfig=${kubeconfig}`, '--secure-port=0', '--leader-elect=false'];
  const { controllerQps = 20 } = options;
  if (options.scheduler) await start('kube-scheduler', common);
  const manager = await start('kube-controller-manager', [
    ...common,
    `--controllers=${[controllers, ...(options.controllers ?? [])].join(',')}`,
    `--kube-api-qps=${controllerQps}`,
    `--kube-api-burst=${Math.ceil(controllerQps * 1.5)}`,
  ]);
  await manager.ready(() => admin.get('/api/v1/namespaces/default/serviceaccounts/default'));
  return { apiServer, admin };
}

function etcdArguments(clientUrl: string, peerUrl: string): string[] {
  return [
    '--data-dir=etcd',
    '--unsafe-no-fsync',
    // The stock 2 GiB is too little for the benchmark's largest clusters.
    `--quota-backend-bytes=${8 * 2 ** 30}`,
    `--listen-client-urls=${clientUrl}`,
    `--advertise-client-urls=${clientUrl}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
    // A lone member waits out one election before it serves.
    '--heartbeat-interval=50',
    '--election-timeout=250',
  ];
}
