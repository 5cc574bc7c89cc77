// The real API server judges the rules. The tests share a cluster, and run in order.
import { request } from 'node:https';
import { json } from 'node:stream/consumers';
import type { V1PodSpec } from '@kubernetes/client-node';
import { execa } from 'execa';
import fc from 'fast-check';
import pMap from 'p-map';
import { stockRoles } from '../../../src/decide/verdicts/objects/stock-rbac.js';
import { programPath } from '../../../tools/sandbox/programs.js';
import { findOffenders, object } from '../../decide/verdicts/objects/cluster.js';
import { eventually } from '../../support/eventually.js';
import { testNeeding } from '../../support/needs.js';
import { useSandbox } from '../../support/sandbox.js';
import { sharedPath, withShared } from '../../support/shared.js';
import { listOffenders } from './listed.js';
import { podSpecs } from './random-pods.js';
import { grants, questions } from './random-rbac.js';
import { tiers } from './tiers.js';

const test = await testNeeding('control-plane', 'kubectl');
const sandbox = useSandbox(test, { controllers: ['clusterrole-aggregation'] });
const rbac = '/apis/rbac.authorization.k8s.io/v1';

test.serial("Kubernetes' own roles and bindings are listed as expected, and none fails", async (t) => {
  const stock = (await listOffenders(sandbox.kubeconfig)).filter(({ kind }) => kind.includes('Role'));
  t.deepEqual(
    stock.filter(({ expected }) => !expected),
    [],
  );
  const rules = new Set(stock.map(({ rule }) => rule));
  for (const rule of ['admin', 'masters', 'secrets', 'wildcard', 'create-pods', 'authenticated'])
    t.true(rules.has(rule), rule);
});

test.serial(
  'the list of stock roles excuses no more than this Kubernetes, or an earlier one, needs',
  async (t) => {
    const stock = (await listOffenders(sandbox.kubeconfig)).filter(({ kind }) => kind.includes('Role'));
    const broken = new Set(
      stock.map(({ namespace, name, rule }) => `${namespace && `${namespace}/`}${name} ${rule}`),
    );
    const listed = [...stockRoles].flatMap(([name, rules]) => rules.map((rule) => `${name} ${rule}`));
    // Kubernetes 1.25 gave the first two Secrets. A feature gate makes the third role, and kubeadm binds the fourth.
    const elsewhere =
      /(?:expand-controller|volume-binder) secrets|version-migrator|kubelet-api-admin node-proxy/;
    t.deepEqual(
      listed.filter((one) => !broken.has(one) && !elsewhere.test(one)),
      [],
    );
  },
);

withShared(test).serial(
  'tier by tier, each planted offender is named under its rule, and nothing else',
  async (t) => {
    await sandbox.createNamespace('bench', { template: false });
    await sandbox.nodes.add('n0');
    sandbox.kubelets.behave('n0', { neverStarts: true });
    const apply = [
      'apply',
      '--server-side',
      '--force-conflicts',
      '-f',
      sharedPath('ground-truth/offenders.yaml'),
    ];
    const planted: string[] = [];
    for (const [tier, offenders] of Object.entries(tiers)) {
      const args = ['--kubeconfig', sandbox.kubeconfig, '--cache-dir=', ...apply, '-l', `tier=${tier}`];
      await execa(await programPath('kubectl'), args);
      if (tier === 'plain')
        await eventually(() => sandbox.admin.get('/api/v1/namespaces/team-c/serviceaccounts/default'));
      planted.push(...offenders);
      const named = (await listOffenders(sandbox.kubeconfig))
        .filter(({ expected, rule }) => !expected && rule !== 'default-sa-pods')
        .map(({ rule, namespace, kind, name, subject }) =>
          `${rule} ${namespace}/${kind}/${name} ${subject}`.trim(),
        );
      t.deepEqual(named.sort(), planted.sort(), tier);
    }
  },
);

