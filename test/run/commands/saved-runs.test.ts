import test from 'ava';
import { sampleOutput } from '../../../tools/samples/output.js';
import { runCli } from '../../support/cli.js';
import { sharedPath, withShared } from '../../support/shared.js';
import { tempFile, tempFolder } from '../../support/temp.js';
import { formats } from '../../../src/show/report/formats.js';

const report = (input, ...args) => runCli(['report', '--input', input, ...args]);
const exported = async (input, ...args) => (await report(input, '--format', 'kube-bench', ...args)).stdout;

test('an export reads back unchanged, with who decided and whether the kubelet replied', async (t) => {
  const decided = {
    status: 'FAIL',
    decided_by: 'objects',
    scanner_status: 'INFO',
    rule: 'secrets',
    audit_error: false,
    actual_value: 'Role/read-secrets: everyone',
  };
  const folder = tempFolder({
    'open.json': sampleOutput({ kubelet: 'open' }),
    'refused.json': sampleOutput({
      kubelet: 'refused',
      fields: { '4.1.2': { audit: 'journalctl', actual_value: '' } },
    }),
    '_cluster.json': sampleOutput({ role: 'policies', fields: { '5.1.2': decided } }),
  });
  const first = await exported(folder, '--cluster-name', 'prod');
  t.is(await exported(tempFile('all.json', first)), first);

  const sections = JSON.parse(first);
  const entryOf = (node, id) =>
    sections
      .filter(({ node_name }) => node_name === node)
      .flatMap(({ tests }) => tests.flatMap(({ results }) => results))
      .find(({ test_number }) => test_number === id);
  t.deepEqual(Object.fromEntries(sections.map((section) => [section.node_name, section.kubelet_config])), {
    _cluster: undefined,
    open: 'confirmed',
    refused: 'refused',
  });
  t.like(entryOf('open', '4.2.1'), {
    status: 'FAIL',
    decided_by: 'kubelet',
    scanner_status: 'PASS',
    rule: 'kubelet-anonymous',
  });
  t.like(entryOf('_cluster', '5.1.2'), decided);
  t.like(entryOf('refused', '4.1.2'), { status: 'ERROR', audit_error: true });
});

test("two clusters' exports are refused, by name", async (t) => {
  const of = (cluster_name) =>
    JSON.stringify(
      JSON.parse(sampleOutput()).Controls.map((section) => ({
        ...section,
        node_name: 'worker-1',
        cluster_name,
      })),
    );
  const { exitCode, stderr } = await report(tempFolder({ 'a.json': of('prod'), 'b.json': of('test') }));
  t.is(exitCode, 1);
  t.regex(stderr, /a\.json is of cluster "prod", and .*b\.json of cluster "test"/);
});

test("a later file of other targets does not drop a node's FAIL unnoticed", async (t) => {
  const run = (day, sample) =>
    JSON.stringify(
      JSON.parse(sampleOutput(sample)).Controls.map((section) => ({
        ...section,
        node_name: 'worker-1',
        scanned_at: `2026-01-0${day}`,
      })),
    );
  const folder = tempFolder({ 'a.json': run(2, { role: 'policies' }), 'b.json': run(1) });
  const { exitCode, stderr } = await report(folder, '--fail-on', 'FAIL');
  t.is(exitCode, 1);
  t.regex(stderr, /b\.json and .*a\.json both hold node worker-1.* lacks the target node, which fails/);
});

test('a file whose version kube-bench may have guessed is read, with a warning', async (t) => {
  const { exitCode, stderr } = await report(tempFile('a.json', sampleOutput({ detectedVersion: '1.18' })));
  t.is(exitCode, 0);
  t.regex(stderr, /a\.json: kube-bench says that the cluster is version 1\.18/);
});

test('our own reports are named for what they are', async (t) => {
  const file = tempFile('a.json', sampleOutput());
  const written = ['json', 'csv', 'markdown'].map(async (format) => [
    format,
    (await report(file, '--format', format)).stdout,
  ]);
  const { exitCode, stderr } = await report(tempFolder(Object.fromEntries(await Promise.all(written))));
  t.is(exitCode, 1);
  for (const name of ['JSON', 'CSV', 'text'])
    t.regex(stderr, new RegExp(`${name} report of kube-bench-exporter.*--format kube-bench`));
  t.notRegex(stderr, /--input/);
});

test('every format, and status, names the one pod of 200 that offends', async (t) => {
  const actual_value = Array.from(
    { length: 200 },
    (_, index) =>
      `pod_name: ${index === 190 ? 'rogue-agent' : `shop-${index}`} ${'detail: x '.repeat(6)}is_compliant: ${index !== 190}`,
  ).join('\n');
  const file = tempFile('a.json', sampleOutput({ role: 'policies', fields: { '5.2.3': { actual_value } } }));
  for (const format of Object.keys(formats))
    t.regex((await report(file, '--format', format)).stdout, /rogue-agent/, format);
  t.regex((await runCli(['status', '--input', file, '5.2.3'])).stdout, /rogue-agent/);
});

withShared()('a recorded EKS node that kube-bench passes is reported as unconfirmed', async (t) => {
  const { stdout } = await report(sharedPath('ground-truth/node-eks-al2023-drop-in.log'), '--format', 'json');
  t.like(JSON.parse(stdout).kubelets, { confirmed: 0, unconfirmed: 1 });
});
