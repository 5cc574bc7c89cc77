import { readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { sampleOutput } from '../../../tools/samples/output.js';
import { runCli } from '../../support/cli.js';
import { startDaemon } from '../../support/daemon.js';
import { eventually } from '../../support/eventually.js';
import { readShared, withShared } from '../../support/shared.js';
import { tempFile, tempFolder } from '../../support/temp.js';

const everySecond = ['--schedule', '* * * * * *'];
const longAgo = new Date('2020-01-01T00:00:00Z');
const status = async (input, ...args) => {
  const result = await runCli(['status', '--input', input, '--json', ...args]);
  return { ...result, lines: result.stdout.split('\n').map((line) => JSON.parse(line)) };
};
function replace(path, content) {
  writeFileSync(`${path}.tmp`, content);
  renameSync(`${path}.tmp`, path);
}

test('status gives the worst verdict, with a line for each node', async (t) => {
  const fields = (actual_value, expected_result, reason) => ({
    '4.2.1': { actual_value, expected_result, reason },
  });
  const folder = tempFolder({
    'node.a.json': sampleOutput({ statuses: { '4.2.1': 'FAIL' }, fields: fields('3\r\n\u001b]0;x', 'eq 2') }),
    'sub/b.log': sampleOutput({
      statuses: { '4.2.2': 'INFO' },
      fields: fields('y'.repeat(400), 'x'.repeat(400)),
    }),
    'c.json': sampleOutput({ fields: fields('', '', 'why') }),
    'd.json': sampleOutput({ fields: fields('', '') }),
    '.DS_Store': 'clutter',
  });
  const { lines, exitCode } = await status(folder, '4.2.1', '4.2.2', '4.2.3', '9.9.9');
  t.is(exitCode, 0);
  t.deepEqual(
    lines.map((line) => line.status),
    ['FAIL', 'WARN', 'PASS', 'ERROR'],
  );
  t.like(lines[0], { control: '4.2.1', benchmark: 'cis-1.12', target: 'node' });
  const [b, c, d, a] = lines[0].comment.split('\n');
  t.is(b, `b: PASS expected=${'x'.repeat(199)}… actual=${'y'.repeat(299)}…`);
  t.deepEqual([c, d], ['c: PASS actual=why', 'd: PASS actual=n/a']);
  t.regex(a, /^node\.a: FAIL expected=eq 2 actual=3 /);
  t.false(a.includes('\u001b'));
  t.is(lines[3].comment, `control 9.9.9 not found in ${folder}`);
});

test('an id that means different controls gets a line for each', async (t) => {
  const folder = tempFolder({
    'a.json': sampleOutput(),
    'b.json': sampleOutput({ benchmark: 'eks-1', statuses: { '4.1.1': 'PASS' } }),
  });
  t.like((await status(folder, '4.1.1')).lines, [
    { benchmark: 'cis-1.12', status: 'FAIL' },
    { benchmark: 'eks-1', status: 'PASS' },
  ]);
});

test('--fail-on exits 3 for its level, and for an ERROR', async (t) => {
  const file = tempFile('a.json', sampleOutput({ statuses: { '4.2.2': 'WARN' } }));
  const cases = [
    ['FAIL', '4.2.1'],
    ['FAIL', '4.2.2'],
    ['warn', '4.2.2'],
    ['FAIL', '4.1.1'],
    ['FAIL', '9.9.9'],
  ];
  t.deepEqual(
    await Promise.all(cases.map(async (args) => (await status(file, '--fail-on', ...args)).exitCode)),
    [0, 0, 3, 3, 3],
  );
});

test('a cut file leaves no PASS, and is named', async (t) => {
  const folder = tempFolder({ 'a.json': sampleOutput(), 'b.json': sampleOutput().slice(0, 9000) });
  const { lines, exitCode, stderr } = await status(folder, '4.2.1');
  t.deepEqual([lines[0].status, exitCode], ['ERROR', 1]);
  t.regex(lines[0].comment, /^b: ERROR never scanned \(truncated\)$/m);
  t.regex(stderr, /^error: .*b\.json: /);
});

test('an old file is answered for as given, from itself alone, leaving nothing on disk', async (t) => {
  const file = tempFile('a.json', sampleOutput());
  utimesSync(file, longAgo, longAgo);
  const home = tempFolder();
  const { stdout } = await runCli(['status', '--input', file, '--json', '4.2.1'], { home });
  t.like(JSON.parse(stdout), { status: 'PASS', scannedAt: longAgo.toISOString() });
  t.deepEqual(readdirSync(home), []);
});

test('scan reads standard input, and prints a summary', async (t) => {
  const { stdout, exitCode } = await runCli(['scan', '--input', '-', '--fail-on', 'FAIL'], {
    input: sampleOutput(),
  });
  t.is(exitCode, 3);
  t.regex(stdout, /^stdin +fresh +\d+s +17 +2 +6 /m);
  t.regex(
    stdout,
    /1 node: 1 scanned\.\nFAIL on 2 controls: 4\.1\.1, 4\.1\.9\nKubelet settings are unconfirmed on 1 of 1/,
  );
});

test("a broken file neither hides its node's good one nor is hidden by it", async (t) => {
  const { stdout, exitCode } = await runCli([
    'scan',
    '--json',
    '--input',
    tempFolder({ 'a.json': sampleOutput(), 'a.log': 'oops' }),
  ]);
  t.like(JSON.parse(stdout).nodes, [
    { node: 'a', outcome: 'failed', reason: 'no_results', counts: { FAIL: 2 } },
  ]);
  t.is(exitCode, 1);
});

test('a missing input, an empty folder and an unknown node are named', async (t) => {
  t.regex((await runCli(['scan', '--input', 'nope.json'])).stderr, /nope\.json: There is no such file/);
  t.regex((await runCli(['scan', '--input', tempFolder()])).stderr, /There are no files in /);
  t.regex(
    (await runCli(['scan', '--input', tempFile('worker.json', sampleOutput()), '--node', 'wroker'])).stderr,
    /Did you mean worker\?/,
  );
});

test('serve follows its files: they change, break, age and go', async (t) => {
  const folder = tempFolder({ 'a.json': sampleOutput(), 'b.json': sampleOutput() });
  const merged = join(folder, 'merged.json');
  const daemon = await startDaemon(['--input', folder, '--merged-file', merged, ...everySecond]);
  t.teardown(daemon.stop);
  const fails = (scrape) => scrape.all('kube_bench_control_status', { node: 'a', status: 'FAIL' }).length;
  const mergedNodes = () =>
    JSON.parse(readFileSync(merged, 'utf8'))
      .map((section) => section.node_name)
      .join();
  t.is(fails(await daemon.scrape()), 2);
  await eventually(() => mergedNodes() === 'a,b');
  t.is(statSync(merged).mode & 0o777, 0o600);

  replace(join(folder, 'a.json'), sampleOutput({ statuses: { '4.2.1': 'FAIL' } }));
  await daemon.until((scrape) => fails(scrape) === 3);
  replace(join(folder, 'a.json'), '{"Controls":[{"id":"4","tests":[');
  t.is(fails(await daemon.until((scrape) => scrape.value('kube_bench_node_scan_error', { node: 'a' }))), 3);

  utimesSync(join(folder, 'b.json'), longAgo, longAgo);
  await daemon.until((scrape) => scrape.value('kube_bench_node_state', { node: 'b', state: 'stale' }));
  rmSync(join(folder, 'b.json'));
  await daemon.until((scrape) => !scrape.text.includes('node="b"'));
  await eventually(() => mergedNodes() === 'a');
  t.like(await daemon.kill('SIGTERM'), { code: 0 });
});

test('a result goes stale by the clock alone', async (t) => {
  const daemon = await startDaemon([
    '--input',
    tempFile('a.json', sampleOutput()),
    '--stale-after',
    '3s',
    '--schedule',
    '0 0 1 1 *',
  ]);
  t.teardown(daemon.stop);
  const scrape = await daemon.until((next) => next.value('kube_bench_nodes', { state: 'stale' }) === 1);
  t.is(scrape.value('kube_bench_control_nodes', { control: '4.2.1', status: 'PASS' }), 0);
});

withShared()('three recordings on one node give three changes, which outlive a restart', async (t) => {
  const file = tempFile('a.json', readShared('recordings/worker.json'));
  const home = tempFolder();
  const changed = (scrape) =>
    scrape
      .all('kube_bench_control_changed_timestamp_seconds')
      .map(({ labels }) => `${labels.control} ${labels.to}`)
      .sort();
  const first = await startDaemon(['--input', file, ...everySecond], { home });
  t.teardown(first.stop);
  replace(file, readShared('recordings/worker-fixed.json'));
  await first.until((scrape) => changed(scrape).length === 1);
  replace(file, readShared('recordings/worker-regressed.json'));
  await first.until((scrape) => changed(scrape).length > 1);
  await first.kill();

  const second = await startDaemon(['--input', file], { home });
  t.teardown(second.stop);
  t.deepEqual(changed(await second.scrape()), ['4.1.9 PASS', '4.2.1 FAIL', '4.2.2 FAIL']);
});

withShared()(
  'a new node that prints the regressed recording among stock peers is a regression',
  async (t) => {
    const folder = tempFolder({
      'a.json': readShared('recordings/worker.json'),
      'b.json': readShared('recordings/worker.json'),
    });
    const daemon = await startDaemon(['--input', folder, ...everySecond]);
    t.teardown(daemon.stop);
    replace(join(folder, 'c.json'), readShared('recordings/worker-regressed.json'));
    const scrape = await daemon.until((next) => next.value('kube_bench_nodes', { state: 'fresh' }) === 3);
    t.deepEqual(
      scrape
        .all('kube_bench_control_changed_timestamp_seconds')
        .map(({ labels }) => `${labels.node} ${labels.control}`)
        .sort(),
      ['c 4.2.1', 'c 4.2.2'],
    );
  },
);

test('a waiver trips no level, and hides no gap in coverage', async (t) => {
  const waivers = tempFile(
    'w.yaml',
    'waivers: [{id: w, controls: [4.1.1], benchmark: cis-1.12, reason: Known, owner: us, expires: 2099-01-01}]',
  );
  const ask = (files) => status(tempFolder(files), '--waivers', waivers, '--fail-on', 'WARN', '4.1.1');
  t.like(await ask({ 'a.json': sampleOutput() }), { exitCode: 0, lines: [{ status: 'WARN' }] });
  t.like(await ask({ 'a.json': sampleOutput(), 'b.json': '' }), {
    exitCode: 3,
    lines: [{ status: 'ERROR' }],
  });
});

test('files of one name in different folders are not quietly taken for one node', async (t) => {
  const { exitCode, stderr } = await status(
    tempFolder({ 'a/out.json': sampleOutput(), 'b/out.json': sampleOutput() }),
    '4.2.1',
  );
  t.is(exitCode, 1);
  t.regex(stderr, /^error: .* name each file after its node\.$/m);
});

test('under serve, the nodes of a folder that goes missing keep their results', async (t) => {
  const folder = join(tempFolder({ 'results/a.json': sampleOutput() }), 'results');
  const daemon = await startDaemon(['--input', folder, ...everySecond]);
  t.teardown(daemon.stop);
  renameSync(folder, `${folder}.away`);
  const scrape = await daemon.until((next) => next.value('kube_bench_node_scan_error', { node: 'a' }));
  t.is(scrape.all('kube_bench_control_status', { node: 'a', status: 'FAIL' }).length, 2);
  renameSync(`${folder}.away`, folder);
  await daemon.until((next) => next.all('kube_bench_node_scan_error').length === 0);
});
