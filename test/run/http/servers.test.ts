import { once } from 'node:events';
import { createServer } from 'node:net';
import { gunzipSync } from 'node:zlib';
import test from 'ava';
import { optionsSchema } from '../../../src/core/config/options.js';
import { ExpectedError } from '../../../src/core/model/errors.js';
import { freePort } from '../../../tools/sandbox/free-port.js';
import { sampleView } from '../../show/metrics/views.js';
import { anyPort, request, serve } from './harness.js';

const resultsOf = (text) => text.slice(0, text.indexOf('# HELP kube_bench_scans_total'));

test('/metrics is the same text with gzip and without', async (t) => {
  const { url, scrape } = await serve(t);
  await scrape.follow(sampleView());
  const plain = await request(`${url}/metrics`);
  const gzip = await request(`${url}/metrics?x=1`, { headers: { 'Accept-Encoding': 'gzip' } });

  t.is(plain.headers['content-type'], 'text/plain; version=0.0.4; charset=utf-8');
  t.is(Number(plain.headers['content-length']), plain.body.length);
  t.regex(resultsOf(plain.text), /^kube_bench_nodes\{state="fresh"} 2$/m);
  t.is(resultsOf(gunzipSync(gzip.body).toString()), resultsOf(plain.text));
});

test('gzip is sent only to a client that accepts it', async (t) => {
  const { url } = await serve(t);
  const cases = {
    'deflate, GZIP': 'gzip',
    'zstd, gzip;q=0.5': 'gzip',
    '*': 'gzip',
    'gzip;q=0': undefined,
    br: undefined,
  };
  for (const [accepted, sent] of Object.entries(cases)) {
    const { headers } = await request(`${url}/metrics`, { headers: { 'Accept-Encoding': accepted } });
    t.is(headers['content-encoding'], sent, accepted);
  }
});

test('/metrics answers HEAD, and refuses POST', async (t) => {
  const { url } = await serve(t);
  t.like(await request(`${url}/metrics`, { method: 'HEAD' }), { status: 200, text: '' });
  t.like(await request(`${url}/metrics`, { method: 'POST' }), {
    status: 405,
    headers: { allow: 'GET, HEAD' },
  });
});

test('the daemon is healthy and can be scraped before it is ready', async (t) => {
  let ready = false;
  const { url } = await serve(t, { ready: () => ready });
  t.like(await request(`${url}/healthz`), { status: 200 });
  t.like(await request(`${url}/metrics`), { status: 200 });
  t.like(await request(`${url}/readyz`), { status: 503 });
  ready = true;
  t.like(await request(`${url}/readyz`), { status: 200 });
});

test('without access control, the page is on its own address only', async (t) => {
  const { url, uiUrl, logged } = await serve(t);
  t.like(await request(`${uiUrl}/api/v1/summary`), { text: 'page /api/v1/summary for anyone' });
  t.like(await request(`${url}/api/v1/summary`), { status: 404 });
  t.deepEqual(
    logged.lines.map((line) => line.url),
    [`${url}/metrics`, `${uiUrl}/`],
  );
});

test('with access control, all but the probes is judged by token, method and path', async (t) => {
  const asked = [];
  const access = async (question) => (asked.push(question), Number(question.authorization ?? 401));
  const { url, uiUrl } = await serve(t, { access, uiListen: 'off', profiling: true });
  const as = (authorization, path, method) => request(url + path, { method, headers: { authorization } });

  t.is(uiUrl, undefined);
  for (const path of ['/healthz', '/readyz']) t.like(await request(url + path), { status: 200 });
  t.deepEqual(asked, []);
  for (const path of ['/metrics', '/', '/healthz/../metrics']) {
    t.like(await request(url, { path }), { status: 401, headers: { 'www-authenticate': 'Bearer' } });
    t.like(await as('403', path), { status: 403 });
    t.like(await as('503', path), { status: 503 });
  }
  t.regex((await as('200', '/metrics')).text, /kube_bench_exporter_leader 1/);
  t.like(await as('200', '/debug/profile/cpu'), { text: 'page /debug/profile/cpu for a user' });
  t.like(await as('200', '/api/v1/scans?a=1', 'POST'), { text: 'page /api/v1/scans for a user' });
  t.deepEqual(asked.at(-1), { authorization: '200', method: 'POST', path: '/api/v1/scans' });
});

test('a review that throws lets nobody in', async (t) => {
  const { url, logged } = await serve(t, { access: () => Promise.reject(new Error('a bug')) });
  t.like(await request(`${url}/metrics`), { status: 500, text: 'Internal Server Error' });
  t.deepEqual(logged.at('error'), ['A request failed']);
});

test('the page is loaded when it is first asked for, and again only if that failed', async (t) => {
  let loads = 0;
  const ui = async () =>
    ++loads === 1 ? Promise.reject(new Error('no file')) : (ctx) => (ctx.body = 'page');
  const { url, uiUrl } = await serve(t, { ui });
  await request(`${url}/metrics`);
  t.is(loads, 0);
  for (const status of [500, 200, 200]) t.like(await request(uiUrl), { status });
  t.is(loads, 2);
});

async function occupy(t, port) {
  const squatter = createServer().listen(port, anyPort.host);
  t.teardown(() => squatter.close());
  // A port that is taken already serves as well.
  await once(squatter, 'listening').catch(() => {});
  return { ...anyPort, port };
}

test('a port that is taken is an error that names the option, and the other port is let go', async (t) => {
  const taken = await occupy(t, await freePort());
  const listen = { ...anyPort, port: await freePort() };
  const failure = (flag) => ({
    instanceOf: ExpectedError,
    message: `Cannot listen on 127.0.0.1:${taken.port}: another process is using that port. Choose another address with ${flag}`,
  });
  await t.throwsAsync(serve(t, { listen: taken }), failure('--listen'));
  await t.throwsAsync(serve(t, { listen, uiListen: taken }), failure('--ui-listen'));
  await t.notThrowsAsync(serve(t, { listen }));
});

test("when the page's default port is taken, the page moves and the log says where", async (t) => {
  const { uiListen } = optionsSchema.parse({});
  await occupy(t, uiListen.port);
  const { uiUrl, logged } = await serve(t, { uiListen });
  t.deepEqual(logged.at('warn'), [
    `Port 9981 is taken, so the page is at ${uiUrl}/ instead. Choose a port with --ui-listen`,
  ]);
  t.like(await request(uiUrl), { status: 200 });
});
