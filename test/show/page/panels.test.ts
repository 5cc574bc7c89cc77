import { coversNode } from '../../../src/decide/waivers/covers.js';
import { noPast } from '../../../src/decide/view/past.js';
import { offender, privileged } from '../../decide/view/decided.js';
import { testNeeding } from '../../support/needs.js';
import { decidedCluster } from '../api/decided-cluster.js';
import { filledIn } from '../api/filled-in.js';
import { control, HandView, nodeView, regression } from '../metrics/views.js';
import { Cluster, hour, now, troubledCluster } from '../report/cluster.js';
import { refresh, texts, useVisits } from './visit.js';

const test = await testNeeding('chromium');
const visit = useVisits(test);

test.serial(
  "a waiver is for the node in view unless one chooses more, also in the node's panel",
  async (t) => {
    const cluster = new Cluster();
    for (const name of ['general-1', 'general-2', 'gpu-1'])
      await cluster.add(name, { group: name.slice(0, -2) });
    const { api, page } = await visit(t, cluster, '?nodes=general-1&control=4.1.9');
    const waived = async () => {
      const [waiver] = filledIn('waivers', await page.locator('.snippet').textContent());
      return [...cluster.nodes.values()]
        .filter(({ node }) => coversNode(waiver, node))
        .map(({ name }) => name);
    };
    await page.getByText('Waive it').click();
    t.deepEqual(await waived(), ['general-1']);
    await page.getByLabel('All of group general').check();
    t.deepEqual(await waived(), ['general-1', 'general-2']);
    await page.getByLabel('Every node').check();
    t.is((await waived()).length, 3);

    await page.goto(`${api.url}/?node=gpu-1`);
    await page.locator('.result summary').first().click();
    await page.getByText('Waive it').first().click();
    t.deepEqual(await waived(), ['gpu-1']);
  },
);

test.serial(
  'nodes that share evidence keep their own times, and what decides is marked and in sight',
  async (t) => {
    const flags = Array.from({ length: 200 }, (_, index) => `--flag-${index}=value`).join(' ');
    const fields = {
      '4.1.9': {
        actual_value: `${'permissions=600\n'.repeat(80)}kubelet ${flags} --profiling=true ${flags}`,
        expected_result: "'--profiling' is equal to 'false'",
      },
    };
    const cluster = await new Cluster().add('a', { sample: { fields }, age: hour / 2 });
    await cluster.add('b', { sample: { fields }, age: 0 });
    const { page } = await visit(t, cluster, '?control=4.1.9');
    await page
      .getByText('Failing since 2027-01-15 11:30 UTC on a; since 2027-01-15 12:00 UTC on b')
      .waitFor();
    t.deepEqual(await texts(page, 'mark'), ['--profiling=true']);
    const onTop = await page.locator('mark').evaluate((mark) => {
      const [{ x, y }] = mark.getClientRects();
      return document.elementFromPoint(x + 2, y + 2) === mark;
    });
    t.true(onTop);
    await page.getByRole('button', { name: 'Show all of it' }).click();
    await page.getByText(fields['4.1.9'].actual_value).waitFor();
  },
);

test.serial('a refused waiver file and an outage are told of for as long as they last', async (t) => {
  let problem = 'waivers.yaml:9: the id "a" is used twice';
  const { page } = await visit(t, await troubledCluster(), '', { ui: { waiverProblem: () => problem } });
  t.regex(await page.getByRole('alert').textContent(), /waiver file was refused.*used twice/);
  problem = undefined;
  await refresh(page);
  await page.getByRole('alert').waitFor({ state: 'detached' });

  await page.context().setOffline(true);
  await page.getByRole('button', { name: 'Scan now' }).click();
  await page.getByRole('alert').waitFor();
  await page.context().setOffline(false);
  await refresh(page);
  await page.waitForFunction(() => !document.body.textContent.includes('cannot be reached'));
});

test.serial("a node's panel tells of its own scan alone", async (t) => {
  const { page } = await visit(t, await troubledCluster(), '?node=worker-1');
  await page.getByRole('button', { name: 'Scan this node' }).click();
  await page.getByRole('dialog').getByText('Scanning this node').waitFor();
  await page.getByRole('button', { name: 'Close' }).click();
  await page.locator('thead').getByRole('link', { name: 'worker-2' }).click();
  await page.waitForSelector('.result');
  t.deepEqual(await texts(page, 'dialog .banner'), []);
});

