import { sampleOutput } from '../../../tools/samples/output.js';
import { behindProxy } from '../../core/kube/real-server.js';
import { eventually } from '../../support/eventually.js';
import { testNeeding } from '../../support/needs.js';
import { useSandbox } from '../../support/sandbox.js';
import { errorsOf, freshNodes, is, scenario, statesOf, statusOf } from './scenario.js';

const test = await testNeeding('control-plane');
const sandbox = useSandbox(test);

test.serial('a daemon that can no longer follow the nodes says so, until it can again', async (t) => {
  const cluster = await scenario(t, sandbox, ['worker']);
  const { proxy, kubeconfig } = await behindProxy(t, sandbox);
  const daemon = await cluster.serve('--kubeconfig', kubeconfig);
  await daemon.until(freshNodes(1));
  proxy.decide = ({ url }) => (url.startsWith('/api/v1/nodes') ? '429' : undefined);
  t.is(proxy.breakWatches('expired watch', '/nodes'), 1);
  await daemon.until((now) => now.value('kube_bench_exporter_kubernetes_up') === 0);
  proxy.decide = () => undefined;
  await daemon.until((now) => now.value('kube_bench_exporter_kubernetes_up') === 1);
});

test.serial(
  'a log that the API server will not give is an api failure, and the retry adopts the Job',
  async (t) => {
    const cluster = await scenario(t, sandbox, ['worker']);
    const { proxy, kubeconfig } = await behindProxy(t, sandbox);
    proxy.decide = ({ url }) => (url.includes('/log?') ? '429' : undefined);
    const daemon = await cluster.serve('--kubeconfig', kubeconfig);
    await daemon.until((now) => is(errorsOf(now), { worker: 'api' }));
    proxy.decide = () => undefined;
    await daemon.until(freshNodes(1));
    t.deepEqual(cluster.scanned(), ['worker']);
  },
);

test.serial('status scans _cluster only for a control that may be there', async (t) => {
  const cluster = await scenario(t, sandbox, ['worker'], { clusterTemplate: true });
  t.regex((await cluster.run('status', '4.2.1')).stdout, /^4\.2\.1 PASS/);
  t.deepEqual(cluster.scanned(), ['worker']);
  t.regex((await cluster.run('status', '5.1.1')).stdout, /^ {2}_cluster: PASS .*kube-bench said WARN/m);
  t.deepEqual(cluster.scanned(), ['_cluster', 'worker']);
});

test.serial('when the cluster template goes, the nodes take its checks back without a tick', async (t) => {
  const worker = { name: 'worker', does: { log: sampleOutput({ withPolicies: true }) } };
  const cluster = await scenario(t, sandbox, [worker], { clusterTemplate: true });
  const daemon = await cluster.serve('--schedule', '0 0 1 1 *');
  await daemon.until((now) => is(statesOf(now), { _cluster: 'fresh', worker: 'fresh' }));
  await sandbox.admin.delete(`${cluster.cronJobs}/kube-bench-cluster`);
  t.deepEqual(statesOf(await daemon.until((now) => statusOf(now, 'worker', '5.1.1'))), { worker: 'fresh' });
});

test.serial('a scan that checks nothing is no success', async (t) => {
  const cluster = await scenario(t, sandbox, ['worker']);
  const none = await cluster.run('scan', '--node-selector', 'typo=x');
  t.is(none.exitCode, 1);
  t.regex(none.stderr, /No node can be scanned/);
  t.like(await cluster.run('scan', '--node', ''), { exitCode: 2 });
});

test.serial('pods that never go do not pile up on their node', async (t) => {
  const cluster = await scenario(t, sandbox, [{ name: 'stuck', does: { waiting: 'ImagePullBackOff' } }]);
  // Pods that outlive their deletion, as they do where a node's network plugin is broken.
  for (const name of ['a', 'b', 'c']) {
    const marks = {
      labels: { 'kube-bench-exporter/scan': 'kube-bench' },
      annotations: { 'kube-bench-exporter/node': 'stuck' },
    };
    const spec = { nodeName: 'stuck', containers: [{ name: 'kube-bench', image: 'scanner' }] };
    await eventually(() =>
      sandbox.admin.create(cluster.pods, {
        metadata: { name, ...marks, finalizers: ['example.com/hold'] },
        spec,
      }),
    );
    await sandbox.admin.delete(`${cluster.pods}/${name}`);
  }
  const { stderr } = await cluster.run('scan');
  t.regex(stderr, /stuck: pod_failed: 3 earlier scan pods are stuck in Terminating/);
  t.is((await sandbox.admin.list(cluster.pods)).length, 3);
});

test.serial('Events that still wait when a daemon ends are posted by the next one', async (t) => {
  const cluster = await scenario(t, sandbox, ['worker']);
  await cluster.run('bootstrap');
  const { proxy, kubeconfig } = await behindProxy(t, sandbox);
  proxy.decide = ({ url }) => (url.includes('/events') ? '429' : undefined);
  const daemon = await cluster.serve('--kubeconfig', kubeconfig);
  await daemon.until(freshNodes(1));
  sandbox.kubelets.behave('worker', { sample: { statuses: { '4.2.1': 'FAIL' } } });
  await cluster.run('scan');
  await daemon.until((now) => statusOf(now, 'worker', '4.2.1') === 'FAIL');
  await daemon.kill('SIGTERM');
  t.regex(daemon.logs(), /"event":"regression"/);

  const listEvents = () =>
    sandbox.admin.list('/api/v1/namespaces/default/events?fieldSelector=reason=KubeBenchControlRegressed');
  t.deepEqual(await listEvents(), []);
  const next = await cluster.serve();
  t.like(await eventually(async () => (await listEvents())[0]), { involvedObject: { name: 'worker' } });
  t.notRegex(next.logs(), /"event":"regression"/);
});
