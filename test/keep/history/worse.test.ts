import test from 'ava';
import { reduceEpisodes } from '../../../src/decide/episodes/reducer.js';
import { Catalog } from '../../../src/keep/store/catalog.js';
import { decodeRecord, encodeEvidence, encodeRecord } from '../../../src/keep/store/record-format.js';
import { container, object, ownedBy, privileged, workload } from '../../decide/verdicts/objects/cluster.js';
import { hour, WatchedCluster } from './watched-cluster.js';

const mounting = (path: string, readOnly = true) => ({
  volumes: [{ name: 'logs', hostPath: { path } }],
  containers: [{ ...container(), volumeMounts: [{ name: 'logs', mountPath: '/logs', readOnly }] }],
});
const adding = (...add: string[]) => ({ containers: [container({ capabilities: { drop: ['ALL'], add } })] });
const twoPrivileged = { containers: [...privileged.containers, container({ privileged: true }, 'second')] };
const debugged = (spec: object) => ({
  ...spec,
  ephemeralContainers: [container({ privileged: true }, 'debug')],
});

/** A Deployment with one ReplicaSet and its pod. */
function revision(number: number, spec: object, podSpec = spec) {
  return [
    workload('Deployment/web', spec),
    workload(`ReplicaSet/web-${number}`, spec, ownedBy('Deployment/web')),
    workload(`Pod/web-${number}-a`, podSpec, ownedBy(`ReplicaSet/web-${number}`)),
  ];
}

function rollOut(cluster: WatchedCluster, before: object, after: object) {
  const [, set, pod] = revision(1, before);
  cluster.put(...revision(2, after)).look();
  cluster
    .put({ ...set, spec: { ...set.spec, replicas: 0 } })
    .delete(pod)
    .look(hour);
}

for (const [story, before, after, control] of [
  ['a hostPath that widens', mounting('/var/log/shop'), mounting('/'), '5.2.11'],
  ['a hostPath that leaves its folder', mounting('/var/log'), mounting('/var/log/../../etc'), '5.2.11'],
  ['a hostPath beside its folder', mounting('/var/log'), mounting('/var/logins'), '5.2.11'],
  ['a hostPath that becomes writable', mounting('/var/log'), mounting('/var/log', false), '5.2.11'],
  ['another capability', adding('CHOWN'), adding('CHOWN', 'SETUID'), '5.2.9'],
  ['a second privileged container', privileged, twoPrivileged, '5.2.2'],
  ['a hostPath that narrows', mounting('/var/log'), mounting('/var/log/shop')],
  ['a capability less', adding('CHOWN', 'SETUID'), adding('CHOWN')],
  ['a new name for a container', privileged, { containers: [container({ privileged: true }, 'other')] }],
  ['a rollout that changes nothing', mounting('/'), mounting('/')],
] as const)
  test(`${story} is ${control ? 'worse, once' : 'no change'}`, (t) => {
    const cluster = new WatchedCluster().put(...revision(1, before)).look();
    rollOut(cluster, before, after);
    t.deepEqual(cluster.changes(), control ? [`${control} Deployment/web FAIL>FAIL`] : []);
    t.deepEqual(cluster.alerts(), control ? [`${control} shop/Deployment/web`] : []);
    t.deepEqual(cluster.look(24 * hour).alerts(), []);
  });

test('what is worse alerts for a day, even if it is undone, and its change says what it was', (t) => {
  const cluster = new WatchedCluster().put(workload('DaemonSet/logs', mounting('/var/log/shop'))).look();
  cluster.put(workload('DaemonSet/logs', mounting('/'))).look();
  cluster.put(workload('DaemonSet/logs', mounting('/var/log/shop'))).look(23 * hour);
  t.deepEqual(cluster.alerts(), ['5.2.11 shop/DaemonSet/logs']);
  t.like(cluster.record.changes.at(-1), { offender: { detail: 'volume "logs": hostPath: /' } });
});

for (const scope of [{ objects: ['Deployment/web'] }, { namespaces: ['shop'] }])
  test(`a privileged debug container alerts in a pod that is waived by ${Object.keys(scope)[0]}`, (t) => {
    const cluster = new WatchedCluster(scope).put(...revision(1, privileged)).look();
    cluster.put(...revision(1, privileged, debugged(privileged))).look();
    t.deepEqual(cluster.alerts(), ['5.2.2 shop/Deployment/web']);
    t.deepEqual(cluster.changes(), ['5.2.2 Deployment/web WAIVED>WAIVED']);
    t.regex(
      cluster.finding('5.2.2').offenders.present[0].detail,
      /^container "main".*ephemeral container "debug"/,
    );
  });

