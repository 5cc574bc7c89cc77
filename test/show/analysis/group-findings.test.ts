import test from 'ava';
import { groupFindings } from '../../../src/show/analysis/group-findings.js';
import { Cluster, hour } from '../report/cluster.js';

async function groupsOf(cluster, id) {
  const controls = await groupFindings(cluster.snapshot(), cluster.evidence, { of: () => true, variants: 2 });
  return controls.find(({ control }) => control === id).findings;
}

test('nodes with the same result and evidence are one group, failing since the earliest', async (t) => {
  const cluster = new Cluster();
  await cluster.add('a', { sample: { statuses: { '4.1.9': 'PASS' } } });
  await cluster.add('b');
  await cluster.add('c', { age: hour / 2 });
  t.like(await groupsOf(cluster, '4.1.9'), [
    { status: 'FAIL', nodes: ['b', 'c'], failingSince: '2027-01-15T11:30:00.000Z' },
    { status: 'PASS', nodes: ['a'] },
  ]);
});

test('past the limit evidence is left out, but no node is, and a failure keeps its own', async (t) => {
  const cluster = new Cluster();
  for (const node of ['a', 'b', 'c', 'd']) await cluster.add(node, { sample: { node } });
  await cluster.add('e', { sample: { node: 'a' } });
  await cluster.add('f', { sample: { statuses: { '4.2.1': 'FAIL' } } });
  const groups = await groupsOf(cluster, '4.2.1');
  t.deepEqual(
    groups.map(({ status, nodes, evidence, evidenceOmitted }) => [
      status,
      nodes.join(),
      !!evidence,
      !!evidenceOmitted,
    ]),
    [
      ['FAIL', 'f', true, false],
      ['PASS', 'a,e', true, false],
      ['PASS', 'b', true, false],
      ['PASS', 'c,d', false, true],
    ],
  );
});

test('nodes that share evidence do not share the time since when they fail', async (t) => {
  const cluster = await (await new Cluster().add('b')).add('c', { age: hour / 2 });
  t.deepEqual((await groupsOf(cluster, '4.1.9'))[0].failingSinceByNode, {
    b: '2027-01-15T11:56:00.000Z',
    c: '2027-01-15T11:30:00.000Z',
  });
  t.regex(await cluster.report('table'), /Failing since \S+ 11:30 UTC on c; since \S+ 11:56 UTC on b/);
});
