import { parse } from 'csv-parse/sync';
import { sampleOutput } from '../../../tools/samples/output.js';
import { refused, unitModeWaiver } from '../report/cluster.js';
import { runCli } from '../../support/cli.js';
import { startDaemon } from '../../support/daemon.js';
import { testNeeding } from '../../support/needs.js';
import { tempFile, tempFolder } from '../../support/temp.js';
import { useBrowser } from './browser.js';

const test = await testNeeding('chromium');
const open = useBrowser(test);

const ids = ['4.1.1', '4.1.2', '4.1.3', '4.1.4', '4.2.1', '4.2.3'];
/** By control, in the order above: a waiver, a pass, an enforced WARN, a WARN, a FAIL on one node, a refused audit. */
const truth = {
  a: ['WAIVED', 'PASS', 'FAIL', 'WARN', 'PASS', 'ERROR'],
  b: ['WAIVED', 'PASS', 'FAIL', 'WARN', 'FAIL', 'PASS'],
};
const worst = ['WAIVED', 'PASS', 'FAIL', 'WARN', 'FAIL', 'ERROR'];

const byNode = (statusOf) =>
  Object.fromEntries(['a', 'b'].map((node) => [node, ids.map((id) => statusOf(node, id))]));
const firstMatch = (text, pattern) =>
  ids.map((id) => new RegExp(pattern(id.replaceAll('.', '\\.')), 'm').exec(text)?.[1]);

test('metrics, status, every report, the API and the page agree', async (t) => {
  const input = tempFolder({
    'a.json': sampleOutput({ fields: { '4.2.3': refused } }),
    'b.json': sampleOutput({ statuses: { '4.2.1': 'FAIL' } }),
  });
  const waivers = tempFile(
    'waivers.yaml',
    JSON.stringify({ waivers: [{ ...unitModeWaiver, expires: '2099-01-01' }] }),
  );
  const reading = ['--waivers', waivers, '--enforce', '4.1.3'];
  const options = ['--input', input, ...reading];
  const report = async (format) => (await runCli(['report', ...options, '--format', format])).stdout;
  const daemon = await startDaemon(options);
  t.teardown(daemon.stop);

  const scrape = await daemon.until((latest) => latest.value('kube_bench_nodes', { state: 'fresh' }) === 2);
  t.deepEqual(
    byNode((node, control) => scrape.one('kube_bench_control_status', { node, control }).labels.status),
    truth,
    'metrics',
  );

  const verdicts = (await runCli(['status', ...options, '--json', ...ids])).stdout
    .split('\n')
    .map((line) => JSON.parse(line));
  t.deepEqual(
    verdicts.map(({ status }) => status),
    worst.with(0, 'WARN'),
    'status',
  );
  const comment = (id) => verdicts.find(({ control }) => control === id).comment;
  t.deepEqual(
    byNode((node, id) => new RegExp(`^${node}: (\\w+)`, 'm').exec(comment(id))[1]),
    truth,
    'status',
  );

  const json = JSON.parse(await report('json'));
  const groups = (id) => json.controls.find(({ control }) => control === id).findings;
  t.deepEqual(
    byNode((node, id) => groups(id).find(({ nodes }) => nodes.includes(node)).status),
    truth,
    'json',
  );
  for (const [status, count] of Object.entries(json.resultCounts)) {
    t.is(
      scrape.all('kube_bench_control_nodes', { status }).reduce((sum, { value }) => sum + value, 0),
      count,
      status,
    );
  }

  const fromCsv = (csv) => {
    const rows = parse(csv, { bom: true, columns: true });
    return byNode((node, id) => rows.find((row) => row.node === node && row.control === id).status);
  };
  t.deepEqual(fromCsv(await report('csv')), truth, 'csv');
  const merged = await runCli(['report', '--input', '-', ...reading, '--format', 'csv'], {
    input: await report('kube-bench'),
  });
  t.deepEqual(fromCsv(merged.stdout), truth, 'kube-bench');

  const { results } = JSON.parse(await report('sarif')).runs[0];
  const resultOf = (node, id) =>
    results.find(({ ruleId, properties }) => ruleId.endsWith(`/${id}`) && properties.node === node);
  t.deepEqual(
    byNode((node, id) => resultOf(node, id)?.properties.status ?? 'PASS'),
    truth,
    'sarif',
  );

  t.deepEqual(
    firstMatch(await report('table'), (id) => `^([A-Z]+)[a-z ()]* ${id} `),
    worst,
    'table',
  );
  t.deepEqual(
    firstMatch(await report('markdown'), (id) => `^\\| ([A-Z]+)[a-z ()]* \\| ${id} `),
    worst,
    'markdown',
  );
  t.deepEqual(
    firstMatch(await report('html'), (id) => `>([A-Z]+)[^<]*</span></td><td[^>]*>${id}<`),
    worst,
    'html',
  );
  const junit = firstMatch(
    await report('junit'),
    (id) => `name="${id} [^>]*[^/]>\\s*<\\w+ message="([A-Z]+)`,
  );
  t.deepEqual(
    junit.map((status) => status ?? 'PASS'),
    worst,
    'junit',
  );

  const api = async (path) => (await fetch(`${daemon.uiUrl}/api/v1/${path}`)).json();
  const nodes = { a: await api('nodes/a'), b: await api('nodes/b') };
  t.deepEqual(
    byNode((node, id) => nodes[node].results.find(({ control }) => control === id).status),
    truth,
    'API',
  );
  t.like(await api('summary'), { headline: json.headline, resultCounts: json.resultCounts });

  const { page } = await open(t, daemon.uiUrl);
  await page.waitForSelector('.grid');
  const columns = await page.locator('thead a').allTextContents();
  const rows = await page.$$eval('tbody tr', (all) =>
    all.map((row) => [...row.querySelectorAll('.id, td')].map((cell) => cell.textContent)),
  );
  t.deepEqual(
    byNode((node, id) => rows.find(([first]) => first === id)[columns.indexOf(node) + 1]),
    truth,
    'page',
  );
  t.is(await page.locator('.headline').first().textContent(), json.headline);

  await page.getByRole('button', { name: 'Scan now' }).click();
  await page.getByText('2 scans ended').waitFor();
});
