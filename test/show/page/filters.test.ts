import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { testNeeding } from '../../support/needs.js';
import { allPass, Cluster, troubledCluster, unitModeWaiver } from '../report/cluster.js';
import { texts, useVisits } from './visit.js';

const test = await testNeeding('chromium');
const visit = useVisits(test);

async function downloaded(page, name) {
  await page.getByRole('button', { name: 'Download' }).click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name }).click(),
  ]);
  return readFileSync(await download.path(), 'utf8');
}

test.serial('a download holds what the filters leave, and Back undoes them one by one', async (t) => {
  const { page } = await visit(t, await troubledCluster());
  const rows = async () =>
    parse(await downloaded(page, 'CSV'), { bom: true, columns: true })
      .filter(({ control }) => control)
      .map(({ node, control }) => `${node} ${control}`)
      .sort();
  await page.getByRole('button', { name: '3 fail' }).click();
  t.deepEqual([...new Set((await rows()).map((row) => row.split(' ')[1]))], await texts(page, 'tbody .id'));
  t.false((await downloaded(page, 'HTML')).includes('4.2.13'));

  await page.getByLabel('Search controls').pressSequentially('anon');
  await page.getByLabel('Node names').fill('worker-3, nobody');
  t.deepEqual(await rows(), ['worker-3 4.2.1']);
  for (const search of ['?status=FAIL&q=anon', '?status=FAIL', '']) {
    await page.goBack();
    t.is(await page.evaluate('location.search'), search);
  }
});

test.serial('the node filter takes a list in any case, and says why nodes have no results', async (t) => {
  const { page } = await visit(t, await troubledCluster(), '?nodes=WORKER-2,+Worker-3');
  t.deepEqual((await texts(page, 'thead a')).sort(), ['worker-2', 'worker-3']);
  for (const [typed, said] of [
    ['worker-5', /worker-5 is unscanned\. The scanner's image cannot be pulled\. .*pull secrets/],
    ['win*', /windows-1 is skipped: not a Linux node\. kube-bench runs on Linux only/],
    ['nobody', /No node matches/],
  ]) {
    await page.getByLabel('Node names').fill(typed);
    await page.locator('.empty.sheet', { hasText: said }).waitFor();
  }
  await page.getByRole('link', { name: 'Nodes', exact: true }).click();
  await page.getByText('not a Linux node').waitFor();
  t.notRegex(await page.locator('main').innerText(), /not_linux|image_pull/);
});

test.serial(
  'a control that is waived on some nodes is among the waived, and its waiver says where',
  async (t) => {
    const cluster = new Cluster({ waivers: [{ ...unitModeWaiver, nodes: ['a'] }] });
    for (const name of ['a', 'b']) await cluster.add(name);
    const { page } = await visit(t, cluster, '?status=WAIVED');
    t.deepEqual(await texts(page, 'tbody .id'), ['4.1.1']);
    await page.getByRole('link', { name: 'Waivers' }).click();
    await page.getByRole('cell', { name: '4.1.1 of cis-1.12, on node a' }).waitFor();
  },
);

test.serial('among 130 nodes of many kinds, each FAIL row has a failing cell on each page', async (t) => {
  const cluster = new Cluster();
  const rare = ['4.1.2', '4.1.5', '4.1.6', '4.1.10', '4.2.1', '4.2.2', '4.2.3', '4.2.6', '4.2.10'];
  for (let index = 0; index < 130; index++)
    await cluster.add(`n${index}`, { sample: { statuses: { ...allPass, [rare[index]]: 'FAIL' } } });
  const { page } = await visit(t, cluster, '?status=FAIL');
  const failingCells = () =>
    page.$$eval('tbody tr', (rows) => rows.map((row) => row.querySelectorAll('.cell.FAIL').length));
  t.deepEqual(
    await failingCells(),
    rare.map(() => 1),
  );
  await page.getByRole('button', { name: 'Next' }).click();
  await page.getByText('7–10 of 10').waitFor();
  t.deepEqual(
    await failingCells(),
    rare.map(() => 1),
  );
});

test.serial('on a phone, links, the first column, Close and the whole of a list are in sight', async (t) => {
  const viewport = { width: 390, height: 700 };
  const { api, page } = await visit(t, await troubledCluster(), '', { viewport });
  const inSight = async (locator) => {
    const { x, y, width, height } = await locator.boundingBox();
    return x >= 0 && y >= 0 && x + width <= viewport.width && y + height <= viewport.height;
  };
  await page.getByRole('link', { name: '3 fail' }).click();
  const cell = page.locator('.cell').first();
  t.deepEqual([await cell.textContent(), await inSight(cell)], ['FAIL', true]);

  await page.locator('thead a').first().click();
  await page.locator('.result').last().scrollIntoViewIfNeeded();
  t.true(await page.getByRole('dialog').evaluate((dialog) => dialog.scrollTop > 300));
  t.true(await inSight(page.getByRole('button', { name: 'Close' })));

  for (const tab of ['nodes', 'changes', 'waivers']) {
    await page.goto(`${api.url}/?tab=${tab}`);
    t.is(await page.locator('.scrolls').evaluate((list) => list.scrollWidth - list.clientWidth), 0, tab);
  }
});
