import { once } from 'node:events';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect as connectSocket } from 'node:net';
import { join } from 'node:path';
import test from 'ava';
import { nodes } from '../../../src/core/kube/collections.js';
import { eventually } from '../../support/eventually.js';
import { cliPath, isolated } from '../../support/cli.js';
import { startProcess } from '../../../tools/sandbox/process.js';
import { tempFolder } from '../../support/temp.js';
import { kubeconfigText, material, mockServer, refuse } from './mock-server.js';

// The build is what ships, and its KubeConfig is not the library's own module.
const { connect } = await import(new URL('../../../dist/core/kube/connect.js', import.meta.url).href);

const echo = (response, request) => response.end(JSON.stringify({ sent: request.headers.authorization }));
const plugin = (status: object) =>
  `#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" >> "$0.runs"\nprintf %s '${JSON.stringify({ status })}'\n`;

async function connectAs(t, cluster: object, user: object, files: Record<string, string> = {}) {
  const folder = tempFolder({ config: kubeconfigText(cluster, user), ...files });
  if (files.plugin) chmodSync(join(folder, 'plugin'), 0o755);
  const api = await connect({ kubeconfig: join(folder, 'config'), authMode: 'auto', qps: 100, burst: 100 });
  t.teardown(() => api.close());
  return { api, folder };
}

async function listening(t, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test('a rotated token file is read at the first refusal, and the caller sees no failure', async (t) => {
  let valid = 'old';
  const { server } = await mockServer(t, (response, request) =>
    request.headers.authorization === `Bearer ${valid}` ? echo(response, request) : refuse(response, 401),
  );
  const { api, folder } = await connectAs(t, { server }, { tokenFile: 'token' }, { token: 'old\n' });
  t.deepEqual(await api.get(nodes, 'a'), { sent: 'Bearer old' });
  writeFileSync(join(folder, 'token'), (valid = 'new'));
  const answers = await Promise.all([...'abc'].map((name) => api.get(nodes, name)));
  t.deepEqual(answers, Array(3).fill({ sent: 'Bearer new' }));
});

test('the credentials of a kubeconfig that now names another server are not sent to the old one', async (t) => {
  const { server, requests } = await mockServer(t, (response) => refuse(response, 401));
  const { api, folder } = await connectAs(t, { server }, { token: 'ours' });
  writeFileSync(
    join(folder, 'config'),
    kubeconfigText({ server: 'https://127.0.0.1:1' }, { token: 'theirs' }),
  );
  await t.throwsAsync(api.get(nodes, 'a'), { message: /log in again/ });
  t.deepEqual(
    requests.map(({ headers }) => headers.authorization),
    ['Bearer ours'],
  );
});

test('an exec plugin beside the kubeconfig runs once for many requests', async (t) => {
  const { server } = await mockServer(t, echo);
  const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: './plugin' };
  const { api, folder } = await connectAs(t, { server }, { exec }, { plugin: plugin({ token: 'made' }) });
  await Promise.all([...'abc'].map((name) => api.get(nodes, name)));
  t.deepEqual(await api.get(nodes, 'd'), { sent: 'Bearer made' });
  t.like(JSON.parse(readFileSync(join(folder, 'plugin.runs'), 'utf8')), { apiVersion: exec.apiVersion });
});

test('a plugin that is missing or fails is named, with what it said', async (t) => {
  const { server } = await mockServer(t, echo);
  const user = { exec: { command: './plugin' } };
  const missing = await connectAs(t, { server }, user);
  await t.throwsAsync(missing.api.get(nodes, 'a'), { message: /plugin not found/ });
  const failing = await connectAs(t, { server }, user, {
    plugin: '#!/bin/sh\necho "session expired" >&2\nexit 1',
  });
  await t.throwsAsync(failing.api.get(nodes, 'a'), { message: /session expired/ });
});

test('what a plugin asks of the person is shown while it waits', async (t) => {
  const { server } = await mockServer(t, echo);
  const folder = tempFolder({
    config: kubeconfigText({ server }, { exec: { command: './plugin' } }),
    plugin: '#!/bin/sh\necho "Enter the code ABCD-1234" >&2\nexec sleep 60',
  });
  chmodSync(join(folder, 'plugin'), 0o755);
  const args = [cliPath, 'scan', '--kubeconfig', join(folder, 'config')];
  const command = startProcess(process.execPath, args, isolated({}));
  await t.notThrowsAsync(eventually(() => command.output().includes('ABCD-1234')));
  await command.kill('SIGTERM');
});

