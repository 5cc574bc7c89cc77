import test from 'ava';
import { nodes } from '../../../src/core/kube/collections.js';
import { ServerClock } from '../../../src/core/kube/server-clock.js';
import { mockApi } from './mock-server.js';

const noon = Date.UTC(2026, 0, 1, 12);
const hour = 3_600_000;

function world(ahead) {
  const state = { ahead, elapsed: 0 };
  const clock = new ServerClock(
    () => noon + state.elapsed + state.ahead,
    () => state.elapsed,
  );
  const error = () => clock.now() - (noon + state.elapsed);
  function ask(there, back) {
    const sentAt = state.elapsed;
    const date = new Date(noon + sentAt + there).toUTCString();
    state.elapsed += there + back;
    clock.observe(date, sentAt);
  }
  return { state, clock, error, ask };
}

test('a clock that is right is left alone, however slow the answers', (t) => {
  const { clock, ask } = world(0);
  t.is(clock.skew, undefined);
  for (const delay of [3, 900, 14_000]) for (const other of [1, 700, 9000]) ask(delay, other);
  t.is(clock.skew, 0);
});

test('a wrong clock is corrected to a second by the first answer, and better by later ones', (t) => {
  for (const ahead of [hour, -hour]) {
    const { clock, error, ask } = world(ahead);
    ask(400, 5);
    t.is(error(), -405);
    for (let count = 0; count < 30; count++) ask(95, 5);
    t.true(error() <= 0 && error() > -110);
    t.is(clock.skew, ahead - error());
  }
});

test("a step of the machine's clock moves the skew, and not the time", (t) => {
  const { state, clock, error, ask } = world(0);
  ask(5, 5);
  Object.assign(state, { ahead: -hour, elapsed: 60_000 });
  t.deepEqual([error(), clock.skew], [0, -hour]);
});

test("the time comes from the API server's answers, and not from a load balancer's errors", async (t) => {
  const { api } = await mockApi(t, (response, _request, count) =>
    response.writeHead(count === 1 ? 502 : 200, { date: new Date(noon).toUTCString() }).end('{}'),
  );
  await t.throwsAsync(api.get(nodes, 'a', { retries: 0 }));
  t.is(api.clockSkew, undefined);
  await api.get(nodes, 'a');
  t.true(Math.abs(api.now() - noon) < 60_000);
});
