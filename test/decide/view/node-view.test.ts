import test from 'ava';
import fc from 'fast-check';
import { LiveView } from '../../../src/decide/view/live-view.js';
import { viewNode } from '../../../src/decide/view/node-view.js';
import { viewResults } from '../../../src/decide/view/results.js';
import { failed, good, node, noon, recordAfter } from '../../keep/store/runs.js';

const minute = 60_000;
const policy = {
  staleAfter: 45 * minute,
  clusterStaleAfter: 600 * minute,
  waivers: [],
  reviews: [],
  enforce: [],
};
const waiver = (endsAt) => ({ id: 'w', endsAt, scope: { controls: ['*'] } });
const statusesOf = ({ findings }) => findings.map(({ status }) => status);
const record = recordAfter([
  good(noon, { a: 'PASS', b: 'FAIL', c: 'WARN', d: ['WARN', { manual: true }], e: 'ERROR', f: 'INFO' }),
]);

test('a result says when it will go stale, and then does', (t) => {
  t.like(viewNode(node(), record, policy, noon), { state: 'fresh', validUntil: noon + 45 * minute });
  t.like(viewNode(node('a', { ready: false }), record, policy, noon + 45 * minute), {
    state: 'stale',
    reason: 'not_ready',
  });
});

test('a node that is not ready and has no result is joining for ten minutes', (t) => {
  const joining = node('a', { ready: false, createdAt: noon });
  t.like(viewNode(joining, undefined, policy, noon), {
    state: 'skipped',
    reason: 'not_ready',
    validUntil: noon + 10 * minute,
  });
  t.like(viewNode(joining, undefined, policy, noon + 10 * minute), {
    state: 'unscanned',
    reason: 'not_ready',
  });
});

test("a node made anew does not inherit its predecessor's result", (t) => {
  t.like(viewNode(node('a', { uid: 'new' }), record, policy, noon), { state: 'unscanned', findings: [] });
});

test('a waiver covers FAIL, WARN and ERROR, and at its end they return', (t) => {
  const waived = { ...policy, waivers: [waiver(noon + minute)] };
  const during = viewNode(node(), record, waived, noon);
  t.deepEqual(statusesOf(during), ['PASS', 'WAIVED', 'WAIVED', 'WAIVED', 'WAIVED', 'INFO']);
  t.deepEqual(statusesOf(viewNode(node(), record, waived, during.validUntil)), [
    'PASS',
    'FAIL',
    'WARN',
    'WARN',
    'ERROR',
    'INFO',
  ]);
});

test('enforce makes a FAIL of an automated WARN only', (t) => {
  const view = viewNode(node(), record, { ...policy, enforce: ['*'] }, noon);
  t.deepEqual(statusesOf(view), ['PASS', 'FAIL', 'FAIL', 'WARN', 'ERROR', 'INFO']);
});

function resultsOf(nodes, records, more = {}) {
  return { cluster: 'c', inventory: { nodes, known: true, ...more }, records, policy: () => policy };
}

test('a stale PASS is not counted, and a stale FAIL is', (t) => {
  const view = viewResults(resultsOf(new Map([['a', node()]]), new Map([['a', record]])), noon + 45 * minute);
  t.like(view.controls, [{ counts: { PASS: 0 }, stalePasses: 1 }, { counts: { FAIL: 1 } }]);
});

test('stored results stay until their node is known to be gone', (t) => {
  const records = new Map([
    ['a', record],
    ['_cluster', { ...record, node: '_cluster' }],
  ]);
  const namesWith = (inventory) =>
    viewResults(resultsOf(new Map(), records, inventory), noon).nodes.map(({ name }) => name);
  t.deepEqual(namesWith({ known: false }), ['_cluster', 'a']);
  t.deepEqual(namesWith({ rulesOutClusterScan: false }), ['_cluster']);
  t.deepEqual(namesWith({ rulesOutClusterScan: true }), []);
});

test('a listener hears nothing after its term has ended', async (t) => {
  const [stop, term] = [new AbortController(), new AbortController()];
  t.teardown(() => stop.abort());
  const live = new LiveView(resultsOf(new Map([['a', node()]]), new Map()), stop.signal);
  const heard = [];
  live.onNodeChange((name) => heard.push(name), term.signal);
  await live.update('a');
  term.abort();
  await live.update('a');
  t.deepEqual(heard, ['a']);
});

test('a view that is kept current equals one made from scratch', async (t) => {
  const step = fc.tuple(
    fc.constantFrom('a', 'b', 'c'),
    fc.constantFrom('PASS', 'FAIL', 'old', 'failed', 'deleted'),
    fc.constantFrom('x', 'y'),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 20 }), async (steps) => {
      const results = resultsOf(new Map(), new Map());
      const stop = new AbortController();
      const live = new LiveView(results, stop.signal);
      await live.update();
      for (const [name, event, remediation] of steps) {
        const scan = good(event === 'old' ? noon : Date.now(), {
          a: [event === 'FAIL' ? event : 'PASS', { remediation }],
        });
        results.records.set(
          name,
          recordAfter([event === 'failed' ? failed('x') : scan], { node: node(name) }),
        );
        results.inventory.nodes.set(name, node(name));
        if (event === 'deleted') results.inventory.nodes.delete(name);
        await live.update(name);
      }
      const snapshot = live.snapshot();
      t.deepEqual(snapshot, viewResults(results, snapshot.at));
      stop.abort();
    }),
    { seed: 1, numRuns: 50 },
  );
});
