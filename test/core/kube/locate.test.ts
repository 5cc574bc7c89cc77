import { delimiter, join } from 'node:path';
import test from 'ava';
import { locate } from '../../../src/core/kube/locate.js';
import { UsageError } from '../../../src/core/model/errors.js';
import { tempFile, tempFolder } from '../../support/temp.js';
import { kubeconfigText } from './mock-server.js';

// Locating reads files and connects to nothing.
const server = 'https://127.0.0.1:1';
const valid = kubeconfigText({ server });
const empty = tempFolder();
const account = 'var/run/secrets/kubernetes.io/serviceaccount';
const pod = tempFolder({
  [`${account}/token`]: 't',
  [`${account}/ca.crt`]: 'CA',
  [`${account}/namespace`]: 'audit\n',
});
const inPod = { KUBERNETES_SERVICE_HOST: '::1', KUBERNETES_SERVICE_PORT: '2' };

function locateIn(env: object, options: object = {}, root = empty) {
  for (const name of ['KUBECONFIG', ...Object.keys(inPod)]) delete process.env[name];
  Object.assign(process.env, { HOME: empty, ...env });
  return locate({ authMode: 'auto', ...options }, root);
}

test.serial('with nothing configured, no cluster is found, in any mode', async (t) => {
  for (const authMode of ['auto', 'in_cluster', 'kubeconfig'])
    await t.throwsAsync(locateIn({}, { authMode }), { instanceOf: UsageError, message: /^No cluster found/ });
});

test.serial('a pod uses its service account and its own namespace', async (t) => {
  t.like(await locateIn(inPod, {}, pod), {
    server: 'https://[::1]:2',
    defaultNamespace: 'audit',
    clusterName: '',
    certificateAuthority: 'CA',
  });
});

test.serial('in a pod a kubeconfig wins, unless the mode is in_cluster', async (t) => {
  const env = { ...inPod, HOME: tempFolder({ '.kube/config': valid }) };
  t.like(await locateIn(env, {}, pod), { server, clusterName: 'test', defaultNamespace: 'kube-system' });
  t.like(await locateIn(env, { authMode: 'in_cluster' }, pod), { inPod: true });
});

test.serial('a named context never falls back to the pod', async (t) => {
  await t.throwsAsync(locateIn(inPod, { context: 'prod' }, pod), { message: /^No cluster found/ });
});

test.serial(
  'the files of $KUBECONFIG merge as for kubectl: the first wins, and missing ones are passed over',
  async (t) => {
    const folder = tempFolder({
      empty: '',
      first: valid,
      second: kubeconfigText({ server: 'https://127.0.0.1:2' }),
    });
    const KUBECONFIG = ['missing', 'empty', 'first', 'second']
      .map((name) => join(folder, name))
      .join(delimiter);
    t.like(await locateIn({ KUBECONFIG }), { server });
  },
);

test.serial('a kubeconfig saved by PowerShell or Notepad is read', async (t) => {
  for (const encoding of ['utf16le', 'utf8'] as const) {
    const kubeconfig = tempFile('config', Buffer.from(`\ufeff${valid}\r\n`, encoding));
    t.like(await locateIn({}, { kubeconfig }), { server });
  }
});

const edited = (change: object) => JSON.stringify({ ...JSON.parse(valid), ...change });
const faults = [
  ['is not YAML', 'token: "secret\n  x: [', /^Cannot read kubeconfig/],
  ['is empty', '', /has no contexts/],
  ['has no current context', edited({ 'current-context': '' }), /no current context.*--context: test\./],
  ['names a missing context', edited({ 'current-context': 'prod' }), /"prod" not found.*--context: test\./],
  ['names a missing cluster', edited({ clusters: [] }), /names cluster "test"/],
  ['names a missing user', edited({ users: [] }), /names user "test"/],
  [
    'names a missing file',
    kubeconfigText({ server, 'certificate-authority': 'gone.crt' }),
    /gone.crt, which does not/,
  ],
  ['has no usable server', kubeconfigText({ server: 'ftp://127.0.0.1' }), /not an HTTPS URL/],
] as const;

for (const [fault, text, message] of faults)
  test.serial(`a kubeconfig that ${fault} is a usage error that quotes no credential`, async (t) => {
    const error = await t.throwsAsync(locateIn({}, { kubeconfig: tempFile('config', text) }), {
      instanceOf: UsageError,
      message,
    });
    t.notRegex(error.message, /secret/);
  });
