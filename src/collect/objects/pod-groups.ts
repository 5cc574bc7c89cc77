import { hash } from 'node:crypto';
import type { KubeObject } from '../../core/kube/api.js';
import { entryOf } from '../../core/model/group-by.js';
import type { PodGroup } from '../../decide/verdicts/objects/cluster-objects.js';
import { podFacts, type PodFacts } from '../../decide/verdicts/objects/pod-rules.js';
import type { PodSpec } from '../../decide/verdicts/objects/pod-spec.js';
import { podOwner, type Owner } from './owners.js';

export type PodObject = KubeObject & { spec: PodSpec };

export interface Group {
  readonly namespace: string;
  owner: Owner;
  /** The UID of the ReplicaSet or Job that has yet to say who the top controller is. */
  via: string | undefined;
  readonly facts: PodFacts;
  createdAt: number;
  count: number;
  /** When it got its first pod, or lost its last. */
  turnedAt: number;
  wasShown: boolean;
}

/** A pod may be heard of before its ReplicaSet or Job, as each kind has its own watch. */
const ownerWait = 2000;
/** Bridges the moment in which a controller has deleted its old pod and not yet made the new one. */
const lingering = 3000;

/** The cluster's pods, counted by controller and by what the rules see in them. Times are on a steady clock. */
export class PodGroups {
  readonly #groups = new Map<string, Group>();

  groupOf(pod: PodObject): Group {
    const { namespace = '', creationTimestamp = '' } = pod.metadata;
    const { via, ...owner } = podOwner(pod, pod.spec.nodeName);
    const facts = podFacts(pod.spec);
    const createdAt = Date.parse(creationTimestamp);
    const key = hash('sha1', JSON.stringify([namespace, owner, via, facts]), 'base64');
    const group = entryOf(this.#groups, key, () => {
      return { namespace, owner, via, facts, createdAt, count: 0, turnedAt: 0, wasShown: false };
    });
    group.createdAt = Math.min(group.createdAt, createdAt);
    return group;
  }

  /** True where that was its first pod or its last. */
  count(group: Group, step: 1 | -1, now: number): boolean {
    const hasTurned = Math.min(group.count, (group.count += step)) === 0;
    if (hasTurned) group.turnedAt = now;
    return hasTurned;
  }

  /**
   * Every group is shown at least once, however briefly it had pods.
   * `until` is when the answer changes though nothing happens.
   */
  show(ownerBy: (uid: string) => Owner | undefined, now: number): { groups: PodGroup[]; until: number } {
    const groups: PodGroup[] = [];
    let until = Infinity;
    for (const [key, group] of this.#groups) {
      const top = group.via === undefined ? undefined : ownerBy(group.via);
      if (top) Object.assign(group, { owner: top, via: undefined });
      const { namespace, owner, facts, createdAt, count, turnedAt, wasShown } = group;
      if (!wasShown && group.via !== undefined && now < turnedAt + ownerWait) {
        until = Math.min(until, turnedAt + ownerWait);
      } else if (wasShown && count === 0 && now >= turnedAt + lingering) {
        this.#groups.delete(key);
      } else {
        if (count === 0) until = Math.min(until, turnedAt + lingering);
        group.wasShown = true;
        groups.push({ namespace, kind: owner.kind, name: owner.name, createdAt, facts, count });
      }
    }
    return { groups, until };
  }
}
