// What people decide, from the draft to the daemon's metrics.
import { writeFileSync } from 'node:fs';
import { testNeeding } from '../../support/needs.js';
import { useSandbox } from '../../support/sandbox.js';
import { tempFile } from '../../support/temp.js';
import { freshNodes, is, scenario, statusOf } from './scenario.js';

const test = await testNeeding('control-plane');
const sandbox = useSandbox(test);

const inDays = (days: number) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
const inPool = (name: string) => ({ name, labels: { 'karpenter.sh/nodepool': name.split('-')[0]! } });
const fails = { sample: { statuses: { '4.2.6': 'FAIL' } } } as const;

test.serial("a drafted waiver holds through its pool's replacement, and covers no other pool", async (t) => {
  const pci = ['pci-1', 'pci-2'].map((name) => ({ ...inPool(name), does: fails }));
  const { run, serve } = await scenario(t, sandbox, [...pci, inPool('general-1')]);
  await run('scan');
  const draft = await run('waivers', 'draft');
  t.is(draft.exitCode, 0, draft.stderr);
  const daemon = await serve('--waivers', tempFile('waivers.yaml', draft.stdout.replaceAll('TODO', 'ours')));

  const next = ['pci-3', 'pci-4', 'general-2', 'pcix-1'];
  for (const name of next) sandbox.kubelets.behave(name, fails);
  await sandbox.nodes.delete('pci-1', 'pci-2');
  await sandbox.nodes.add(...next.map(inPool));

  const scrape = await daemon.until(freshNodes(5));
  t.deepEqual(
    next.map((node) => statusOf(scrape, node, '4.2.6')),
    ['WAIVED', 'WAIVED', 'FAIL', 'FAIL'],
  );
});

test.serial('a review changes no measured result, and lapses the day after it expires', async (t) => {
  const reviewUntil = (expires: string) => `reviews:
  - { id: all, controls: ['*'], benchmark: cis-1.12, verdict: pass, reason: Looked at, reviewer: security,
      reviewed: ${inDays(-30)}, expires: ${expires} }
`;
  const file = tempFile('waivers.yaml', 'reviews: []\n');
  const { serve } = await scenario(t, sandbox, [{ name: 'master', role: 'control-plane' }]);
  const daemon = await serve('--waivers', file);
  const statuses = (scrape) =>
    Object.fromEntries(
      scrape.all('kube_bench_control_status').map(({ labels }) => [labels.control, labels.status]),
    );
  const first = await daemon.until(freshNodes(1));
  const measured = statuses(first);
  const manual = first
    .all('kube_bench_control_info', { check: 'manual' })
    .map(({ labels }) => labels.control);
  t.like(measured, { '3.1.1': 'WARN', '4.1.1': 'FAIL', '1.2.1': 'WARN' });
  t.deepEqual([manual.includes('3.1.1'), manual.includes('1.2.1')], [true, false]);

  writeFileSync(file, reviewUntil(inDays(1)));
  const reviewed = await daemon.until((scrape) => is(statusOf(scrape, 'master', '3.1.1'), 'PASS'));
  t.deepEqual(statuses(reviewed), { ...measured, ...Object.fromEntries(manual.map((id) => [id, 'PASS'])) });

  writeFileSync(file, reviewUntil(inDays(-1)));
  const lapsed = await daemon.until((scrape) => is(statusOf(scrape, 'master', '3.1.1'), 'WARN'));
  t.deepEqual(statuses(lapsed), measured);
  t.true(lapsed.value('kube_bench_review_expiry_timestamp_seconds', { review: 'all' })! <= Date.now() / 1000);
});
