import { execa } from 'execa';
import { programPath } from '../../../tools/sandbox/programs.js';
import { startPrometheus } from '../../../tools/sandbox/prometheus.js';
import { request, serve } from '../../run/http/harness.js';
import { eventually } from '../../support/eventually.js';
import { testNeeding } from '../../support/needs.js';
import { Scrape } from '../../support/series.js';
import { awkwardText, sampleView } from './views.js';

const test = await testNeeding('prometheus', 'promtool');

test('promtool finds no fault in a whole scrape, and no label is one that Prometheus adds', async (t) => {
  const { url, scrape } = await serve(t);
  await scrape.follow(sampleView());
  const { text } = await request(`${url}/metrics`);
  const lint = await execa(await programPath('promtool'), ['check', 'metrics'], {
    input: text,
    reject: false,
    all: true,
  });
  t.like(lint, { exitCode: 0, all: '' });
  t.notRegex(text, /[{,](job|instance|namespace|pod|service|container|endpoint)="/);
});

test('Prometheus reads every series, and quotes, backslashes and line breaks stay text', async (t) => {
  const { url, scrape } = await serve(t);
  await scrape.follow(sampleView());
  const prometheus = await startPrometheus({ targets: [new URL(url).host] });
  t.teardown(prometheus.stop);

  const first = (expression) => eventually(async () => (await prometheus.query(expression))[0]);
  const { labels } = await first('kube_bench_control_info{control="4.2.1"}');
  t.is(labels.remediation, `Edit the file. ${awkwardText}`);
  t.is((await first('kube_bench_node_info{node="windows"}')).labels.os_image, 'Windows "Server"\n2025\\');

  const { series } = new Scrape((await request(`${url}/metrics`)).text);
  const ours = series.filter(({ name }) => name.startsWith('kube_bench_'));
  t.is((await first('count({__name__=~"kube_bench_.*"})')).value, ours.length);
});
