import { randomBytes } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { connect } from '../../../src/core/kube/connect.js';
import { Anchor } from '../../../src/keep/store/anchor.js';
import { recordKey } from '../../../src/keep/store/backend.js';
import { createClusterBackend } from '../../../src/keep/store/cluster-backend.js';
import { Store } from '../../../src/keep/store/store.js';
import { runCli } from '../../support/cli.js';
import { startDaemon } from '../../support/daemon.js';
import { eventually } from '../../support/eventually.js';
import { testNeeding } from '../../support/needs.js';
import { useSandbox } from '../../support/sandbox.js';
import { tempFile } from '../../support/temp.js';
import { day, fleet } from '../history/fleet.js';
import { storeContract } from './contract.js';
import { applying, control, failed, good, noon, quiet, results } from './runs.js';

const test = await testNeeding('control-plane');
const sandbox = useSandbox(test);
const mapsIn = (namespace) => `/api/v1/namespaces/${namespace}/configmaps`;

async function place(t) {
  const namespace = `store-${randomBytes(4).toString('hex')}`;
  await sandbox.createNamespace(namespace, { template: false });
  const { admin } = sandbox;
  const rbac = `/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}`;
  const rules = (verbs) => [{ apiGroups: [''], resources: ['configmaps'], verbs }];
  const metadata = { name: 'writer' };
  await admin.create(`/api/v1/namespaces/${namespace}/serviceaccounts`, { metadata });
  await admin.create(`${rbac}/roles`, { metadata, rules: rules(['*']) });
  await admin.create(`${rbac}/rolebindings`, {
    metadata,
    roleRef: { kind: 'Role', ...metadata },
    subjects: [{ kind: 'ServiceAccount', namespace, ...metadata }],
  });
  const { kubeconfig } = await sandbox.serviceAccount(namespace, 'writer');
  const api = await connect({ kubeconfig, authMode: 'kubeconfig', qps: 500, burst: 500 });
  t.teardown(() => api.close());
  const collection = { apiVersion: 'v1', plural: 'configmaps', namespace };
  const mayWrite = () =>
    api.create(collection, { metadata }, { query: { dryRun: 'All' } }).then(
      () => true,
      () => false,
    );
  await eventually(mayWrite);

  const backend = () => createClusterBackend(api, new Anchor(api, namespace, 'kube-bench'), quiet);
  const pathOf = (node) => `${mapsIn(namespace)}/kube-bench-result-${recordKey(node)}`;
  return {
    namespace,
    backend,
    open: () => new Store(backend(), quiet),
    overwrite: (node, head) =>
      admin.patch(pathOf(node), { binaryData: { 'record.jsonl.gz': gzipSync(head).toString('base64') } }),
    head: async (node) =>
      gunzipSync(
        Buffer.from((await admin.get(pathOf(node))).binaryData['record.jsonl.gz'], 'base64'),
      ).toString(),
    holdsEvidence: true,
    async deleteAll() {
      for (const label of ['history', 'record'])
        await admin.delete(`${mapsIn(namespace)}?labelSelector=kube-bench-exporter/${label}`);
    },
    async breakWrites() {
      await admin.patch(`${rbac}/roles/writer`, { rules: rules(['get', 'list']) });
      await eventually(async () => !(await mayWrite()));
      return () => admin.patch(`${rbac}/roles/writer`, { rules: rules(['*']) });
    },
  };
}

storeContract(test, place);

test('a read that waits for its turn gets its own evidence, though another process scans first', async (t) => {
  const { open } = await place(t);
  const [follower, writer] = [open(), open()];
  const stop = new AbortController();
  t.teardown(() => stop.abort());
  await writer.update('a', applying(good(noon, {}, { results: results({ x: 'FAIL' }, 'first') })));
  await follower.load({ follow: true, signal: stop.signal });
  const read = follower.evidence({ name: 'a', scan: follower.records.get('a').scan }, new Promise(() => {}));
  await writer.update('a', applying(good(noon + 1, { x: 'FAIL' })));
  t.is((await read)(control('x')).actual, 'first x');
});

