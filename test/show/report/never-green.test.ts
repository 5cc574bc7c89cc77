import test from 'ava';
import { parse } from 'csv-parse/sync';
import { formatNames } from '../../../src/show/report/formats.js';
import { allPass, Cluster, hour, refused, troubledCluster } from './cluster.js';

const passing = { sample: { statuses: allPass } };

/** What a pipeline or a reader would take from each format. */
async function looksGreen(cluster) {
  const says = async (format) => (await cluster.report(format)).includes('No control fails');
  const rows = parse(await cluster.report('csv'), { bom: true, columns: true });
  return {
    table: await says('table'),
    markdown: await says('markdown'),
    html: await says('html'),
    json: JSON.parse(await cluster.report('json')).verdict === 'passing',
    csv: rows.every(({ status }) => status === 'PASS' || status === 'SKIPPED'),
    junit: !/<(failure|error)/.test(await cluster.report('junit')),
    sarif: JSON.parse(await cluster.report('sarif')).runs[0].results.length === 0,
  };
}

test('a cluster that passes, with a skipped node, is green in every format', async (t) => {
  const cluster = await new Cluster().add('a', passing);
  await cluster.add('windows', { sample: false, skip: 'not_linux' });
  for (const [format, green] of Object.entries(await looksGreen(cluster))) t.true(green, format);
});

const doubts = {
  'a stale node': (cluster) => cluster.add('b', { ...passing, age: 2 * hour }),
  'an unscanned node': (cluster) => cluster.add('b', { sample: false }),
  'cluster-wide checks that never ran': (cluster) => cluster.add('_cluster', { sample: false }),
  'a list of nodes that could not be read': (cluster) => cluster.setContext({ nodesKnown: false }),
  'a refused audit': (cluster) =>
    cluster.add('b', { sample: { statuses: allPass, fields: { '4.2.1': refused } } }),
};
for (const [doubt, cause] of Object.entries(doubts)) {
  test(`${doubt} is green in no format`, async (t) => {
    const cluster = await new Cluster().add('a', passing);
    await cause(cluster);
    for (const [format, green] of Object.entries(await looksGreen(cluster))) t.false(green, format);
  });
}

test('every format names the cluster, the day, the benchmark and the image', async (t) => {
  const cluster = await troubledCluster();
  for (const format of formatNames) {
    const text = await cluster.report(format);
    for (const fact of ['prod-eu', '2027-01-15', 'cis-1.12', 'kube-bench:v0.15.6']) {
      t.true(text.includes(fact), `${format}: ${fact}`);
    }
  }
});

test('a filter on status hides no gap in coverage', async (t) => {
  const cluster = await troubledCluster();
  for (const format of formatNames.filter((name) => name !== 'kube-bench')) {
    const text = await cluster.report(format, { status: ['ERROR'] });
    for (const fact of ['worker-4', 'timeout', 'worker-5', 'image_pull', 'windows-1', 'not_linux']) {
      t.true(text.includes(fact), `${format}: ${fact}`);
    }
  }
});
