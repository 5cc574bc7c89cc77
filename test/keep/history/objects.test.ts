import test from 'ava';
import type { NodeRecord } from '../../../src/core/model/record.js';
import { noEvidence, type Result } from '../../../src/core/model/result.js';
import type { ObjectRule } from '../../../src/decide/rules/rule.js';
import { findRule } from '../../../src/decide/rules/rules.js';
import { leaveToObjects } from '../../../src/decide/verdicts/objects/decide.js';
import { createViolation, type Violation } from '../../../src/decide/verdicts/objects/violation.js';
import {
  applyChecks,
  findDifference,
  retireChecks,
  updateChecks,
} from '../../../src/keep/history/objects.js';
import { offenderLimits } from '../../../src/keep/history/offender-list.js';
import { applyAttempt } from '../../../src/keep/history/transitions.js';
import { control, node, noon } from '../store/runs.js';

const hour = 3_600_000;
const maxOffenders = offenderLimits.named;

function result(
  id: string,
  title: string,
  status: Result['status'],
  more = {},
  audit = 'kubectl get pods',
): Result {
  const evidence = { ...noEvidence, audit };
  return {
    control: control(id, { target: 'policies', title, ...more }),
    status,
    auditError: false,
    evidence,
  };
}

const privileged = (status: Result['status']) => result('5.2.2', 'No privileged containers', status);
const masters = result('5.1.7', 'Nobody is in system:masters', 'WARN', { manual: true, scored: false });

function offender(object: string, rule = 'privileged', more: Partial<Violation> = {}): Violation {
  const [kind, name] = object.split('/');
  const ref = { namespace: 'shop', kind, name, changedAt: 0 };
  const violation = createViolation(findRule(rule) as ObjectRule, ref, [{ text: 'detail', holds: [] }], {});
  return { ...violation, pods: 1, ...more };
}

/** A ScaledJob stands for a kind that is not watched, so only its pods show it. Those of `sound` have passing pods. */
function evaluation(at: number, violations: Violation[] = [], sound: Violation[] = []) {
  const findPause = ({ kind, name }) =>
    kind === 'ScaledJob' && !sound.some((one) => one.name === name) ? ('unseen' as const) : undefined;
  return { at, violations, namespaces: ['shop'], findPause };
}

/** A record, with an hour between any two things that happen to it. */
function story() {
  const state = { record: undefined as NodeRecord | undefined, results: [] as readonly Result[], at: noon };
  const take = (update?: { record: NodeRecord; results?: readonly Result[] }) => {
    Object.assign(state, {
      record: update?.record ?? state.record,
      results: update?.results ?? state.results,
    });
  };
  return {
    state,
    take,
    scan(...results: Result[]) {
      const at = (state.at += hour);
      const run = { run: `${at}`, at, image: '', templateHash: '', results };
      take(
        applyAttempt(state.record, run, {
          node: node('_cluster', { uid: '' }),
          now: at,
          peers: () => [],
        } as never),
      );
    },
    look(offenders: Violation[], sound: Violation[] = []) {
      const objects = updateChecks(state.record, evaluation((state.at += hour), offenders, sound))!;
      const difference = findDifference(state.record?.objects, objects);
      take(applyChecks(state.record, objects, () => noEvidence));
      return difference;
    },
    statuses: () => state.record!.scan!.outcomes.map(({ status }) => status),
    news: () =>
      state
        .record!.objects!.offenders.filter((one) => one.firstSeen > state.record!.objects!.firstAt)
        .map(({ name }) => name),
  };
}

test('objects decide a control whether they or the scan come first, and a later scan does not undo that', (t) => {
  const [early, late] = [story(), story()];
  early.look([offender('Pod/debug')]);
  early.scan(privileged('PASS'));
  late.scan(privileged('PASS'));
  late.look([offender('Pod/debug')]);
  late.scan(privileged('PASS'));
  for (const { state } of [early, late]) {
    t.like(state.results, [
      {
        status: 'FAIL',
        decidedBy: 'objects',
        scannerStatus: 'PASS',
        evidence: { actual: 'Found: Pod/debug in shop' },
      },
    ]);
    t.false(state.record!.changes.some(({ kind }) => kind === 'regressed'));
  }
});

test('evidence does not place a namespace in itself', (t) => {
  const { scan, look, state } = story();
  scan(privileged('PASS'));
  look([offender('Namespace/shop')]);
  t.is(state.results[0].evidence.actual, 'Found: Namespace/shop');
});

test('an expected offender fails nothing, and kube-bench is not said to be wrong about what came after it', (t) => {
  const { scan, look, state, statuses } = story();
  scan(privileged('PASS'));
  look([offender('CronJob/kube-bench', 'privileged', { expected: true })]);
  t.deepEqual(statuses(), ['PASS']);
  look([offender('Pod/debug')]);
  t.like(state.results, [{ status: 'FAIL', scannerStatus: undefined }]);
});

test('a rule that sees only part fails on an offender, and otherwise stays manual and says what it looked at', (t) => {
  const { scan, look, state } = story();
  scan(masters);
  look([offender('ClusterRoleBinding/x', 'masters')]);
  t.like(state.results, [{ status: 'WARN', control: { manual: false } }]);
  look([]);
  t.like(state.results, [{ status: 'WARN', control: { manual: true } }]);
  t.is(state.results[0].evidence.actual, 'No offender among bindings and certificate requests');
  t.regex(state.results[0].evidence.reason, /certificate requests were looked at/);
});