test.serial('the verdict is green only once every kubelet is confirmed', async (t) => {
  for (const [kubelet, tone] of [
    ['confirmed', 'passing'],
    ['refused', 'warning'],
  ]) {
    const outcomes = [[control('4.2.1'), 'PASS', false, { rule: 'kubelet-anonymous' }]];
    const { page } = await visit(t, new HandView([nodeView('a', { outcomes, kubelet })]));
    t.is(await page.locator('.card').first().getAttribute('class'), `card ${tone}`);
  }
});

test.serial('who decided, groups, unconfirmed kubelets and reviews are all on the page', async (t) => {
  const { page, faults } = await visit(t, decidedCluster());
  const said = await page.locator('main').innerText();
  for (const words of [
    'The running kubelet of pci-1, pci-2, pci-3 fails 4.2.1, which kube-bench passed',
    'Kubelet settings are unconfirmed on 1 of 5 nodes',
    'On general-2, the kubelet refused the scan pod',
    'nodes/configz',
    'FAIL on all 3 of pci, none of general',
    '1 of 2 manual controls reviewed',
  ])
    t.true(said.includes(words), words);

  await page.getByLabel('Group').selectOption('pci');
  await page.locator('tbody').getByRole('link', { name: '4.2.1' }).click();
  await page.getByText('Decided by the running kubelet; kube-bench said PASS').waitFor();
  t.deepEqual(await texts(page, '.who .name'), ['pci-1', 'pci-2', 'pci-3']);
  await page.keyboard.press('Escape');
  await page.getByRole('link', { name: 'Reviews' }).click();
  await page.getByRole('row', { name: /oidc pass .* 2027-01-01 by security/ }).waitFor();
  t.deepEqual(faults, []);
});

test.serial(
  'offenders go by control or by namespace, each with what to change and its own waiver',
  async (t) => {
    const { page } = await visit(t, decidedCluster(), '?tab=offenders');
    t.deepEqual(await texts(page, '.offenders h2 .id'), ['5.2.2', '5.1.1']);
    await page.getByLabel('Order').selectOption('namespace');
    await page.getByRole('heading', { name: 'shop' }).waitFor();
    t.deepEqual(await texts(page, '.offenders h2'), ['shop', 'Cluster-wide', 'batch']);

    const web = page.locator('.offender', { hasText: 'init container "setup": privileged: true' });
    await web.getByText('Waive it').click();
    t.like(filledIn('waivers', await web.locator('.snippet').textContent()), [
      { scope: { controls: ['5.2.2'], namespaces: ['shop'], objects: ['Deployment/web'] } },
    ]);
    await web.getByRole('link', { name: '5.2.2' }).click();
    await page.getByRole('heading', { name: '3 open offenders, 1 waived' }).waitFor();
  },
);

test.serial(
  'the changes of deleted nodes and of offenders are listed, with no link to nowhere',
  async (t) => {
    const came = { kind: 'offender', at: now, control: privileged, from: 'ABSENT', to: 'WARN' };
    const changes = [
      { node: 'pci-0', group: 'pci', change: regression(control('4.2.1'), now - hour) },
      { node: '_cluster', group: '', change: { ...came, offender: offender('shop', 'Pod/debug') } },
    ];
    const cluster = decidedCluster();
    cluster.setContext({ past: { ...noPast, changes } });
    const { page } = await visit(t, cluster, '?tab=changes');
    const [first, second] = await texts(page, 'tbody tr');
    t.regex(first, /new: Pod\/debug in shop: privileged: true/);
    t.regex(second, /regressed.*pci.*pci-0 \(deleted\)/);
    t.is(await page.getByRole('link', { name: 'pci-0' }).count(), 0);
    await page.getByLabel('Group').selectOption('pci');
    await page.getByRole('row', { name: 'Pod/debug' }).waitFor({ state: 'detached' });
    await page.getByRole('row', { name: 'pci-0' }).waitFor();
  },
);

test.serial('a control that the chosen nodes do not have says so, and leads to its results', async (t) => {
  const { page } = await visit(t, decidedCluster(), '?group=pci&control=5.2.2');
  await page.getByText('There are none.').waitFor();
  t.is(await page.getByText('Waive it').count(), 0);
  await page.getByRole('link', { name: 'This control on all nodes' }).click();
  await page.waitForSelector('dialog .offender');
});

test.serial('objects that were last seen long ago never look free of offenders', async (t) => {
  const objects = { offenders: [], at: now - 5 * hour };
  const { page } = await visit(t, decidedCluster({ objects }), '?tab=offenders');
  t.is((await texts(page, '.headline'))[1], 'Not current');
  t.regex(await page.locator('.view .banner').textContent(), /list is stale/);
});
