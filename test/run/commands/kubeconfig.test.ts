import { parse } from 'yaml';
import { AdminClient } from '../../../tools/sandbox/admin-client.js';
import { allowedOf } from '../install/may.js';
import { runCli } from '../../support/cli.js';
import { eventually } from '../../support/eventually.js';
import { testNeeding } from '../../support/needs.js';
import { useSandbox } from '../../support/sandbox.js';
import { tempFile } from '../../support/temp.js';

const test = await testNeeding('control-plane');
const sandbox = useSandbox(test);

const asAdmin = (...args) => runCli([...args, '-n', 'audit', '--kubeconfig', sandbox.kubeconfig]);

async function profile(name, ...flags) {
  const { stdout, stderr } = await asAdmin('kubeconfig', '--profile', name, ...flags);
  const env = { KUBECONFIG: tempFile('kubeconfig', stdout) };
  return { stderr, token: parse(stdout).users[0].user.token, run: (...args) => runCli(args, { env }) };
}

const beyondBoth = [
  'get secrets audit',
  'get configmaps kube-system',
  'create jobs.batch default',
  'update cronjobs.batch audit',
  'create pods/exec audit',
  'create serviceaccounts/token audit',
  'list secrets',
  'patch nodes',
];

test.serial.before(async () => {
  await sandbox.nodes.add('worker-1');
  // The profiles have to find an installation whatever it is called.
  await asAdmin('bootstrap', '--cronjob', 'cis');
});

test.serial('ops scans, passes doctor, and is refused the rest', async (t) => {
  const { run, stderr } = await profile('ops');
  t.regex(stderr, /root on every node/);
  const scan = await run('scan');
  t.is(scan.exitCode, 0, scan.stderr);
  t.is(sandbox.kubelets.runs({ node: 'worker-1' }).length, 1);
  t.regex((await run('doctor')).stdout, /0 faults, 0 warnings/);
  t.deepEqual(
    await allowedOf(sandbox, 'system:serviceaccount:audit:cis-ops', [
      ...beyondBoth,
      'list nodes',
      'list pods',
    ]),
    ['list nodes', 'list pods'],
  );
});

test.serial('ops may hold the Lease, so that its serve is one of the daemons', async (t) => {
  const { status } = await sandbox.admin.create('/apis/authorization.k8s.io/v1/subjectaccessreviews', {
    spec: {
      user: 'system:serviceaccount:audit:cis-ops',
      resourceAttributes: {
        verb: 'update',
        group: 'coordination.k8s.io',
        resource: 'leases',
        namespace: 'audit',
        name: 'cis-leader',
      },
    },
  });
  t.true(status.allowed);
});

test.serial('readonly reads results, answers status from the store, and is refused the rest', async (t) => {
  const { run } = await profile('readonly');
  t.regex((await run('report', '--format', 'csv')).stdout, /worker-1/);
  const status = await run('status', '--json', '--ttl', '1ms', '--stale-after', '1h', '4.2.1');
  t.like(JSON.parse(status.stdout), { control: '4.2.1', status: 'PASS' });
  t.is((await run('scan')).exitCode, 1);
  t.is(sandbox.kubelets.runs({ node: 'worker-1' }).length, 1);

  const writes = [
    'create jobs.batch audit',
    'update configmaps audit',
    'delete configmaps audit',
    'get pods/log audit',
  ];
  t.deepEqual(
    await allowedOf(sandbox, 'system:serviceaccount:audit:cis-readonly', [
      ...beyondBoth,
      ...writes,
      'list pods',
      'list nodes',
    ]),
    ['list nodes'],
  );
});

test.serial(
  'a second token changes nothing, lasts as long as was asked, and ends with --remove',
  async (t) => {
    const { token, stderr } = await profile('readonly', '--duration', '20m');
    t.notRegex(stderr, /created|updated/);
    const { iat, exp } = JSON.parse(Buffer.from(token.split('.')[1], 'base64url').toString());
    t.is(exp - iat, 1200);

    const client = new AdminClient({ ...sandbox.apiServer.credentials, token });
    t.teardown(() => client.close());
    await client.get('/api/v1/nodes');
    await asAdmin('kubeconfig', '--profile', 'readonly', '--remove');
    await eventually(() =>
      client.get('/api/v1/nodes').then(
        () => false,
        ({ status }) => [401, 403].includes(status),
      ),
    );
  },
);

test.serial('wrong usage is named, and prints no kubeconfig', async (t) => {
  for (const [flags, message] of [
    [[], /Choose --profile/],
    [['--profile', 'admin'], /readonly/],
    [['--profile', 'ops', '--duration', '5m'], /at least 10m/],
    [['--profile', 'ops', '--server', 'http://127.0.0.1'], /https/],
  ]) {
    const { exitCode, stdout, stderr } = await asAdmin('kubeconfig', ...flags);
    t.deepEqual([exitCode, stdout], [2, '']);
    t.regex(stderr, message);
  }
});