test("a skip of the user's stays INFO, and one for the exporter is ERROR until objects decide it", (t) => {
  const { scan, look, statuses, state } = story();
  const skipped = [
    privileged('INFO'),
    result('5.2.4', 'No host IPC', 'INFO'),
    result('5.1.1', 'A custom control under a known id', 'INFO'),
    result('4.5.2', 'A manual control in this release', 'INFO', {}, ''),
  ];
  scan(...leaveToObjects(skipped, ['5.2.2', '5.1.1', '4.5.2']));
  t.deepEqual(statuses(), ['ERROR', 'INFO', 'ERROR', 'WARN']);
  look([]);
  t.deepEqual(statuses(), ['PASS', 'INFO', 'ERROR', 'WARN']);
  t.like(state.results[0], { auditError: false, scannerStatus: undefined });
  t.true(state.results[3].control.manual);
});

test("when checks are ended, the next scan gives kube-bench's verdicts back", (t) => {
  const { scan, look, take, state } = story();
  scan(privileged('PASS'));
  look([offender('Pod/debug')]);
  take(retireChecks(state.record));
  scan(privileged('PASS'));
  t.like(state.record, {
    objects: undefined,
    scan: { outcomes: [{ status: 'PASS', decidedBy: undefined }] },
  });
});

test("a custom kind's next run is not new, but a pod made again is, and so is a workload that had been mended", (t) => {
  const { look, news, state } = story();
  const all = ['ScaledJob/backup', 'Pod/debug', 'Deployment/web', 'ScaledJob/fixed'].map((one) =>
    offender(one),
  );
  look(all);
  t.deepEqual(news(), []);
  look([], [all[2]]);
  t.is(look([], [all[3]]), 'offenders');
  state.at += 30 * 24 * hour;
  look(all);
  t.deepEqual(news().sort(), ['debug', 'fixed', 'web']);
});

test('a workload that is deleted is mended, also after a rest, and is new when it is made again', (t) => {
  const { scan, look, news, state } = story();
  const [web, agent] = [offender('Deployment/web'), offender('DaemonSet/agent')];
  const told = () =>
    state
      .record!.changes.slice(1)
      .map((one) => (one.kind === 'offender' ? `${one.offender.name} ${one.to}` : one.kind));
  scan(privileged('PASS'));
  look([web, agent]);
  look([web, { ...agent, pods: 0 }]);
  t.deepEqual(told(), []);
  t.is(look([web]), 'offenders');
  look([]);
  t.deepEqual(told(), ['agent ABSENT', 'mended', 'web ABSENT']);
  look([web]);
  t.deepEqual(news(), ['web']);
  t.deepEqual(told().slice(3), ['regressed', 'web FAIL']);
});

test('a stream of lesser offenders does not push a grave one out of the changes', (t) => {
  const { scan, look, state } = story();
  scan(privileged('PASS'), result('5.2.7', 'No root containers', 'PASS'));
  look([]);
  look([offender('Pod/debug')]);
  look(Array.from({ length: 600 }, (_, index) => offender(`Pod/build-${index}`, 'root')));
  look([]);
  const named = state.record!.changes.flatMap((one) => (one.kind === 'offender' ? one.offender.name : []));
  t.deepEqual(
    named.filter((name) => name === 'debug'),
    ['debug', 'debug'],
  );
  t.is(named.length, 1001);
});

test('a new offender that is gone is remembered for a day', (t) => {
  const { look, state } = story();
  look([]);
  look([offender('Pod/debug')]);
  look([]);
  t.like(state.record!.objects!.gone, [{ name: 'debug' }]);
  state.at += 24 * hour;
  t.is(look([]), 'time');
  t.deepEqual(state.record!.objects!.gone, []);
});

test('a look tells a change of offenders from one of counts, and our own scans come and go unnoticed', (t) => {
  const { look } = story();
  const own = offender('CronJob/kube-bench', 'hostPID', { expected: true });
  const web = (more = {}) => offender('Deployment/web', 'privileged', more);
  const looks = [
    [web(), own],
    [own, web()],
    [web(), { ...own, pods: 0 }],
    [web({ pods: 2 }), own],
    [web({ pods: 2, listFaults: () => [{ text: 'other', holds: [] }] }), own],
  ];
  t.deepEqual(
    looks.map((offenders) => look(offenders)),
    ['offenders', 'time', 'time', 'counts', 'offenders'],
  );
});

test('a look that is older than the stored one is dropped, unless that is dated by a wrong clock', (t) => {
  const { look, state } = story();
  look([]);
  const earlier = (ms: number) => updateChecks(state.record, evaluation(state.at - ms));
  t.is(earlier(1000), undefined);
  t.is(earlier(hour)?.at, state.at - hour);
});

test('past the limit, counts stay exact, the gravest and the new are kept, and one that finds room is not new', (t) => {
  const { scan, look, news, state, statuses } = story();
  const many = Array.from({ length: 3 * maxOffenders }, (_, index) =>
    offender(`Deployment/app-${index}`, 'root', { namespace: `team-${index}` }),
  );
  const late = offender('Pod/late', 'seccomp');
  scan(
    result('5.2.7', 'No root containers', 'PASS'),
    result('5.6.2', 'A seccomp profile', 'PASS'),
    privileged('PASS'),
  );
  look([...many, late, offender('Pod/grave')]);
  const { offenders, omitted } = state.record!.objects!;
  t.is(offenders.length, maxOffenders);
  t.true(offenders.some(({ name }) => name === 'grave'));
  t.is(offenders.length + omitted.reduce((sum, { count }) => sum + count, 0), many.length + 2);
  t.true(omitted.length < offenderLimits.omittedRows + 100);
  t.deepEqual(statuses(), ['FAIL', 'FAIL', 'FAIL']);

  const young = offender('Deployment/young', 'root', { changedAt: state.at + 1 });
  look([...many, young]);
  t.deepEqual(news(), ['young']);
  look([...many.slice(-100), young]);
  t.deepEqual(news(), ['young']);
});
