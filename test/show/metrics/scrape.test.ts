import { gunzipSync } from 'node:zlib';
import test from 'ava';
import { scrapeOf } from '../../run/http/harness.js';
import { eventually } from '../../support/eventually.js';
import { Scrape } from '../../support/series.js';
import { control, HandView, nodeView, sampleView, waiver } from './views.js';

const read = async (scrape) => new Scrape(gunzipSync(Buffer.concat((await scrape.body()).gzip)).toString());

test("only the exporter's own metrics are there until the view is, and then all of it at once", async (t) => {
  const { scrape } = scrapeOf(t);
  const before = await read(scrape);
  t.is(before.value('kube_bench_exporter_leader'), 1);
  t.notRegex(before.text, /kube_bench_(node|control|waiver)/);

  await scrape.follow(sampleView());
  t.is((await read(scrape)).all('kube_bench_node_state').length, 6);
});

test('a scrape renders nothing: it is given the body that the last one was', async (t) => {
  const { scrape } = scrapeOf(t);
  await scrape.follow(sampleView());
  t.is(await scrape.body(), await scrape.body());
});

test('nodes that change or go during the first rendering are caught up with', async (t) => {
  const { scrape } = scrapeOf(t);
  const view = sampleView();
  const following = scrape.follow(view);
  view.delete('stale');
  view.set(nodeView('new'));
  await following;
  await eventually(async () => (await read(scrape)).one('kube_bench_node_state', { node: 'new' }));
  t.notRegex((await read(scrape)).text, /node="stale"/);
});

test('totals agree with the series of each node in every body, while results pour in', async (t) => {
  const { scrape } = scrapeOf(t);
  const view = new HandView();
  await scrape.follow(view);
  const outcomes = [[control('4.2.1'), 'FAIL']];
  const pouring = setInterval(() => view.set(nodeView(`n${view.nodes.size}`, { outcomes })), 1);
  t.teardown(() => clearInterval(pouring));

  const seen = new Set();
  await eventually(async () => {
    const body = await read(scrape);
    const failing = body.all('kube_bench_control_status').length;
    t.is(body.value('kube_bench_control_nodes', { status: 'FAIL' }) ?? 0, failing);
    t.is(body.value('kube_bench_nodes', { state: 'fresh' }), failing);
    return seen.add(failing).size > 3;
  });
});

test('what changes with no node still shows: a counter, a waiver, the first list', async (t) => {
  const { scrape, exporter } = scrapeOf(t);
  const view = new HandView([], { nodesKnown: false });
  await scrape.follow(view);
  const shows = (name, labels, value) =>
    eventually(async () => (await read(scrape)).value(name, labels) === value);

  exporter.countScan('timeout', 600);
  t.true(await shows('kube_bench_scans_total', { result: 'timeout' }, 1));
  view.setContext({ waivers: [waiver('unused', '9.9.9')] });
  t.true(await shows('kube_bench_waiver_matches', { waiver: 'unused' }, 0));
  view.setContext({ nodesKnown: true });
  t.true(await shows('kube_bench_nodes', { state: 'fresh' }, 0));
});