test('a result that outlives damage to its record keeps its evidence', async (t) => {
  const { open, overwrite } = await place(t);
  const [store, reader] = [open(), open()];
  await store.update('a', applying(good(noon, { x: 'FAIL' })));
  await overwrite('a', 'rubbish');
  // As the watch, and then the read before a scan, would.
  await store.refresh('a');
  await store.refresh('a');
  await store.update('a', applying(failed('later')));
  const { scan } = await reader.refresh('a');
  t.is((await reader.evidence({ name: 'a', scan }))(control('x')).actual, 'seen x');
});

test('a record too large for a ConfigMap sheds evidence, never statuses', async (t) => {
  const { open } = await place(t);
  const huge = Array.from({ length: 150 }, (_, index) =>
    results({ [`c${index}`]: 'FAIL' }, randomBytes(12_000).toString('base64')),
  ).flat();
  const writer = open();
  await writer.update('a', applying(good(noon, {}, { results: huge })));
  const reader = open();
  await reader.load({ follow: false, signal: new AbortController().signal });
  t.is(reader.records.get('a').scan.outcomes.filter(({ status }) => status === 'FAIL').length, 150);
  t.is(
    (await reader.evidence({ name: 'a', scan: reader.records.get('a').scan }))(control('c7')).actual,
    `${huge[7].evidence.actual.slice(0, 2047)}…`,
  );
});

test.serial('1,000 bad nodes that come and go leave the store as large as 200 did', async (t) => {
  const { namespace, backend } = await place(t);
  const f = fleet(backend());
  await f.arrive(['a-0'], { x: 'PASS' });
  await f.leave('a-0');
  const sizes = [];
  for (let batch = 0; batch < 10; batch++) {
    const names = Array.from({ length: 100 }, (_, index) => `a-${1000 + batch * 100 + index}`);
    // A deleted node's name stays for a week, so that an export can close its findings.
    f.wait(8 * day);
    await f.arrive(names, { x: 'FAIL' });
    await f.leave(...names);
    const maps = await sandbox.admin.list(
      `${mapsIn(namespace)}?fieldSelector=metadata.name!=kube-root-ca.crt`,
    );
    const unpacked = ({ binaryData = {} }) =>
      Object.values(binaryData).map((packed) => gunzipSync(Buffer.from(packed, 'base64')));
    sizes.push([maps.map(({ metadata }) => metadata.name), Buffer.concat(maps.flatMap(unpacked)).length]);
  }
  t.deepEqual(sizes[1][0], ['kube-bench-history', 'kube-bench-store']);
  t.deepEqual(sizes.slice(1), Array(9).fill(sizes[1]));
  t.deepEqual([(await f.changes()).length, f.store.records.size], [100, 0]);
});

const recordNames = async (namespace) =>
  (await sandbox.admin.list(`${mapsIn(namespace)}?labelSelector=kube-bench-exporter/record`)).map(
    ({ metadata }) => metadata.name,
  );
const fresh = (count) => (scrape) => scrape.value('kube_bench_nodes', { state: 'fresh' }) === count;