test('a plugin that asks for it is told about the cluster', async (t) => {
  const { server } = await mockServer(t, echo);
  const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'prod' } }];
  const told = async (provideClusterInfo) => {
    const user = { exec: { command: './plugin', provideClusterInfo } };
    const { api, folder } = await connectAs(t, { server, extensions }, user, {
      plugin: plugin({ token: 't' }),
    });
    await api.get(nodes, 'a');
    return JSON.parse(readFileSync(join(folder, 'plugin.runs'), 'utf8')).spec.cluster;
  };
  t.deepEqual(await told(true), {
    server,
    'certificate-authority-data': btoa(material['ca.crt']),
    config: { audience: 'prod' },
  });
  t.is(await told(false), undefined);
});

test("a plugin's certificate is presented, and output that is no credential is not quoted", async (t) => {
  const { server } = await mockServer(
    t,
    (response, { socket }) => response.end(JSON.stringify(socket.getPeerCertificate().subject)),
    { requestCert: true, rejectUnauthorized: false },
  );
  const user = { exec: { command: './plugin' } };
  const pair = { clientCertificateData: material['tls.crt'], clientKeyData: material['tls.key'] };
  const { api } = await connectAs(t, { server }, user, { plugin: plugin(pair) });
  t.deepEqual(await api.get(nodes, 'a'), { CN: 'kube-bench-exporter' });
  const bare = await connectAs(t, { server }, user, { plugin: '#!/bin/sh\necho hunter2' });
  const { message } = await t.throwsAsync(bare.api.get(nodes, 'a'), { message: /printed no credential/ });
  t.notRegex(message, /hunter2/);
});

test('the whole of an impersonation is sent', async (t) => {
  const { server, requests } = await mockServer(t, echo);
  const as = { as: 'al', 'as-uid': '7', 'as-groups': ['a', 'b'], 'as-user-extra': { 'x.io/team': ['sre'] } };
  await (await connectAs(t, { server }, { token: 't', ...as })).api.get(nodes, 'a');
  t.like(requests[0].headersDistinct, {
    authorization: ['Bearer t'],
    'impersonate-user': ['al'],
    'impersonate-uid': ['7'],
    'impersonate-group': ['a', 'b'],
    'impersonate-extra-x.io%2fteam': ['sre'],
  });
});

test('an expired OIDC token is named with its cure, and the one that kubectl then saves is taken up', async (t) => {
  const { server } = await mockServer(t, echo);
  const token = (exp) => `e30.${Buffer.from(JSON.stringify({ exp })).toString('base64url')}.x`;
  const issuer = { 'client-id': 'c', 'refresh-token': 'r', 'idp-issuer-url': server };
  const user = (exp) => ({
    'auth-provider': { name: 'oidc', config: { ...issuer, 'id-token': token(exp) } },
  });
  const { api, folder } = await connectAs(t, { server }, user(1));
  await t.throwsAsync(api.get(nodes, 'a'), { message: /id-token has expired. Run any kubectl command/ });
  writeFileSync(join(folder, 'config'), kubeconfigText({ server }, user(4e9)));
  t.deepEqual(await api.get(nodes, 'a'), { sent: `Bearer ${token(4e9)}` });
});

test('a client certificate is presented', async (t) => {
  const { server } = await mockServer(
    t,
    (response, { socket }) => response.end(JSON.stringify(socket.getPeerCertificate().subject)),
    { requestCert: true, rejectUnauthorized: false },
  );
  const files = { crt: material['tls.crt'], key: material['tls.key'] };
  const { api } = await connectAs(t, { server }, { 'client-certificate': 'crt', 'client-key': 'key' }, files);
  t.deepEqual(await api.get(nodes, 'a'), { CN: 'kube-bench-exporter' });
});

test('an OIDC token that is in date is sent', async (t) => {
  const { server } = await mockServer(t, echo);
  const part = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const token = `${part({})}.${part({ exp: Date.now() / 1000 + 3600 })}.x`;
  const config = { 'id-token': token, 'client-secret': '' };
  const { api } = await connectAs(t, { server }, { 'auth-provider': { name: 'oidc', config } });
  t.deepEqual(await api.get(nodes, 'a'), { sent: `Bearer ${token}` });
});

test("the kubeconfig's proxy carries all requests in one tunnel", async (t) => {
  const { server } = await mockServer(t, echo);
  const { host, port } = new URL(server);
  const tunnels = [];
  const proxy = createServer().on('connect', (request, socket) => {
    tunnels.push(request.url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket
      .on('error', () => {})
      .pipe(connectSocket(Number(port), '127.0.0.1').on('error', () => {}))
      .pipe(socket);
  });
  const { api } = await connectAs(t, { server, 'proxy-url': await listening(t, proxy) }, { token: 't' });
  for (const name of 'ab') t.deepEqual(await api.get(nodes, name), { sent: 'Bearer t' });
  t.deepEqual(tunnels, [host]);
});

test('plain HTTP, as from kubectl proxy, works and carries no token', async (t) => {
  const server = await listening(
    t,
    createServer((request, response) => echo(response, request)),
  );
  const { api } = await connectAs(t, { server }, { token: 't' });
  t.deepEqual(await api.get(nodes, 'a'), {});
});
