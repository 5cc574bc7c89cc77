import test from 'ava';
import { createBareNode } from '../../../src/core/model/node.js';
import { viewNode } from '../../../src/decide/view/node-view.js';
import { viewResults } from '../../../src/decide/view/results.js';
import { parseWaivers } from '../../../src/decide/waivers/parse-waivers.js';
import { applyVerdicts } from '../../../src/keep/history/objects.js';
import { listEpisodes } from '../../../src/show/analysis/episodes.js';
import { control, good, noon, recordAfter } from '../store/runs.js';

const cluster = createBareNode('_cluster');
const policy = {
  cluster: '',
  staleAfter: 1e9,
  clusterStaleAfter: 1e9,
  enforce: [],
  waivers: [],
  reviews: [],
};
const pod = (name, second, more = {}) => ({
  ...{ namespace: 'n', kind: 'Pod', name, subject: '', rule: 'privileged', severity: 'high' },
  ...{ detail: 'privileged: true', pods: 1, firstSeen: noon + second * 1000, ...more },
});

/** A look each second, from second 1 on. */
function looking(looks, waivers = []) {
  return looks.reduce(
    (record, { offenders = [], gone = [], omitted = [] }, index) => {
      const at = noon + (index + 1) * 1000;
      const status = offenders.some(({ expected }) => !expected) || omitted.length > 0 ? 'FAIL' : 'PASS';
      const outcomes = [
        { control: control('x'), status, auditError: false, decidedBy: 'objects', rule: 'privileged' },
      ];
      const objects = { at, firstAt: noon + 1000, offenders, gone, omitted };
      return applyVerdicts(record, outcomes, objects, () => waivers);
    },
    recordAfter([good(noon, { x: 'PASS' })], { node: cluster }),
  );
}
const viewOf = (record) => viewNode(cluster, record, policy, noon + 60_000);
const changesOf = (record) =>
  viewOf(record).changes.map(({ kind, offender, from, to }) => `${offender?.name ?? kind} ${from}>${to}`);

test('what a first look finds is no regression, and no new offender', (t) => {
  const record = looking([{ offenders: [pod('a', 1)] }]);
  t.deepEqual(changesOf(record), ['changed PASS>FAIL']);
  t.deepEqual(viewOf(record).recentChanges, []);
});

test('an offender that comes and goes is two changes and one episode', (t) => {
  const stays = pod('b', 3);
  const record = looking([{}, { offenders: [pod('a', 2)] }, { offenders: [stays], gone: [pod('a', 2)] }]);
  t.deepEqual(changesOf(record), ['regressed PASS>FAIL', 'a ABSENT>FAIL', 'b ABSENT>FAIL', 'a FAIL>ABSENT']);
  const inventory = { known: true, nodes: new Map([['_cluster', cluster]]) };
  const records = new Map([['_cluster', record]]);
  const view = viewResults({ cluster: '', inventory, records, policy: () => policy }, noon + 60_000);
  t.like(listEpisodes(view, { since: 0 }), [
    { state: 'open', offender: { name: 'b' } },
    {
      state: 'mended',
      offender: { name: 'a' },
      openedAt: '2026-06-01T12:00:02.000Z',
      closedAt: '2026-06-01T12:00:03.000Z',
    },
    undefined,
  ]);
});

test('one that lived between two looks is seen once', (t) => {
  const gone = [pod('a', 1.5)];
  t.deepEqual(changesOf(looking([{}, { gone }, { gone }])), ['a ABSENT>FAIL', 'a FAIL>ABSENT']);
});

test("a CronJob's rests, an expected offender and one past the limit change nothing", (t) => {
  const job = pod('job', 1);
  const resting = { gone: [{ ...job, idleSince: noon }] };
  const omitted = [{ rule: 'privileged', severity: 'high', namespace: '', count: 1 }];
  const looks = [
    { offenders: [job] },
    resting,
    { offenders: [job, pod('ours', 3, { expected: true })] },
    { omitted },
  ];
  t.deepEqual(changesOf(looking([...looks, { offenders: [job] }])), ['changed PASS>FAIL']);
});

for (const scope of ['controls: [x], benchmark: cis-1.12', 'rules: [privileged]'])
  test(`a waiver of the offender by ${scope} is noted on it, and on its control while it covers them all`, (t) => {
    const entry = `{id: w, ${scope}, objects: [Pod/a], reason: Known, owner: us, expires: 2099-01-01}`;
    const { waivers } = parseWaivers(`waivers: [${entry}]`, 'waivers');
    const [a, b] = [pod('a', 2), pod('b', 2)];
    t.deepEqual(changesOf(looking([{}, { offenders: [a] }], waivers)), [
      'regressed PASS>WAIVED',
      'a ABSENT>WAIVED',
    ]);
    t.deepEqual(changesOf(looking([{}, { offenders: [a, b] }], waivers)), [
      'regressed PASS>FAIL',
      'a ABSENT>WAIVED',
      'b ABSENT>FAIL',
    ]);
  });

test('a flood of offenders pushes out no change of a control', (t) => {
  const offenders = Array.from({ length: 1200 }, (_, index) => pod(`p${index}`, 2));
  const { changes } = looking([{}, { offenders }, {}]);
  t.deepEqual(
    changes.filter(({ kind }) => kind !== 'offender').map(({ kind }) => kind),
    ['regressed', 'mended'],
  );
  t.is(changes.length, 1002);
});
