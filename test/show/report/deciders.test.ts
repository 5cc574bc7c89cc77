import test from 'ava';
import { parse } from 'csv-parse/sync';
import { formatNames } from '../../../src/show/report/formats.js';
import { offender } from '../../decide/view/decided.js';
import { markup } from './cluster.js';
import { anonymous, decidedView, offenders, rendered, viewOf } from './decided.js';
import { nodeView } from '../metrics/views.js';

const forPeople = ['table', 'markdown', 'html', 'junit'];
const plain = async (...args) => (await rendered(...args)).replace(/&quot;|\\"|""/g, '"');

for (const format of forPeople) {
  test(`${format} shows both verdicts where kube-bench was overturned, either way`, async (t) => {
    const text = await rendered(decidedView(), format);
    t.regex(text, /Decided by the running kubelet; kube-bench said PASS/);
    t.regex(text, /Decided by the running kubelet; kube-bench said FAIL/);
  });

  test(`${format} speaks of pools before it lists their nodes`, async (t) => {
    t.regex(
      await rendered(decidedView(), format),
      /FAIL on all 3 of pci, none of general[^]*pci-1, pci-2, pci-3/,
    );
  });

  test(`${format} says who reviewed what and when, and how much is left`, async (t) => {
    const text = await rendered(decidedView(), format);
    for (const part of ['1 of 2 manual controls reviewed', 'by security on 2027-01-01', 'SEC-201'])
      t.true(text.includes(part), part);
  });

  test(`${format} names open offenders before waived ones, and only counts the expected`, async (t) => {
    const text = await rendered(decidedView(), format);
    t.regex(
      text,
      /1 open offender, 1 waived, 1 expected[^]*Deployment\/debug in shop[^]*calico-node[^]*waived by cni/,
    );
    t.false(text.includes('own-scan'));
  });

  test(`${format} owns up to offenders that it does not name`, async (t) => {
    const many = Array.from({ length: 1003 }, (_, index) => offender('shop', `Pod/p${index}`));
    const omitted = [{ rule: 'privileged', severity: 'high', namespace: 'shop', count: 7 }];
    const text = await rendered(decidedView({ offenders: many, omitted }), format);
    t.regex(
      text,
      /1,010 offenders[^]*And \d+ more, which kube-bench-exporter offenders lists\. 7 more were counted/,
    );
  });
}

test('every format that has room for offenders says what to change', async (t) => {
  for (const format of formatNames.filter((name) => name !== 'kube-bench')) {
    const text = await plain(decidedView(), format);
    for (const part of ['debug', 'init container "setup": privileged: true', 'Group:devs'])
      t.true(text.includes(part), `${format}: ${part}`);
  }
});

test("an offender's text stays text", async (t) => {
  const view = decidedView({
    offenders: [offender('shop', 'Role/a', { name: markup, subject: markup, detail: markup })],
  });
  for (const format of formatNames) t.false((await rendered(view, format)).includes('\u001b'), format);
  for (const format of ['html', 'markdown', 'junit'])
    t.false((await rendered(view, format)).includes('<img'), format);
});

test('reports say how many kubelets are unconfirmed, why, and the cure', async (t) => {
  for (const format of [...forPeople, 'json', 'sarif']) {
    const text = await rendered(decidedView(), format);
    for (const part of ['unconfirmed on 1 of 5 nodes', 'the kubelet did not answer', 'port 10250'])
      t.true(text.includes(part), `${format}: ${part}`);
  }
});

test('a report says what each waiver covers', async (t) => {
  for (const format of ['table', 'html', 'json'])
    t.regex(
      await rendered(decidedView(), format),
      /5\.2\.2 of cis-1\.12, for DaemonSet\/calico-\* in namespace kube-system/,
    );
});

test('a narrowed report lists only the waivers and reviews of its controls', async (t) => {
  const named = async (filter) =>
    (await rendered(decidedView(), 'table', filter)).match(/(?<=^ {2})(?:cni|oidc-only)(?= \()/gm);
  t.is(await named({ control: ['4.2.1'] }), null);
  t.deepEqual(await named({ control: ['5.2.*'] }), ['cni']);
  t.deepEqual(await named({ status: ['FAIL'] }), ['cni', 'oidc-only']);
});

test('CSV keeps its released columns in place, and adds who decided', async (t) => {
  const csv = await rendered(decidedView(), 'csv');
  t.is(csv.split(',').indexOf('generated_at'), 28);
  const rows = parse(csv, { bom: true, columns: true });
  const row = (node, id) => rows.find((one) => one.node === node && one.control === id);
  t.like(row('pci-1', '4.2.1'), { status: 'FAIL', decided_by: 'kubelet', scanner_status: 'PASS' });
  t.like(row('general-2', '4.2.1'), { decided_by: 'kube-bench', kubelet_config: 'unreachable' });
  t.like(row('general-1', '3.1.1'), { status: 'PASS', decided_by: 'review', reviewer: 'security' });
});

test('JSON keeps apart the nodes that passed for different reasons, and lists every offender', async (t) => {
  const { controls } = JSON.parse(await rendered(decidedView(), 'json'));
  const findings = (id) => controls.find(({ control }) => control === id).findings;
  t.deepEqual(
    findings('4.2.1').map(({ status, decidedBy, scannerStatus, nodes }) => [
      status,
      decidedBy,
      scannerStatus,
      nodes.length,
    ]),
    [
      ['FAIL', 'kubelet', 'PASS', 3],
      ['PASS', 'kubelet', undefined, 1],
      ['PASS', 'kube-bench', undefined, 1],
    ],
  );
  t.is(findings('5.2.2')[0].offenders.length + findings('5.1.1')[0].offenders.length, offenders.length);
});

test("the kube-bench format holds what is stored, and never a review's word", async (t) => {
  const sections = JSON.parse(await rendered(decidedView(), 'kube-bench'));
  const of = (node) => sections.filter(({ node_name }) => node_name === node);
  const entries = (node) => of(node).flatMap(({ tests }) => tests.flatMap(({ results }) => results));
  t.like(entries('pci-1'), [
    { status: 'FAIL', decided_by: 'kubelet', scanner_status: 'PASS', rule: 'anonymous' },
  ]);
  t.like(entries('general-1')[0], {
    test_number: '3.1.1',
    status: 'WARN',
    decided_by: undefined,
    scanner_status: undefined,
  });
  t.deepEqual(
    ['general-2', '_cluster'].map((node) => of(node)[0].kubelet_config),
    ['unreachable', undefined],
  );
});

test('a filter on groups leaves out other pools and the cluster, and refuses an unknown one', async (t) => {
  const { nodes, filter, kubelets } = JSON.parse(await rendered(decidedView(), 'json', { group: ['P*'] }));
  t.deepEqual(
    [nodes.map(({ name }) => name), filter, kubelets.unconfirmed],
    [['pci-1', 'pci-2', 'pci-3'], 'group P*', 0],
  );
  t.is(JSON.parse(await rendered(decidedView(), 'json', { group: ['*'] })).nodes.length, 5);
  await t.throwsAsync(rendered(decidedView(), 'json', { group: ['pcj'] }), {
    message: 'No group matches "pcj". There are: general, pci.',
  });
});

test('a report with nothing failing is green only once every kubelet is confirmed', async (t) => {
  const banner = (kubelet) =>
    rendered(
      viewOf([
        nodeView('a', { outcomes: [[anonymous, 'PASS', false, { rule: 'kubelet-anonymous' }]], kubelet }),
      ]),
      'html',
    );
  t.regex(await banner('confirmed'), /class="verdict passing"/);
  t.regex(await banner('refused'), /class="verdict warning"/);
});
