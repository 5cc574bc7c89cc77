import test from 'ava';
import { eventually } from '../../support/eventually.js';
import { request, serve } from './harness.js';

test.serial('CPU and heap profiles are files in the formats of V8', async (t) => {
  const { uiUrl } = await serve(t, { profiling: true });
  const cpu = await request(`${uiUrl}/debug/profile/cpu?seconds=0.05`);
  t.regex(cpu.headers['content-disposition'], /\.cpuprofile"$/);
  t.is(JSON.parse(cpu.text).nodes[0].callFrame.functionName, '(root)');
  const heap = await request(`${uiUrl}/debug/profile/heap?seconds=0.05`);
  t.is(JSON.parse(heap.text).head.callFrame.functionName, '(root)');
});

test.serial('one profile is taken at a time, and ends when its client leaves', async (t) => {
  const { uiUrl } = await serve(t, { profiling: true });
  const leaving = new AbortController();
  const profile = (seconds, signal) => request(`${uiUrl}/debug/profile/cpu?seconds=${seconds}`, { signal });
  const rivals = [profile(300, leaving.signal), profile(300, leaving.signal)];
  t.like(await Promise.race(rivals), { status: 409 });
  leaving.abort();
  await Promise.allSettled(rivals);
  await eventually(async () => (await profile(0.01)).status === 200);
});

test('profiles are off unless asked for, and never on the metrics address', async (t) => {
  const [off, on] = [await serve(t), await serve(t, { profiling: true })];
  t.like(await request(`${off.uiUrl}/debug/profile/cpu`), { text: 'page /debug/profile/cpu for anyone' });
  t.like(await request(`${on.url}/debug/profile/cpu`), { status: 404 });
});

test('a foreign host and a wrong length are refused', async (t) => {
  const { uiUrl } = await serve(t, { profiling: true, uiHost: ['ours.example'] });
  const profile = (seconds, host) =>
    request(`${uiUrl}/debug/profile/heap?seconds=${seconds}`, { headers: { host } });
  t.like(await profile(1, 'theirs.example'), { status: 403 });
  for (const seconds of ['0', '-1', '301', 'soon', ''])
    t.like(await profile(seconds, 'ours.example'), { status: 400 });
});