test('a waiver that is written after an offender got worse ends its alert', (t) => {
  const cluster = new WatchedCluster().put(workload('DaemonSet/logs', mounting('/var/log'))).look();
  cluster.put(workload('DaemonSet/logs', mounting('/'))).look();
  cluster.waive({ objects: ['DaemonSet/logs'] });
  t.deepEqual(cluster.alerts(), []);
});

test('a grant that gains a name or loses its limit is worse', (t) => {
  const role = (...resourceNames: string[]) =>
    object('/ClusterRole/support', {
      rules: [{ verbs: ['impersonate'], apiGroups: [''], resources: ['groups'], resourceNames }],
    });
  const binding = object('/ClusterRoleBinding/support', {
    roleRef: { kind: 'ClusterRole', name: 'support' },
    subjects: [{ kind: 'User', name: 'erin' }],
  });
  const cluster = new WatchedCluster().put(role('devs', 'ops'), binding).look();
  t.is(cluster.put(role('devs')).look().changes().length, 0);
  t.is(cluster.put(role('devs', 'system:masters')).look().changes().length, 1);
  t.is(cluster.put(role()).look().changes().length, 2);
});

test('what got worse while no exporter ran is found by the next, and nothing else is', (t) => {
  const cluster = new WatchedCluster().put(...revision(1, privileged));
  cluster.put(workload('DaemonSet/logs', mounting('/var/log'))).look();
  cluster.record = decodeRecord(encodeRecord(cluster.record, encodeEvidence([])), new Catalog());
  cluster.restart(...revision(2, privileged), workload('DaemonSet/logs', mounting('/'))).look();
  t.deepEqual(cluster.alerts(), ['5.2.11 shop/DaemonSet/logs']);
});

test('after an upgrade from 0.1.0, only what was made since is new, and nothing is worse or fixed', (t) => {
  const runner = (name: string) => workload(`Pod/runner-${name}`, privileged, { generateName: 'runner-' });
  const known = [...revision(1, mounting('/')), runner('a')];
  const cluster = new WatchedCluster().put(...known).look();
  // That release kept no namespaces and no `holds`, named generated pods one by one, and saw no template.
  const { objects } = cluster.record;
  const offenders = objects.offenders.map((one) => ({
    ...one,
    holds: undefined,
    name: one.name.replace('*', 'a'),
  }));
  cluster.record = { ...cluster.record, objects: { ...objects, namespaces: undefined, offenders } };

  cluster.restart(...known, workload('CronJob/backup', { hostIPC: true }));
  cluster.put(workload('Pod/debug', privileged)).look().look();
  t.deepEqual(cluster.alerts(), ['5.2.2 shop/Pod/debug']);
  t.deepEqual(cluster.changes(), ['5.2.2 Pod/debug ABSENT>FAIL']);
  t.is(cluster.finding('5.2.4').status, 'FAIL');
  t.deepEqual(cluster.view().recentChanges, []);

  cluster.put(...revision(2, mounting('/', false))).look();
  t.true(cluster.alerts().includes('5.2.11 shop/Deployment/web'));
});

test('an offender that only the rules of 0.1.0 named is unmeasured, and one that goes later is fixed', (t) => {
  const [windows, debug] = [workload('Pod/windows', privileged), workload('Pod/debug', privileged)];
  const cluster = new WatchedCluster().put(windows, debug).look();
  let episodes = [];
  const reduce = () => {
    const cohort = { view: cluster.view(), records: [cluster.record], skipped: [] };
    episodes = reduceEpisodes('_cluster', episodes, [cohort], cluster.time);
    return Object.fromEntries(episodes.map((one) => [one.offender.name, one.closed?.as]));
  };
  cluster.record = { ...cluster.record, objects: { ...cluster.record.objects, namespaces: undefined } };
  reduce();
  cluster.restart(debug).look();
  t.deepEqual(reduce(), { windows: 'unmeasured', debug: undefined });
  cluster.delete(debug).look();
  t.deepEqual(reduce(), { windows: 'unmeasured', debug: 'mended' });
});
