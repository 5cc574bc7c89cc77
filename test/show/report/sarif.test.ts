import test from 'ava';
import { renderReport } from '../../../src/show/report/formats.js';
import { prepareReport } from '../../../src/show/report/report.js';
import { admin } from '../../decide/view/decided.js';
import { isSarif } from '../../support/sarif.js';
import { control, nodeView } from '../metrics/views.js';
import { troubledCluster } from './cluster.js';
import { anonymous, decidedView, evidenceOf, offenders, rendered, viewOf } from './decided.js';

const runOf = async (view, filter) => JSON.parse(await rendered(view, 'sarif', filter)).runs[0];
const uriOf = ({ locations }) => locations[0].physicalLocation.artifactLocation.uri;
const printOf = ({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash;

test('a stale node is an error among the results, in a run that GitHub takes', async (t) => {
  const [{ invocations, results }] = JSON.parse(await (await troubledCluster()).report('sarif')).runs;
  t.true(invocations[0].executionSuccessful);
  t.regex(invocations[0].toolExecutionNotifications[0].message.text, /1 stale, 1 unscanned/);
  t.like(
    results.find((result) => uriOf(result).endsWith('worker-4')),
    { ruleId: 'coverage', level: 'error' },
  );
});

test('each offender is a valid result of its own, also for each subject of one binding', async (t) => {
  const log = JSON.parse(
    await rendered(decidedView({ offenders: [...offenders, admin('User:alice')] }), 'sarif'),
  );
  t.true(isSarif(log), JSON.stringify(isSarif.errors));
  const { results } = log.runs[0];
  t.deepEqual(
    results
      .filter((result) => uriOf(result).includes('/objects/'))
      .map((result) => `${result.level} ${uriOf(result)}`),
    [
      'error test/objects/ClusterRoleBinding/ops',
      'error test/objects/ClusterRoleBinding/ops',
      'warning test/objects/shop/Deployment/debug',
      'note test/objects/kube-system/DaemonSet/calico-node',
    ],
  );
  t.is(new Set(results.map(printOf)).size, results.length);
});

test('a filter on status leaves nothing that is suppressed, not even an offender of a failing control', async (t) => {
  const suppressed = async (filter) =>
    (await runOf(decidedView(), filter)).results.filter(({ suppressions }) => suppressions?.length > 0);
  t.is((await suppressed({})).length, 1);
  t.deepEqual(await suppressed({ status: ['FAIL', 'ERROR', 'WARN'] }), []);
});

test('per group, a pool has one result, which is the same alert however many nodes it has', async (t) => {
  const added = Array.from({ length: 50 }, (_, index) => [
    nodeView(`pci-new-${index}`, { group: 'pci', outcomes: [[anonymous, 'FAIL']] }),
    nodeView(`pci-broken-${index}`, { group: 'pci', failure: 'timeout' }),
  ]).flat();
  const ofPci = async (more) => {
    const log = JSON.parse(await rendered(decidedView(undefined, more), 'sarif', { perGroup: true }));
    t.true(isSarif(log), JSON.stringify(isSarif.errors));
    return log.runs[0].results.filter((result) => uriOf(result) === 'test/groups/pci');
  };
  const [before, after] = [await ofPci([]), await ofPci(added)];
  t.deepEqual(
    after.map(({ ruleId, occurrenceCount }) => [ruleId, occurrenceCount]),
    [
      ['coverage', 50],
      ['cis-1.12/node/4.2.1', 53],
    ],
  );
  t.deepEqual(before.map(printOf), [printOf(after[1])]);
});

test('a report with more results than GitHub takes warns of it, and loses none', async (t) => {
  const outcomes = Array.from({ length: 100 }, (_, index) => [control(`4.9.${index}`), 'FAIL']);
  const view = viewOf(Array.from({ length: 251 }, (_, index) => nodeView(`n${index}`, { outcomes })));
  const warningsOf = async (filter) => {
    const warnings = [];
    const report = {
      ...(await prepareReport(view, evidenceOf({}), filter)),
      warn: (text) => warnings.push(text),
    };
    let results = 0;
    for await (const batch of renderReport('sarif', report)) results += batch.split('"ruleId"').length - 1;
    return [results, ...warnings];
  };
  t.deepEqual(await warningsOf({}), [
    25_100,
    'GitHub takes at most 25,000 results, and this has 25,100. Add --per-group.',
  ]);
  t.deepEqual(await warningsOf({ perGroup: true }), [100]);
});

test('a node counts once in a shared result, though its benchmark repeats the id', async (t) => {
  const outcomes = [
    [anonymous, 'FAIL'],
    [anonymous, 'FAIL'],
  ];
  const view = viewOf(['a', 'b'].map((name) => nodeView(name, { group: 'pci', outcomes })));
  const [{ occurrenceCount, message }] = (await runOf(view, { perGroup: true })).results;
  t.is(occurrenceCount, 2);
  t.regex(message.text, /^FAIL on a, b:/);
});