withShared(test).serial('objects that other scanners misjudge get the right result', async (t) => {
  await sandbox.createNamespace('shop', { template: false });
  await sandbox.admin.create('/api/v1/namespaces/shop/serviceaccounts', { metadata: { name: 'app' } });
  const args = ['--kubeconfig', sandbox.kubeconfig, '--cache-dir=', 'create', '-f', sharedPath('objects')];
  await execa(await programPath('kubectl'), args);
  await sandbox.admin.patch('/api/v1/namespaces/shop/serviceaccounts/legacy', {
    automountServiceAccountToken: false,
  });

  const offenders = await listOffenders(sandbox.kubeconfig);
  const tell = (wanted: (one) => boolean) =>
    offenders
      .filter(wanted)
      .map(({ name, subject, rule, severity }) => `${subject || name} ${rule} ${severity}`)
      .sort();
  t.deepEqual(
    tell(({ subject }) => /^User:(?:erin|finn|gus|hal|ivy)$/.test(subject)),
    [
      'User:erin escalate high',
      'User:finn escalate high',
      'User:gus node-proxy high',
      'User:hal webhooks medium',
      'User:ivy sa-token medium',
    ],
  );
  t.true(tell(({ subject }) => subject === 'User:jo').includes('User:jo admin high'));
  t.deepEqual(
    tell(({ kind, namespace }) => kind === 'Pod' && namespace === 'shop'),
    [
      'lower caps-kept low',
      'lower net-raw low',
      'older token low',
      'sys-admin caps-added high',
      'sys-admin caps-kept high',
    ],
  );
});

test.serial('on random pods, the rules agree with the warnings of Pod Security admission', async (t) => {
  for (const level of ['baseline', 'restricted']) {
    await sandbox.createNamespace(level, { template: false });
    const labels = { 'pod-security.kubernetes.io/warn': level };
    await sandbox.admin.patch(`/api/v1/namespaces/${level}`, { metadata: { labels } });
    const offending = { hostPID: true, containers: [{ name: 'main', image: 'app' }] };
    await eventually(async () => (await admit(level, offending)).warnings);
  }

  const seen = new Set<string>();
  const property = fc.asyncProperty(podSpecs, async (given) => {
    const [{ spec, warnings: baseline }, { warnings: restricted }] = await Promise.all([
      admit('baseline', given),
      admit('restricted', given),
    ]);
    const theirs: Record<string, boolean> = {
      privileged: baseline.includes('privileged ('),
      hostPID: baseline.includes('hostPID=true'),
      hostIPC: baseline.includes('hostIPC=true'),
      hostNetwork: baseline.includes('hostNetwork=true'),
      hostPath: baseline.includes('hostPath volumes'),
      hostPort: baseline.includes('hostPort ('),
      hostProcess: baseline.includes('hostProcess ('),
      escalation: restricted.includes('allowPrivilegeEscalation != false'),
      'caps-kept': restricted.includes('unrestricted capabilities ('),
      'caps-added': restricted.includes('must not include'),
    };
    // Admission also objects to a pod's setting that every container overrides, and wants runAsNonRoot beside a user.
    const { seccompProfile, runAsNonRoot, runAsUser } = spec.securityContext ?? {};
    if (seccompProfile?.type !== 'Unconfined') theirs.seccomp = restricted.includes('seccompProfile (');
    if (runAsNonRoot !== false && runAsUser !== 0 && !JSON.stringify(spec).includes('"runAsUser":1000'))
      theirs.root = /runAsNonRoot != true|runAsUser=0/.test(restricted);

    const ours = new Set(findOffenders([object('Pod/pod', { spec })]).map(({ rule }) => rule));
    for (const [rule, offends] of Object.entries(theirs)) {
      if (ours.has(rule) !== offends)
        throw new Error(`${rule}: admission says ${baseline} and ${restricted}`);
      seen.add(`${rule} ${offends}`);
    }
  });
  await fc.assert(property, { seed: 11, numRuns: 200 });
  t.is(seen.size, 24, 'each of twelve rules was seen to pass and to fail');
});

