import { cpSync, readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { pino } from 'pino';
import { loadOptions } from '../../../src/core/config/load-options.js';
import { connect } from '../../../src/core/kube/connect.js';
import { createBareNode } from '../../../src/core/model/node.js';
import { viewResults } from '../../../src/decide/view/results.js';
import { parseWaivers } from '../../../src/decide/waivers/parse-waivers.js';
import { Anchor } from '../../../src/keep/store/anchor.js';
import { createClusterBackend } from '../../../src/keep/store/cluster-backend.js';
import { createDirBackend } from '../../../src/keep/store/dir-backend.js';
import { Store } from '../../../src/keep/store/store.js';
import { buildPolicy } from '../../../src/run/session/policy.js';
import { readSettings, withSettings } from '../../../src/run/session/shared-settings.js';
import { listChanges } from '../../../src/show/analysis/changes.js';
import { listEpisodes } from '../../../src/show/analysis/episodes.js';
import { describeChange } from '../../../src/show/contract/describe.js';
import { renderReport } from '../../../src/show/report/formats.js';
import { prepareReport } from '../../../src/show/report/report.js';
import { testNeeding } from '../../support/needs.js';
import { useSandbox } from '../../support/sandbox.js';
import { tempFolder } from '../../support/temp.js';

// Stores as each format's first release wrote them, and what `report` and `changes` made of them. Never made anew.
const sample = (name) => readFileSync(`test/fixtures/stores/format-1/${name}`, 'utf8');
const maps = JSON.parse(sample('cluster.json'));
const pools = { steady: 'general', regressed: 'general', switched: 'pci', broken: 'pci' };
const log = pino({ level: 'silent' });
const { signal } = new AbortController();

const test = await testNeeding('control-plane');
const sandbox = useSandbox(test);

async function reportsAsItDid(t, view, store, rows) {
  let csv = '';
  for await (const text of renderReport('csv', await prepareReport(view, store.evidence))) csv += text;
  const read = parse(csv, { columns: true, bom: true });
  t.is(read.length, rows.length);
  t.like(read, rows);
}

async function answersAsItDid(t, kind, store, settings) {
  await store.load({ follow: false, signal });
  const shared = readSettings(settings);
  const options = withSettings((await loadOptions({}, {})).options, new Set(), shared);
  const policy = await buildPolicy(options, 'sample', parseWaivers(shared.waiverText, 'waivers'));
  const nodes = [...store.records.values()].map(({ node: name, uid }) => {
    const pool = pools[name] && { group: pools[name], labels: { 'karpenter.sh/nodepool': pools[name] } };
    return [name, { ...createBareNode(name), uid, ...pool }];
  });
  const rows = parse(sample(`${kind}-report.csv`).trimEnd(), { columns: true, bom: true });
  const results = {
    cluster: 'sample',
    inventory: { nodes: new Map(nodes), known: true },
    records: store.records,
  };
  const view = viewResults({ ...results, policy: () => policy }, Date.parse(rows[0].generated_at));

  await reportsAsItDid(t, view, store, rows);
  t.like(
    view.nodes.flatMap(({ name, changes }) => changes.map((change) => describeChange(name, change))),
    sample(`${kind}-changes.jsonl`).trim().split('\n').map(JSON.parse),
  );
  t.like(store.records.get('steady').scan, { nodeTargetsOnly: true });
  t.regex(store.records.get('steady').scan.templateHash, /^[\da-f]{16}$/);
}

test('a dir store of the first release opens whole', async (t) => {
  const folder = tempFolder();
  cpSync('test/fixtures/stores/format-1/dir', folder, { recursive: true });
  const settings = maps.find(({ data }) => data).data['settings.json'];
  await answersAsItDid(t, 'dir', new Store(createDirBackend(folder, log), log), settings);
});

test('a cluster store of the first release opens whole, with its settings and waivers', async (t) => {
  await sandbox.createNamespace('released', { template: false });
  for (const map of maps) {
    const metadata = { ...map.metadata, ownerReferences: undefined };
    await sandbox.admin.create('/api/v1/namespaces/released/configmaps', { ...map, metadata });
  }
  const api = await connect({ kubeconfig: sandbox.kubeconfig, authMode: 'kubeconfig', qps: 50, burst: 50 });
  t.teardown(() => api.close());
  const anchor = await Anchor.find(api, 'released', 'kube-bench', false, signal);
  await answersAsItDid(t, 'cluster', new Store(createClusterBackend(api, anchor, log), log), anchor.settings);
});

test('records of format 2 and a history of format 1 open whole', async (t) => {
  const saved = (name) => readFileSync(`test/fixtures/stores/format-2/${name}`, 'utf8');
  const linesOf = (name) => saved(name).trim().split('\n').map(JSON.parse);
  const folder = tempFolder();
  cpSync('test/fixtures/stores/format-2/dir', folder, { recursive: true });
  const store = new Store(createDirBackend(folder, log), log);
  await store.load({ follow: false, signal });

  const { options } = await loadOptions({}, {});
  const policy = await buildPolicy(options, 'sample', parseWaivers(saved('waivers.yaml'), 'waivers'));
  const nodes = [...store.records.values()].map(({ node: name, uid, group }) => [
    name,
    { ...createBareNode(name), uid, group: group ?? 'edge' },
  ]);
  const rows = parse(saved('dir-report.csv').trimEnd(), { columns: true, bom: true });
  const inventory = { nodes: new Map(nodes), known: true };
  const view = viewResults(
    {
      cluster: 'sample',
      inventory,
      records: store.records,
      policy: () => policy,
      history: () => store.history,
    },
    Date.parse(rows[0].generated_at),
  );

  await reportsAsItDid(t, view, store, rows);
  const changes = await listChanges(view, { since: 0 });
  t.like(
    changes.map(({ node, change, group }) => describeChange(node, change, group)),
    linesOf('dir-changes.jsonl'),
  );
  t.like(listEpisodes(view, { since: 0 }), linesOf('dir-episodes.jsonl'));
});
