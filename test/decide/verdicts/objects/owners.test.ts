import test from 'ava';
import { ObjectCache } from '../../../../src/decide/verdicts/objects/object-cache.js';
import { container, deleteObject, listShown, object, ownedBy, privileged, workload } from './cluster.js';

const minute = 60_000;
const rollout = { apiVersion: 'argoproj.io/v1alpha1' };
const mirror = { annotations: { 'kubernetes.io/config.mirror': 'a1' } };

/** Everything that is put is privileged, unless it is given as an object. `CronJob/kube-bench` is ours. */
function cluster() {
  let time = Date.parse('2026-06-01');
  const cache = new ObjectCache({
    now: () => time,
    exists: ({ group, uid }) => group !== 'made.up' && uid !== 'made-up',
    isOwn: ({ name }) => name === 'kube-bench',
  });
  const settle = (later = 0) => ((time += later), cache.settle());
  settle();
  return {
    cache,
    settle,
    put: (id: string, metadata = {}, spec: object = privileged) => cache.put(workload(id, spec, metadata)),
    remove: (id: string) => deleteObject(cache, object(id)),
    shown: (wanted = 'privileged') =>
      listShown(cache)
        .filter(({ rule }) => rule === wanted)
        .map(({ kind, name, pods, expected }) => `${kind}/${name} ${pods}${expected ? ' expected' : ''}`),
  };
}

test('pods are counted under their top controller, whatever that is', (t) => {
  const { put, shown, settle } = cluster();
  put('ReplicaSet/web-1', ownedBy('Rollout/web', rollout));
  put('CronJob/backup');
  put('Job/backup-1', ownedBy('CronJob/backup'));
  put('Job/migrate');
  put('StatefulSet/db', ownedBy('Cluster/main', rollout));
  put('Pod/web-1-a', ownedBy('ReplicaSet/web-1'));
  put('Pod/web-1-b', ownedBy('ReplicaSet/web-1'));
  put('Pod/backup-1-a', ownedBy('Job/backup-1'));
  put('Pod/migrate-a', ownedBy('Job/migrate'));
  put('Pod/db-0', ownedBy('StatefulSet/db'));
  put('Pod/debug');
  for (const nodeName of ['a', 'b'])
    put(`Pod/etcd-${nodeName}`, { ...ownedBy(`/Node/${nodeName}`), ...mirror }, { ...privileged, nodeName });
  t.true(settle());
  t.deepEqual(shown(), [
    'Rollout/web 2',
    'CronJob/backup 1',
    'Job/migrate 1',
    'StatefulSet/db 1',
    'Pod/debug 1',
    'StaticPod/etcd 2',
  ]);
});

test('a workload without pods offends until it is fixed or deleted', (t) => {
  const { put, remove, shown, settle } = cluster();
  for (const id of ['Deployment/web', 'CronJob/backup']) put(id);
  t.deepEqual([settle(), shown()], [true, ['Deployment/web 0', 'CronJob/backup 0']]);
  put('Deployment/web', {}, {});
  t.deepEqual([settle(), shown()], [true, ['CronJob/backup 0']]);
  remove('CronJob/backup');
  t.deepEqual([settle(), shown()], [true, []]);
});

test("an account's automount decides its templates anew", (t) => {
  const { cache, put, shown, settle } = cluster();
  const count = (automountServiceAccountToken?: boolean) => {
    cache.put(object('ServiceAccount/app', { automountServiceAccountToken }));
    return [settle(), shown('token').length];
  };
  put('Deployment/web', {}, { automountServiceAccountToken: undefined });
  t.deepEqual([count(), count(false), count(true)].flat(), [true, 1, true, 0, true, 1]);
});

test('a pod that is heard of before its Job, and a Job before its CronJob, waits for it', (t) => {
  const { put, remove, shown, settle } = cluster();
  put('Pod/backup-1-a', ownedBy('Job/backup-1'));
  t.false(settle());
  put('Job/backup-1', ownedBy('CronJob/backup'));
  t.false(settle());
  put('CronJob/backup');
  remove('Job/backup-1');
  t.true(settle());
  t.deepEqual(shown(), ['CronJob/backup 1']);
});

test('an owner counts only with its real group, kind, name, namespace and UID', (t) => {
  const forgeries = [
    ownedBy('DaemonSet/cni', { uid: 'made-up' }),
    ownedBy('DaemonSet/cni', { apiVersion: 'made.up/v1' }),
    ownedBy('DaemonSet/cni', { apiVersion: 'v1' }),
    ownedBy('DaemonSet/cni', { name: 'other' }),
    ownedBy('DaemonSet/cni', { kind: 'StatefulSet' }),
    ownedBy('elsewhere/DaemonSet/cni'),
    ownedBy('Deployment/web'),
    { ...ownedBy('ReplicaSet/web-5d8f'), labels: { 'pod-template-hash': '5d8f' } },
    ownedBy('CronJob/kube-bench', { uid: 'made-up' }),
    { ...ownedBy('Job/kube-bench-1'), labels: { 'kube-bench-exporter/scan': 'kube-bench' } },
    ownedBy('Rollout/web', { apiVersion: 'made.up/v1' }),
    ownedBy('Pod/waived'),
    ownedBy('/Node/a'),
    { ...ownedBy('/Node/a', { uid: 'made-up' }), ...mirror },
  ];
  for (const metadata of forgeries) {
    const { put, shown, settle } = cluster();
    for (const id of ['DaemonSet/cni', 'elsewhere/DaemonSet/cni', 'Deployment/web', 'CronJob/kube-bench'])
      put(id, {}, {});
    put('Pod/shell-a', metadata, { ...privileged, nodeName: 'a' });
    settle(minute);
    t.deepEqual(shown(), ['Pod/shell-a 1'], JSON.stringify(metadata));
  }
});

