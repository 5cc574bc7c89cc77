import { recordAttempt } from '../../../src/collect/schedule/recorder.js';
import { createBareNode } from '../../../src/core/model/node.js';
import { noDecisions } from '../../../src/core/model/waiver.js';
import { decideByObjects } from '../../../src/decide/verdicts/objects/decide.js';
import { viewResults } from '../../../src/decide/view/results.js';
import { parseWaivers } from '../../../src/decide/waivers/parse-waivers.js';
import { createFolderStorage } from '../../../src/keep/archive/folder-storage.js';
import { ArchiveWriter } from '../../../src/keep/archive/writer.js';
import { applyVerdicts } from '../../../src/keep/history/objects.js';
import { createMemoryBackend } from '../../../src/keep/store/memory-backend.js';
import { Store } from '../../../src/keep/store/store.js';
import { auditArchive, viewAt } from '../../../src/run/session/read-archive.js';
import { renderReport } from '../../../src/show/report/formats.js';
import { prepareReport } from '../../../src/show/report/report.js';
import { tempFolder } from '../../support/temp.js';
import { failed, noon, quiet, results } from '../store/runs.js';

export const [minute, hour, day] = [60_000, 3_600_000, 86_400_000];
export const passing = { '4.1.1': 'PASS', '4.2.1': 'PASS' };
export const failing = { '4.1.1': 'PASS', '4.2.1': 'FAIL' };
export const policies = {
  '5.2.2': ['PASS', { target: 'policies', title: 'Minimize the admission of privileged containers' }],
};

/** A real store and writer, on a clock that the test moves. It begins at noon on 1 June 2026. */
export class World {
  time;
  runs = 0;
  objectsSeenAt = 0;
  nodes = new Map();
  policy = { ...noDecisions, cluster: 'prod', staleAfter: 3 * hour, clusterStaleAfter: 3 * day, enforce: [] };
  now = () => this.time;
  store = new Store(createMemoryBackend('memory'), quiet, this.now);
  inventory = { nodes: this.nodes, known: true, onChange() {} };
  results = {
    cluster: 'prod',
    inventory: this.inventory,
    records: this.store.records,
    policy: () => this.policy,
    objectsSeenAt: () => this.objectsSeenAt,
    history: () => this.store.history,
  };
  recording = { ...this.results, store: this.store, now: this.now };
  writers = [];
  folder;
  writer;

  constructor({ folder = tempFolder(), time = noon, ...more } = {}) {
    this.folder = folder;
    this.time = time;
    this.store.onChange((name) => this.#tell(name));
    this.writer = this.addWriter(more);
  }

  addWriter(more = {}) {
    const { results, now, store, folder } = this;
    const writer = new ArchiveWriter({
      storage: createFolderStorage(folder),
      results,
      now,
      evidence: store.evidence,
      log: quiet,
      ...more,
    });
    this.writers.push(writer);
    writer.watch();
    return writer;
  }

  join(name, more = {}) {
    this.nodes.set(name, {
      ...createBareNode(name, this.time),
      uid: `uid-${this.runs++}`,
      group: 'general',
      ...more,
    });
    this.#tell(name);
  }

  change(name, more) {
    this.nodes.set(name, { ...this.nodes.get(name), ...more });
    this.#tell(name);
  }

  leave(name) {
    this.nodes.delete(name);
    this.#tell(name);
  }

  /** A node that is not there yet joins first. */
  async scan(name, statuses, actual = 'seen') {
    if (!this.nodes.has(name)) this.join(name, name === '_cluster' ? { uid: '', group: '' } : {});
    const run = { run: `run-${this.runs++}`, at: this.time, image: 'scanner:1', templateHash: 'h' };
    await this.#record(name, { ...run, results: results(statuses, actual) });
  }

  /** A scan whose results have more than a status, or whose run has `answers`. */
  scanWith(name, run) {
    return this.#record(name, { run: `run-${this.runs++}`, at: this.time, image: 'scanner:1', ...run });
  }

  fail(name, reason = 'timeout') {
    return this.#record(name, failed(`run-${this.runs++}`, reason));
  }

  /** The privileged Deployments that there are now. */
  look(names, more = {}) {
    return this.store.update('_cluster', (record, evidence) => {
      if (!record?.scan) return undefined;
      const offenders = names.map((name) => ({
        ...{ rule: 'privileged', severity: 'high', namespace: 'shop', kind: 'Deployment', name, subject: '' },
        ...{ detail: 'privileged: true', pods: 1 },
        firstSeen: record.objects?.offenders.find((one) => one.name === name)?.firstSeen ?? this.time,
      }));
      const objects = {
        at: this.time,
        firstAt: record.objects?.firstAt ?? this.time,
        offenders,
        gone: [],
        omitted: [],
        ...more,
      };
      const scanned = record.scan.outcomes.map((one) => ({ ...one, evidence: evidence()(one.control) }));
      const outcomes = decideByObjects(scanned, objects);
      return { record: applyVerdicts(record, outcomes, objects), results: outcomes };
    });
  }

  /** Takes a waiver file's text, or settings. */
  async decide(change) {
    this.policy = {
      ...this.policy,
      ...(typeof change === 'string' ? await parseWaivers(change, 'waivers') : change),
    };
    this.#tell(undefined);
  }

  /** Time passes, and the writer writes what it has. */
  async pass(length, writer = this.writer) {
    this.time += length;
    writer.watch();
    writer.cut();
    await writer.write();
  }

  live(format = 'json') {
    return reportOf({ view: viewResults(this.results, this.time), evidence: this.store.evidence }, format);
  }

  viewAt(time) {
    return viewAt({ options: { archive: this.folder } }, time);
  }

  async audit(from = noon, to = this.time, scope = {}) {
    const context = { options: { archive: this.folder }, signal: new AbortController().signal };
    const audit = await auditArchive(context, { from, to, ...scope }, this.time);
    return { ...audit, nodes: [...audit.nodes] };
  }

  #record(name, attempt) {
    return recordAttempt(this.recording, this.nodes.get(name), attempt);
  }

  #tell(name) {
    for (const writer of this.writers) writer.notice(name);
  }
}

export async function reportOf({ view, evidence }, format = 'json') {
  let text = '';
  for await (const part of renderReport(format, await prepareReport(view, evidence))) text += part;
  return text;
}

export const iso = (time) => new Date(time).toISOString();
