import { Readable } from 'node:stream';
import { parseOutput } from '../../../src/collect/parse/parse-output.js';
import { buildControlKey } from '../../../src/core/model/control.js';
import { createBareNode } from '../../../src/core/model/node.js';
import { noEvidence } from '../../../src/core/model/result.js';
import { toPrintable } from '../../../src/core/model/text.js';
import { viewNode } from '../../../src/decide/view/node-view.js';
import { parseWaivers } from '../../../src/decide/waivers/parse-waivers.js';
import { toOutcome } from '../../../src/keep/history/changes.js';
import { renderReport } from '../../../src/show/report/formats.js';
import { prepareReport } from '../../../src/show/report/report.js';
import { sampleOutput } from '../../../tools/samples/output.js';
import { HandView, hour, now } from '../metrics/views.js';

export { hour, now };

/** A view and its evidence, made by the real parser and the real `viewNode` from sample output. */
export class Cluster extends HandView {
  /** The nodes whose evidence was opened, in order. */
  opened = [];
  #results = new Map();
  #parsed = new Map();
  #policy;

  constructor({ waivers = [], reviews = [], enforce = [], ...context } = {}) {
    const decisions = parseWaivers(JSON.stringify({ waivers, reviews }), 'waivers.yaml');
    super([], { cluster: 'prod-eu', ...decisions, ...context });
    this.#policy = { cluster: 'prod-eu', staleAfter: hour, clusterStaleAfter: hour, ...decisions, enforce };
  }

  evidence = async ({ name }) => {
    this.opened.push(name);
    const byKey = new Map(
      this.#results.get(name)?.map(({ control, evidence }) => [buildControlKey(control), evidence]),
    );
    return (control) => byKey.get(buildControlKey(control)) ?? noEvidence;
  };

  /** `sample` is for `sampleOutput`, or has a `text`, or is false for a node never scanned. A change is `[id, kind, from, to, age]`. */
  async add(
    name,
    { sample = {}, age = 240_000, changes = [], failure, message = 'It failed', ...fields } = {},
  ) {
    const results = sample ? await this.#parse(sample) : [];
    const controlOf = (id) => results.find(({ control }) => control.id === id).control;
    const at = now - age;
    const scan = {
      run: `run-${at}`,
      at,
      image: 'docker.io/aquasec/kube-bench:v0.15.6',
      outcomes: results.map(toOutcome),
      failingSince: Object.fromEntries(
        results.flatMap(({ status }, index) => (status === 'FAIL' ? [[index, at]] : [])),
      ),
    };
    const record = {
      node: name,
      uid: '',
      scan: sample ? scan : undefined,
      attempt: failure && { reason: failure, message, at: now - 1000 },
      changes: changes.map((change) => {
        if (!Array.isArray(change)) return change;
        const [id, kind, from, to, changeAge = age] = change;
        return { kind, control: controlOf(id), from, to, at: now - changeAge };
      }),
    };
    this.#results.set(name, results);
    this.set(viewNode({ ...createBareNode(name), ...fields }, record, this.#policy, now));
    return this;
  }

  async report(format, filter = {}, terminal = undefined) {
    const report = await prepareReport(this.snapshot(), this.evidence, filter);
    return (await Readable.from(renderReport(format, report, terminal)).toArray()).join('');
  }

  async #parse(sample) {
    const key = JSON.stringify(sample);
    if (!this.#parsed.has(key))
      this.#parsed.set(key, (await parsedRuns(sample.text ?? sampleOutput(sample)))[0].results);
    return this.#parsed.get(key);
  }
}

export async function parsedRuns(text) {
  const { runs, failure } = await parseOutput(Readable.from([Buffer.from(text)]), { maxBytes: 2 ** 26 });
  if (failure) throw new Error(failure.message);
  return runs.map((run) =>
    Object.fromEntries(Object.entries(run).filter(([, value]) => value !== undefined)),
  );
}

/** Mends all that a stock worker does not pass. */
export const allPass = Object.fromEntries(
  ['4.1.1', '4.1.3', '4.1.4', '4.1.9', '4.2.9', '4.2.12', '4.2.13', '4.2.14'].map((id) => [id, 'PASS']),
);

export const unitModeWaiver = {
  id: 'kubelet-unit-mode',
  controls: ['4.1.1'],
  benchmark: 'cis-1.12',
  reason: "Set by the provider's image",
  owner: 'platform-team',
  expires: '2027-06-30',
};

export const regressed = {
  sample: { statuses: { '4.2.1': 'FAIL', '4.2.2': 'FAIL' } },
  changes: [
    ['4.2.1', 'regressed', 'PASS', 'FAIL'],
    ['4.2.2', 'regressed', 'PASS', 'FAIL'],
  ],
};

export const refused = {
  status: 'PASS',
  type: '',
  reason: '',
  audit: 'list roles',
  actual_value: 'Error from server (Forbidden): no',
};

/** One of everything: a waiver, a regression, a mended control, an ERROR, and every kind of gap. */
export async function troubledCluster() {
  const cluster = new Cluster({ waivers: [unitModeWaiver] });
  const group = 'general';
  await cluster.add('_cluster', { sample: { role: 'policies', fields: { '5.1.1': refused } } });
  await cluster.add('worker-1', { group });
  await cluster.add('worker-2', {
    group,
    sample: { statuses: { '4.1.9': 'PASS' } },
    changes: [['4.1.9', 'mended', 'FAIL', 'PASS', 30 * hour]],
  });
  await cluster.add('worker-3', { group, ...regressed });
  await cluster.add('worker-4', {
    group,
    age: 5 * hour,
    failure: 'timeout',
    message: 'The scan took over 10m.',
  });
  await cluster.add('worker-5', {
    group,
    sample: false,
    failure: 'image_pull',
    message: "The scanner's image cannot be pulled. Check the template's image and its pull secrets.",
  });
  return cluster.add('windows-1', { sample: false, skip: 'not_linux' });
}

export async function largeCluster(size) {
  const cluster = new Cluster({ waivers: [unitModeWaiver] });
  for (let index = 0; index < size; index++) {
    const name = `ip-10-0-${index >> 8}-${index % 256}.eu-west-1.compute.internal`;
    const group = ['general', 'batch', 'gpu'][index % 3];
    const usual = { sample: group === 'gpu' ? { statuses: { '4.1.9': 'PASS' } } : {} };
    await cluster.add(name, { group, ...(index === 777 ? regressed : usual) });
  }
  return cluster;
}

export const markup = '<img src=x onerror="window.attacked=1"></script>]]>&lt;[a](http://b)|`\u001b[2J';

/** Markup in everything that comes from outside. */
export async function hostileCluster() {
  const waiverText = markup.replace('\u001b', '');
  const cluster = new Cluster({
    cluster: `cluster${markup}`,
    waivers: [{ ...unitModeWaiver, reason: `reason${waiverText}`, owner: `owner${waiverText}` }],
  });
  const text = {
    test_desc: `title${markup}`,
    remediation: `remedy\n\`\`\`\n${markup}`,
    actual_value: `actual${markup}`,
    expected_result: '=HYPERLINK("http://b")',
    audit: ' @SUM(1)',
    reason: '-2+3\ufffe',
  };
  const sample = { fields: { '4.1.1': text, '4.1.9': text } };
  await cluster.add(`node${toPrintable(markup)}`, {
    sample,
    group: `group${markup}`,
    changes: [['4.1.9', 'regressed', 'PASS', 'FAIL']],
  });
  return cluster.add('+broken', { sample: false, failure: 'pod_failed', message: `message${markup}` });
}