test("a chain of owners ends at the last that is real, and another group's kind does not pass for Kubernetes' own", (t) => {
  const { put, shown, settle } = cluster();
  put('ReplicaSet/fake', ownedBy('Deployment/cni', { uid: 'made-up' }));
  put('Pod/fake-a', ownedBy('ReplicaSet/fake'));
  put('Pod/db-0', ownedBy('StatefulSet/db', { apiVersion: 'apps.kruise.io/v1beta1' }));
  settle(minute);
  t.deepEqual(shown(), ['ReplicaSet/fake 1', 'StatefulSet.apps.kruise.io/db 1']);
});

const scanner = { hostPID: true, volumes: [{ name: 'etc', hostPath: { path: '/etc/kubernetes' } }] };

test('a pod is shown for what it holds beyond its template, and of ours only the template is expected', (t) => {
  const { put, shown, settle } = cluster();
  put('DaemonSet/web', {}, {});
  put('Pod/web-a', ownedBy('DaemonSet/web'));
  put('CronJob/kube-bench', {}, scanner);
  const volumes = [{ name: 'etc', hostPath: { path: '/' } }];
  put('Job/scan', ownedBy('CronJob/kube-bench'), { ...scanner, ...privileged, volumes });
  settle();
  t.deepEqual(shown(), ['DaemonSet/web 1', 'CronJob/kube-bench 0']);
  t.deepEqual(
    [shown('hostPath'), shown('hostPID')],
    [['CronJob/kube-bench 0'], ['CronJob/kube-bench 0 expected']],
  );
});

test('a scan that still runs when our template is changed stays expected', (t) => {
  const { put, shown, settle } = cluster();
  put('CronJob/kube-bench', {}, scanner);
  put('Pod/scan', ownedBy('CronJob/kube-bench'), scanner);
  for (const spec of [scanner, {}]) {
    put('CronJob/kube-bench', {}, spec);
    settle();
    t.deepEqual(shown('hostPath'), ['CronJob/kube-bench 1 expected']);
  }
});

test("a scan's pod belongs to its template though its Job is gone, and a Job that exists overrules the label", (t) => {
  const { put, shown, settle } = cluster();
  const labels = { 'kube-bench-exporter/scan': 'kube-bench' };
  put('CronJob/kube-bench', {}, scanner);
  put('Job/lookalike', {}, scanner);
  for (const job of ['deleted', 'lookalike'])
    put(`Pod/${job}-a`, { ...ownedBy(`Job/${job}`), labels }, scanner);
  put('Pod/other', { ...ownedBy('Job/deleted'), labels }, { hostPID: true });
  settle(minute);
  t.deepEqual(shown('hostPID'), ['CronJob/kube-bench 1 expected', 'Job/lookalike 1', 'Pod/other 1']);
});

test('bare pods, and Jobs, with one generateName are one offender', (t) => {
  const { put, shown, settle } = cluster();
  for (const suffix of ['a', 'b']) {
    put(`Pod/runner-${suffix}`, { generateName: 'runner-' });
    put(`Job/build-${suffix}`, { generateName: 'build-' });
    put(`Pod/build-${suffix}-x`, { generateName: `build-${suffix}-`, ...ownedBy(`Job/build-${suffix}`) });
  }
  put('Pod/shell', { generateName: 'runner-' });
  settle();
  t.deepEqual(shown(), ['Pod/runner-* 2', 'Job/build-* 2', 'Pod/shell 1']);
});

test("a status update, another replica, the next Job and the loss of a pod's Job are no news", (t) => {
  const { put, remove, shown, settle } = cluster();
  put('CronJob/backup');
  for (const run of ['backup-1', 'backup-2']) {
    put(`Job/${run}`, ownedBy('CronJob/backup'));
    const volumes = [
      { name: `kube-api-access-${run}`, projected: { sources: [{ serviceAccountToken: {} }] } },
    ];
    put(`Pod/${run}-a`, ownedBy(`Job/${run}`), { ...privileged, volumes });
    t.is(settle(), run === 'backup-1');
  }
  remove('Job/backup-1');
  settle();
  const volumes = [{ name: 'kube-api-access-x', projected: { sources: [{ serviceAccountToken: {} }] } }];
  put(
    'Pod/backup-1-a',
    { ...ownedBy('Job/backup-1'), deletionTimestamp: '2026' },
    { ...privileged, volumes },
  );
  t.false(settle(minute));
  t.deepEqual(shown(), ['CronJob/backup 2']);
});

test('an ephemeral container is news', (t) => {
  const { put, settle } = cluster();
  put('Pod/web');
  settle();
  put('Pod/web', {}, { ...privileged, ephemeralContainers: [container({}, 'debug')] });
  t.true(settle());
});

test('a pod that came and went between two looks is shown once, also with a made-up owner', (t) => {
  for (const metadata of [{}, ownedBy('DaemonSet/cni')]) {
    const { put, remove, shown, settle } = cluster();
    put('Pod/debug', metadata);
    remove('Pod/debug');
    t.deepEqual([settle(minute), shown()], [true, ['Pod/debug 0']]);
    t.deepEqual([settle(minute), shown()], [true, []]);
  }
});

test('a list after a broken watch drops what went meanwhile, even if the list before it broke off', (t) => {
  const { cache, put, shown, settle } = cluster();
  const pods = cache.caches.get('Pod')!;
  for (const name of ['a', 'b', 'c']) put(`Pod/${name}`);
  settle();
  pods.beginList();
  put('Pod/a');
  pods.beginList();
  put('Pod/b');
  t.true(cache.isListing);
  pods.endList();
  settle(minute);
  t.deepEqual([cache.isListing, shown()], [false, ['Pod/b 1']]);
});
