import { setImmediate } from 'node:timers/promises';
import test from 'ava';
import { KubeError } from '../../../src/core/kube/api.js';
import { noHistory } from '../../../src/core/model/history.js';
import { decodeHistory, encodeHistory } from '../../../src/keep/store/history-format.js';
import { eventsPerMinute, publishNodeEvents } from '../../../src/show/publish/node-events.js';
import { quiet } from '../../keep/store/runs.js';
import { control, HandView, nodeView, now, regression } from '../metrics/views.js';

const anonymous = control('4.2.1');
const regressed = (name) =>
  nodeView(name, { uid: name, outcomes: [[anonymous, 'FAIL']], changes: [regression(anonymous, now)] });

/** The nodes that have got an Event so far. `refusals` holds the status with which a node's next Event fails. */
function start(t, view, loggedUntil = {}, refusals = new Map()) {
  const posted = [];
  const api = {
    async create(_, { involvedObject: { name } }) {
      const status = refusals.get(name);
      if (refusals.delete(name)) throw new KubeError('It failed', status);
      posted.push(name);
    },
  };
  const leading = new AbortController();
  t.teardown(() => leading.abort());
  publishNodeEvents({ api, view, log: quiet, signal: leading.signal }, { ...noHistory, loggedUntil });
  return posted;
}

test.serial('a new leader posts the regressions that were stored after the last one stopped', (t) => {
  const view = new HandView(['posted', 'since', 'first'].map(regressed));
  t.deepEqual(start(t, view, { posted: now, since: now - 1 }), ['since', 'first']);
});

test.serial('Events past the limit of a minute wait their turn', (t) => {
  let time = 0;
  performance.now = () => time;
  t.teardown(() => delete performance.now);
  const names = Array.from({ length: eventsPerMinute + 5 }, (_, index) => `n${index}`);
  const view = new HandView([...names.map(regressed), nodeView('last', { uid: 'last', outcomes: [] })]);
  const posted = start(t, view);
  t.is(posted.length, eventsPerMinute);
  time += 61_000;
  view.set(regressed('last'));
  t.deepEqual(posted, [...names, 'last']);
});

test.serial('an Event that meets an outage is posted later, and one that is forbidden is not', async (t) => {
  const refusals = new Map(Object.entries({ forbidden: 403, unanswered: 0, unavailable: 503 }));
  const view = new HandView([...refusals.keys()].map(regressed));
  view.set(nodeView('last', { uid: 'last', outcomes: [] }));
  const posted = start(t, view, {}, refusals);
  await setImmediate();
  view.set(regressed('last'));
  t.deepEqual(posted, ['unanswered', 'unavailable', 'last']);
});

test.serial('the next leader posts the Events that were waiting or unanswered, and no others', async (t) => {
  const names = Array.from({ length: eventsPerMinute + 2 }, (_, index) => `n${index}`);
  const view = new HandView(names.map(regressed));
  const logged = { ...noHistory, loggedUntil: Object.fromEntries(names.map((name) => [name, now])) };
  async function lead(history, unanswered) {
    const posted = [];
    const create = (_, { involvedObject: { name } }) =>
      name === unanswered ? new Promise(() => {}) : posted.push(name);
    const leading = new AbortController();
    const note = publishNodeEvents({ api: { create }, view, log: quiet, signal: leading.signal }, history);
    await setImmediate();
    leading.abort();
    return { posted, history: decodeHistory(encodeHistory(note({ ...history, ...logged }))) };
  }

  const first = await lead(noHistory, 'n3');
  const second = await lead(first.history);
  t.deepEqual(second.posted, ['n3', ...names.slice(-2)]);
  t.deepEqual(second.history, logged);
});
