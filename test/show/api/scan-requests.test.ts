import test from 'ava';
import { Cluster, now } from '../report/cluster.js';
import { eventually } from '../../support/eventually.js';
import { serveUi } from './serve-ui.js';

async function served(t, options = {}) {
  const cluster = new Cluster();
  for (const name of ['a', 'b', 'c']) await cluster.add(name);
  await cluster.add('windows', { sample: false, skip: 'not_linux' });
  await cluster.add('down', { ready: false });
  return { cluster, api: await serveUi(t, cluster, options) };
}

test('progress follows the view: a new result, a failure, a node that went', async (t) => {
  const { cluster, api } = await served(t);
  t.is((await api.get('scans')).state, 'idle');
  t.like(await api.scan(), { status: 202, body: { state: 'running', total: 3, done: 0, merged: false } });
  await cluster.add('a', { age: 0 });
  await cluster.add('b', { failure: 'timeout' });
  t.like(await api.get('scans'), {
    state: 'running',
    done: 2,
    failed: { names: ['b'] },
    pending: { names: ['c'] },
  });
  cluster.delete('c');
  t.like(await api.get('scans'), { state: 'finished', total: 2, done: 2 });
});

test('repeats are merged, and cost nothing against the limit', async (t) => {
  const { api } = await served(t);
  await api.scan(['a', 'a']);
  await api.scan(['a', 'b']);
  const answers = await Promise.all(
    Array.from({ length: 30 }, (_, index) => api.scan(index % 2 ? ['a'] : undefined)),
  );
  t.deepEqual(new Set(answers.map(({ status }) => status)), new Set([202]));
  t.deepEqual(api.requested, [['a'], ['b'], undefined]);
});

test('a node that is done can be asked for again while others still run', async (t) => {
  const { cluster, api } = await served(t);
  await api.scan();
  await cluster.add('a', { age: 0 });
  t.like((await api.scan(['a'])).body, { merged: false, total: 3, done: 0 });
  t.deepEqual(api.requested, [undefined, ['a']]);
});

test('a request that led to nothing is passed on again, and at last called stalled', async (t) => {
  const { cluster, api } = await served(t);
  await api.scan();
  cluster.setContext({ at: now + 61_000 });
  t.false((await api.scan()).body.merged);
  cluster.setContext({ at: now + 20 * 60_000 });
  t.is((await api.get('scans')).state, 'stalled');
});

test('the eleventh new request in a minute is told when to come back', async (t) => {
  const { cluster, api } = await served(t);
  const answers = [];
  for (let age = 11; age > 0; age--) {
    answers.push(await api.scan(['a']));
    await cluster.add('a', { age });
  }
  t.deepEqual(
    answers.map(({ status }) => status),
    [...Array(10).fill(202), 429],
  );
  t.is(answers[10].headers.get('retry-after'), '60');
  t.is(api.requested.length, 10);
});

test('a node that is unknown, skipped or not ready is refused, and nothing is started', async (t) => {
  const { api } = await served(t);
  t.like(await api.scan(['a', 'nobody']), { status: 404 });
  t.like(await api.scan(['windows']), {
    status: 409,
    body: { error: 'Node windows cannot be scanned: not_linux.' },
  });
  t.like(await api.scan(['down']), {
    status: 409,
    body: { error: 'Node down cannot be scanned: not_ready.' },
  });
  t.deepEqual(api.requested, []);
});

test('a request that cannot be passed on says why, and does not swallow the next', async (t) => {
  let tries = 0;
  const { api } = await served(t, {
    requestScan: () => (tries++ ? Promise.resolve() : Promise.reject(new Error('no API server'))),
  });
  t.like(await api.scan(), { status: 503, body: { error: 'The scan could not be started: no API server' } });
  t.like(await api.scan(), { status: 202, body: { merged: false, state: 'running' } });
});

test('a rereading is answered at once, and finishes though it brought nothing new', async (t) => {
  let finish;
  const { api } = await served(t, {
    rescansAlwaysDiffer: false,
    requestScan: () => new Promise((resolve) => (finish = resolve)),
  });
  t.is((await api.scan()).body.state, 'running');
  finish();
  await eventually(async () => (await api.get('scans')).state === 'finished');
  t.is((await api.get('scans')).done, 3);
});
