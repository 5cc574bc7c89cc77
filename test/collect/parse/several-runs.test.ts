import test from 'ava';
import { array, entry, envelope, parse, perLine, section, verdict, worker } from './outputs.js';

const master = (status = 'FAIL') => [section('1', 'master', [entry('1.1', status)])];
const node = (status = 'PASS', more = {}) => [section('4', 'node', [entry('4.1', status)], more)];
const lines = (...runs) => runs.map((run) => envelope(run)).join('\n');
const report = (name, sections) => ({
  report: { sections, updateTimestamp: '2027-01-31T08:00:00Z' },
  kind: 'CISKubeBenchReport',
  metadata: { name, ownerReferences: [{ kind: 'Node', name: 'owner' }] },
});
const list = JSON.stringify({ items: [report('a', node('FAIL')), report('b', node())], kind: 'List' });

test('runs of different targets add up, and a rerun replaces only its own', async (t) => {
  t.is(await verdict(lines(master(), node())), 'FAIL PASS');
  t.is(await verdict(lines(master(), node('FAIL'), node())), 'FAIL PASS');
  t.is(await verdict(lines(master(), node(), master('PASS'))), 'PASS PASS');
});

test('a rerun of one check leaves the FAILs of the others', async (t) => {
  t.is(await verdict(lines(worker(), [section('4', 'node', [entry('4.1.2', 'PASS')])])), 'FAIL WARN PASS');
});

test('a run of another benchmark adds up, unless the cluster was upgraded between them', async (t) => {
  const detected = (version, detected_version) => ({ version, detected_version });
  t.is(
    await verdict(lines(node('FAIL', detected('stig', 'none')), node('PASS', detected('cis-1.12', '1.34')))),
    'FAIL PASS',
  );
  t.is(
    await verdict(
      lines(node('FAIL', detected('cis-1.11', '1.31')), node('PASS', detected('cis-1.12', '1.32'))),
    ),
    'PASS',
  );
});

test('a result joined from two runs has the times of both', async (t) => {
  const { runs } = await parse(
    `2027-01-31T08:00:00Z ${envelope(master())}\n2027-01-31T09:00:00Z ${envelope(node())}`,
  );
  t.like(runs, [
    { firstLoggedAt: Date.parse('2027-01-31T08:00:00Z'), loggedAt: Date.parse('2027-01-31T09:00:00Z') },
  ]);
});

test('a damaged run is not hidden by a later one of another target', async (t) => {
  t.is(await verdict(lines([section('1', 'master', ['@{status=FAIL}'])], node())), 'no_results');
});

test('a FAIL outlives thousands of reruns of another target', async (t) => {
  t.is(await verdict(`${envelope(master())}\n${`${envelope(node())}\n`.repeat(3000)}`), 'FAIL PASS');
});

for (const [shape, write] of Object.entries({
  'a list of envelopes': (a, b) => `[${envelope(a)},${envelope(b)}]`,
  'a list of arrays': (a, b) => `[\n${array(a, 2)},\n${array(b, 2)}\n]`,
  'an object of envelopes': (a, b) => `{"a":${envelope(a)},"b":${envelope(b)}}`,
  'an object of sections': (a, b) => `{"a":${perLine(a)},"b":${perLine(b)}}`,
})) {
  test(`${shape} is read where names or targets tell its runs apart, and else refused`, async (t) => {
    t.is(await verdict(write(master(), node())), 'FAIL PASS');
    const named = await parse(write(node('FAIL', { node_name: 'a' }), node('PASS', { node_name: 'b' })));
    t.like(named.runs, [{ node: 'a', results: [{ status: 'FAIL' }] }, { node: 'b' }]);
    t.regex(
      (await parse(write(node('FAIL'), node()))).failure.message,
      /does not say which node each is about/,
    );
  });
}

test("a list of Starboard's reports gives each node its name and time", async (t) => {
  const scannedAt = Date.parse('2027-01-31T08:00:00Z');
  t.like((await parse(list)).runs, [
    { node: 'a', scannedAt, results: [{ status: 'FAIL' }] },
    { node: 'b', scannedAt, results: [{ status: 'PASS' }] },
  ]);
});

test('a list of runs that was cut gives none', async (t) => {
  for (let at = list.indexOf('"owner"}]}}') + 11; at < list.length; at += 5)
    t.is(await verdict(list.slice(0, at)), 'truncated', `cut at ${at}`);
  t.is(await verdict(`[${envelope(node())},${envelope(master()).slice(0, 200)}`), 'truncated');
});

test('one output holds one cluster', async (t) => {
  const of = (cluster_name, status) => node(status, { node_name: 'a', cluster_name });
  t.is((await parse(array(of('prod', 'FAIL')))).cluster, 'prod');
  t.regex(
    (await parse(lines(of('prod', 'FAIL'), of('test', 'PASS')))).failure.message,
    /mixes the clusters "prod" and "test"/,
  );
});

test('a pod speaks for its own node only', async (t) => {
  const ownNode = 'mine';
  const other = node('PASS', { node_name: 'other' });
  for (const log of [
    lines(node('FAIL'), other),
    array([...node('FAIL'), ...other]),
    perLine([...node('FAIL', { node_name: ownNode }), ...other]),
  ]) {
    const { runs } = await parse(log, { ownNode });
    t.deepEqual(
      runs.map(({ results }) => results.map(({ status }) => status)),
      [['FAIL']],
    );
  }
  t.regex((await parse(array(other), { ownNode })).failure.message, /about node "other"/);
});

test("sections that name nodes count towards the size of a pod's log", async (t) => {
  const log = array(
    Array.from({ length: 50 }, (_, index) => node('PASS', { node_name: `n${index}` })).flat(),
  );
  t.is(await verdict(log, { ownNode: 'n0', maxBytes: 2000 }), 'too_large');
});

for (const [text, message] of [
  ['{"version":"1","notApplicable":0,"results":[]}', /a Rancher report/],
  ['kind: CISKubeBenchReport\nreport: {}', /Starboard report in YAML. Save it with -o json/],
  ['{\n "SchemaVersion": 2\n}', /a Trivy report/],
  ['{"summaryDetails":{"controls":{}}}', /a Kubescape report/],
  ['{"$schema":"https://example.com/sarif-2.1.0.json","runs":[]}', /a SARIF report/],
]) {
  test(`${JSON.stringify(text)} is named for what it is`, async (t) =>
    t.regex((await parse(text)).failure.message, message));
}