test.serial("a laptop with only --namespace uses the daemon's records, template and settings", async (t) => {
  await sandbox.createNamespace('laptop');
  const { spec } = await sandbox.admin.get('/apis/batch/v1/namespaces/laptop/cronjobs/kube-bench');
  await sandbox.admin.create('/apis/batch/v1/namespaces/laptop/cronjobs', {
    metadata: { name: 'audit' },
    spec,
  });
  await sandbox.nodes.add({ name: 'in', labels: { pool: 'a' } }, 'out');
  t.teardown(() => sandbox.nodes.delete('in', 'out'));
  const waivers = tempFile(
    'waivers.yaml',
    'waivers: [{id: w, controls: [4.1.1], benchmark: cis-1.12, reason: Known, owner: us, expires: 2099-01-01}]',
  );
  const laptop = ['--kubeconfig', sandbox.kubeconfig, '-n', 'laptop'];
  const settings = [
    '--cronjob',
    'audit',
    '--node-selector',
    'pool=a',
    '--waivers',
    waivers,
    '--enforce',
    '4.2.9',
  ];
  const daemon = await startDaemon([...laptop, '--store', 'cluster', ...settings]);
  t.teardown(daemon.stop);
  const first = (await daemon.until(fresh(1))).value('kube_bench_node_scan_timestamp_seconds');

  const status = await runCli(['status', ...laptop, '--json', '4.2.1', '4.1.1', '4.2.9']);
  t.deepEqual(
    status.stdout.split('\n').map((line) => JSON.parse(line).comment.split(' ', 2).join(' ')),
    ['in: PASS', 'in: WAIVED', 'in: FAIL'],
  );
  t.is(sandbox.kubelets.runs({ namespace: 'laptop' }).length, 1);

  sandbox.kubelets.behave('in', { sample: { statuses: { '4.2.1': 'FAIL' } } });
  t.like(await runCli(['scan', ...laptop]), { exitCode: 0, stderr: '' });
  const scrape = await daemon.until((next) =>
    next.value('kube_bench_control_status', { control: '4.2.1', status: 'FAIL' }),
  );
  t.true(scrape.value('kube_bench_node_scan_timestamp_seconds') >= first);
});

test.serial('records outlive their template, and go with their node or their anchor', async (t) => {
  await sandbox.createNamespace('life');
  await sandbox.nodes.add('stays', 'goes');
  t.teardown(() => sandbox.nodes.delete('stays'));
  const args = ['--kubeconfig', sandbox.kubeconfig, '-n', 'life', '--store', 'cluster'];
  const first = await startDaemon(args);
  await first.until(fresh(2));
  await first.kill('SIGTERM');

  const templates = '/apis/batch/v1/namespaces/life/cronjobs';
  const { spec } = await sandbox.admin.get(`${templates}/kube-bench`);
  await sandbox.nodes.delete('goes');
  await sandbox.admin.delete(`${templates}/kube-bench`);
  const second = await startDaemon(args);
  t.teardown(second.stop);
  await sandbox.admin.create(templates, { metadata: { name: 'kube-bench' }, spec });
  await eventually(async () => (await recordNames('life')).length === 1);
  t.deepEqual(await recordNames('life'), [`kube-bench-result-${recordKey('stays')}`]);
  t.is(sandbox.kubelets.runs({ namespace: 'life' }).length, 2);

  await sandbox.admin.delete(`${mapsIn('life')}/kube-bench-store`);
  await eventually(() => second.logs().includes('which owns the stored results, is gone'));
  // That line may come before the garbage collector has acted, and before the daemon tries to write back.
  await eventually(async () => (await recordNames('life')).length === 0);
  await second.until((scrape) => scrape.value('kube_bench_exporter_store_up') === 0);
  t.deepEqual(await recordNames('life'), []);
  await second.until(fresh(1));
});

test.serial('a new node that fails what its group passes is a regression, with an Event', async (t) => {
  await sandbox.createNamespace('arrival');
  await sandbox.nodes.add('old-1', 'old-2');
  t.teardown(() => sandbox.nodes.delete('old-1', 'old-2', 'bad-image'));
  const args = ['--kubeconfig', sandbox.kubeconfig, '-n', 'arrival'];
  const daemon = await startDaemon([...args, '--store', 'cluster']);
  t.teardown(daemon.stop);
  t.deepEqual((await daemon.until(fresh(2))).all('kube_bench_control_changed_timestamp_seconds'), []);

  sandbox.kubelets.behave('bad-image', { sample: { statuses: { '4.2.1': 'FAIL' } } });
  await sandbox.nodes.add('bad-image');
  const changed = (await daemon.until(fresh(3))).one('kube_bench_control_changed_timestamp_seconds');
  t.like(changed.labels, { node: 'bad-image', control: '4.2.1', from: 'PASS', to: 'FAIL' });
  const [event] = await eventually(async () => {
    const events = await sandbox.admin.list(
      '/api/v1/namespaces/default/events?fieldSelector=involvedObject.name=bad-image',
    );
    return events.length > 0 && events;
  });
  t.regex(event.message, /4\.2\.1/);
});
