import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { connect as connectSocket, createServer } from 'node:net';
import { join, resolve } from 'node:path';
import test from 'ava';
import { tempFile, tempFolder } from '../../support/temp.js';
import { kubeconfigText, mockServer } from './mock-server.js';

// These tests run the library's bundle in a folder that has neither the library nor its packages.
const folder = tempFolder({ 'package.json': '{"type":"module"}' });
for (const path of ['core', 'vendor']) cpSync(join('dist', path), join(folder, path), { recursive: true });
mkdirSync(join(folder, 'node_modules'));
for (const path of ['node_modules/limiter', 'node_modules/p-limit', 'node_modules/iconv-lite'])
  symlinkSync(resolve(path), join(folder, path));
const { connect } = await import(join(folder, 'core/kube/connect.js'));

async function askAs(t, cluster, user = { token: 'secret' }) {
  const { server } = await mockServer(t, (response, { headers }) =>
    response.end(JSON.stringify(headers.authorization)),
  );
  const kubeconfig = tempFile('config', kubeconfigText({ server, ...cluster }, user));
  const api = await connect({ kubeconfig, authMode: 'kubeconfig', qps: 9, burst: 9 });
  t.teardown(() => api.close());
  return api.request('GET', '/version');
}

function tunnel(socket, port) {
  const ignore = () => {};
  socket.on('error', ignore).pipe(connectSocket(port, '127.0.0.1').on('error', ignore)).pipe(socket);
}

const proxies = {
  http: (onTunnel) =>
    createHttpServer().on('connect', ({ url }, socket) => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      onTunnel(socket, Number(url.split(':')[1]));
    }),
  socks5: (onTunnel) =>
    createServer(async (socket) => {
      await once(socket, 'data');
      socket.write(Buffer.from([5, 0]));
      const [request] = await once(socket, 'data');
      socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      onTunnel(socket, request.readUInt16BE(request.length - 2));
    }),
};

for (const [scheme, createProxy] of Object.entries(proxies)) {
  test(`the bundle reaches a server's IP address through a proxy of scheme ${scheme}`, async (t) => {
    let tunnels = 0;
    const proxy = createProxy((socket, port) => (tunnels++, tunnel(socket, port)));
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    t.teardown(() => void proxy.close());
    const cluster = { 'proxy-url': `${scheme}://127.0.0.1:${proxy.address().port}` };
    t.is(await askAs(t, cluster), 'Bearer secret');
    t.is(tunnels, 1);
    await t.throwsAsync(askAs(t, { ...cluster, 'tls-server-name': 'other' }), {
      message: /no trusted connection/,
    });
  });
}

test("the bundle picks the token from what an auth provider's command prints", async (t) => {
  const config = {
    'cmd-path': 'echo',
    'cmd-args': `'{"a":{"b":"fresh"}}'`,
    'token-key': '{.a.b}',
    'expiry-key': '{.c}',
  };
  t.is(await askAs(t, {}, { 'auth-provider': { name: 'gcp', config } }), 'Bearer fresh');
});

test('the licences of the bundled code go along', (t) => {
  const licences = readFileSync(join(folder, 'vendor/LICENSES.txt'), 'utf8');
  for (const name of ['@kubernetes/client-node', 'js-yaml', 'hpagent', 'socks', 'jsep'])
    t.true(licences.includes(`===== ${name} `), name);
});
