// From Kubernetes objects to the stored record, its view and its series, as in the daemon but with no I/O.
import { createBareNode } from '../../../src/core/model/node.js';
import { noEvidence } from '../../../src/core/model/result.js';
import { ObjectCache } from '../../../src/decide/verdicts/objects/object-cache.js';
import { viewNode } from '../../../src/decide/view/node-view.js';
import { createWaiverLookup } from '../../../src/decide/waivers/resolve.js';
import { applyChecks, updateChecks } from '../../../src/keep/history/objects.js';
import { offenderFamilies } from '../../../src/show/metrics/offender-families.js';
import { deleteObject } from '../../decide/verdicts/objects/cluster.js';
import { decisions } from '../../decide/view/decided.js';
import { good, noon, policy, recordAfter } from '../store/runs.js';

export const hour = 3_600_000;

const cluster = createBareNode('_cluster');
const titles = {
  '5.1.1': 'Few have the cluster-admin role',
  '5.1.2': 'Few have access to secrets',
  '5.1.8': 'Few may bind, impersonate and escalate',
  '5.2.2': 'No privileged containers',
  '5.2.4': 'No host IPC',
  '5.2.6': 'No allowPrivilegeEscalation',
  '5.2.7': 'No root containers',
  '5.2.9': 'No capabilities assigned',
  '5.2.11': 'No HostPath volumes',
  '5.6.2': 'A seccomp profile',
};

export class WatchedCluster {
  time = noon;
  cache = this.#createCache();
  policy = policy;
  record = recordAfter(
    [
      good(
        noon,
        Object.fromEntries(
          Object.entries(titles).map(([id, title]) => [id, ['PASS', { target: 'policies', title }]]),
        ),
        {},
      ),
    ],
    { node: cluster },
  );

  constructor(...waivers: object[]) {
    this.waive(...waivers);
  }

  /** Each needs only what narrows it. */
  waive(...entries: object[]) {
    const waivers = entries.map((entry, index) => ({ id: `w${index}`, controls: ['5.*'], ...entry }));
    this.policy = { ...policy, ...decisions({ waivers }) };
  }

  /** The objects are dated as made now. */
  put(...objects) {
    const creationTimestamp = new Date(this.time).toISOString();
    for (const one of objects) this.cache.put({ ...one, metadata: { ...one.metadata, creationTimestamp } });
    return this;
  }

  delete(...objects) {
    for (const one of objects) deleteObject(this.cache, one);
    return this;
  }

  /** A new process, which has listed `objects`. */
  restart(...objects) {
    this.cache = this.#createCache();
    for (const one of objects) this.cache.put(one);
    return this;
  }

  /** Stores an evaluation after `wait`, for which no pod is still awaited. */
  look(wait = 60_000) {
    this.cache.settle();
    this.time += wait;
    this.cache.settle();
    const waivers = createWaiverLookup(cluster, this.policy, this.time);
    const objects = updateChecks(this.record, this.cache.evaluate(), waivers);
    this.record = applyChecks(this.record, objects, () => noEvidence, waivers).record;
    this.time += 5000;
    return this;
  }

  view() {
    return viewNode(cluster, this.record, this.policy, this.time);
  }

  finding(id: string) {
    return this.view().findings.find(({ control }) => control.id === id);
  }

  /** The series that `KubeBenchNewOffender` reads, as `5.2.2 shop/Pod/debug`. */
  alerts() {
    const family = offenderFamilies.find(({ name }) => name.includes('first_seen'));
    return family
      .samples(this.view())
      .map(([[, , control, namespace, kind, name]]) => `${control} ${namespace}/${kind}/${name}`)
      .sort();
  }

  /** As `5.2.2 Pod/debug ABSENT>FAIL`. */
  changes() {
    return this.view()
      .changes.filter(({ kind }) => kind === 'offender')
      .map(
        ({ control, offender, from, to }) => `${control.id} ${offender.kind}/${offender.name} ${from}>${to}`,
      );
  }

  #createCache() {
    return new ObjectCache({ now: () => this.time });
  }
}