test.serial('on random roles and bindings, the grants agree with SubjectAccessReview', async (t) => {
  // The tiers gave rights to everyone, which these subjects are not among: they are asked about without groups.
  for (const name of ['here', 'elsewhere']) await sandbox.createNamespace(name, { template: false });
  const cases = fc
    .sample(grants, { seed: 11, numRuns: 50 })
    .map((one, index) => ({ ...one, name: `case-${index}` }));
  await pMap(cases, grant, { concurrency: 8 });
  const last = { name: 'last', role: 'ClusterRole', isClusterWide: true, subject: 'User' } as const;
  await grant({
    ...last,
    rules: [{ verbs: ['get'], apiGroups: [''], resources: ['secrets'], resourceNames: [] }],
  });
  await eventually(() => isAllowed(last, 'get', '', 'secrets', true));

  const offenders = await listOffenders(sandbox.kubeconfig);
  const [seen, byNameAlone] = [new Set<string>(), new Set<string>()];
  for (const one of cases) {
    for (const [rule, asks] of Object.entries(questions)) {
      // Reading one named Secret is the good practice.
      const isLimited = rule !== 'secrets' && one.rules.some(({ resourceNames }) => resourceNames.length > 0);
      const names = isLimited ? ['', 'just-one'] : [''];
      const answers = await Promise.all(
        asks.flatMap(([verbs, ...rest]) =>
          verbs.split(' ').flatMap((verb) => names.map((name) => isAllowed(one, verb, ...rest, name))),
        ),
      );
      const isNamed = offenders.some((offender) => offender.name === one.name && offender.rule === rule);
      t.is(isNamed, answers.includes(true), `${rule}: ${JSON.stringify(one)}`);
      seen.add(`${rule} ${isNamed}`);
      if (isNamed && isLimited && !answers.some((allowed, index) => allowed && index % 2 === 0))
        byNameAlone.add(rule);
    }
  }
  t.is(seen.size, 16, 'each of eight rules was seen to pass and to fail');
  t.true(byNameAlone.has('escalate') && byNameAlone.size >= 3, [...byNameAlone].join());
});

type Case = (typeof grants extends fc.Arbitrary<infer One> ? One : never) & { name: string };

async function grant({ name, rules, role, isClusterWide, subject }: Case) {
  const { admin } = sandbox;
  const isRole = role.startsWith('Role');
  if (role === 'aggregated') {
    await admin.create(`${rbac}/clusterroles`, {
      metadata: { name: `${name}-part`, labels: { into: name } },
      rules,
    });
    const aggregationRule = { clusterRoleSelectors: [{ matchLabels: { into: name } }] };
    await admin.create(`${rbac}/clusterroles`, { metadata: { name }, aggregationRule });
    await eventually(async () => (await admin.get<{ rules: unknown }>(`${rbac}/clusterroles/${name}`)).rules);
  } else {
    const where = isRole ? `namespaces/${role === 'Role' ? 'here' : 'elsewhere'}/roles` : 'clusterroles';
    await admin.create(`${rbac}/${where}`, { metadata: { name }, rules });
  }
  await admin.create(
    `${rbac}/${isClusterWide && !isRole ? 'clusterrolebindings' : 'namespaces/here/rolebindings'}`,
    {
      metadata: { name },
      roleRef: { kind: isRole ? 'Role' : 'ClusterRole', name },
      subjects: [{ kind: subject, name, ...(subject === 'ServiceAccount' && { namespace: 'here' }) }],
    },
  );
}

async function isAllowed(
  { name, subject }: Pick<Case, 'name' | 'subject'>,
  verb: string,
  group: string,
  path: string,
  hasNamespace: boolean,
  objectName = '',
) {
  const [resource, subresource] = path.split('/');
  const who = {
    User: { user: name },
    Group: { groups: [name] },
    ServiceAccount: { user: `system:serviceaccount:here:${name}` },
  }[subject];
  const resourceAttributes = {
    verb,
    group,
    resource,
    subresource,
    name: objectName,
    namespace: hasNamespace ? 'here' : '',
  };
  const { status } = await sandbox.admin.create<{ status: { allowed: boolean } }>(
    '/apis/authorization.k8s.io/v1/subjectaccessreviews',
    { spec: { ...who, resourceAttributes } },
  );
  return status.allowed;
}

/** A dry run. The spec that comes back has the server's defaults, as a watch would show it. */
function admit(namespace: string, spec: object) {
  const { server, ca, token } = sandbox.apiServer.credentials;
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  return new Promise<{ spec: V1PodSpec; warnings: string }>((resolve, reject) => {
    const url = `${server}/api/v1/namespaces/${namespace}/pods?dryRun=All`;
    request(url, { method: 'POST', ca, headers }, async (response) => {
      const body = (await json(response)) as { spec: V1PodSpec; message: string };
      if (response.statusCode === 201) resolve({ spec: body.spec, warnings: response.headers.warning ?? '' });
      else reject(new Error(body.message));
    })
      .on('error', reject)
      .end(JSON.stringify({ metadata: { name: 'pod' }, spec }));
  });
}
