import type { V1APIGroupList, V1APIResourceList } from '@kubernetes/client-node';
import { KubeError, type KubeContext, type KubeObject, type Watch } from '../../core/kube/api.js';
import type { ObjectSink } from '../../core/kube/informer-cache.js';
import { clusterTemplateName } from '../../core/model/names.js';
import { formatObject, ownObjectsAnnotation } from '../../core/model/offender.js';
import type { ObjectId } from '../../decide/rules/rule.js';
import { ObjectCache } from '../../decide/verdicts/objects/object-cache.js';
import { controllerKinds, type OwnerClaim } from '../../decide/verdicts/objects/owners.js';
import type { ClusterInventory } from '../cluster/cluster-inventory.js';
import { watchedKinds, type WatchedKind } from './kinds.js';

const allKinds = Object.keys(watchedKinds) as WatchedKind[];
const ownerKinds = allKinds.filter((kind) => kind in controllerKinds);
/** A custom kind that is not served may be installed later. */
const askAgainAfter = 60_000;

/** Fills an `ObjectCache` from a cluster, and tells it which owners are real and which objects are ours. */
export class ObjectReader {
  readonly objects: ObjectCache;
  /** Custom kinds, as `Rollout.argoproj.io`. */
  readonly #served = new Set<string>();
  readonly #askedAt = new Map<string, number>();
  readonly #toAsk = new Map<string, string>();

  constructor(
    private readonly context: KubeContext,
    private readonly inventory: Pick<ClusterInventory, 'clusterTemplate' | 'nodes' | 'known'>,
  ) {
    const { api, timings } = context;
    this.objects = new ObjectCache({ now: api.now, timings, exists: this.#exists, isOwn: this.#isOwn });
  }

  /** Resolves once each kind's first list has ended. */
  async watch(): Promise<Watch[]> {
    const { api, signal } = this.context;
    const watches: Watch[] = [];
    await this.#readInOrder(allKinds, (kind, sink) => {
      const watch = api.follow(watchedKinds[kind], sink, { ...watchedKinds[kind], signal });
      watches.push(watch);
      return watch.firstAttempt;
    });
    return watches;
  }

  async listOnce(): Promise<ObjectCache> {
    const { api, signal } = this.context;
    const list = async (kind: WatchedKind, sink: ObjectSink<KubeObject>): Promise<void> => {
      for await (const object of api.list<KubeObject>(watchedKinds[kind], { ...watchedKinds[kind], signal }))
        sink.put(object);
    };
    await this.#readInOrder(allKinds, list);
    await this.discoverOwnerKinds();
    // The youngest pods may have owners that the first lists lacked.
    if (this.objects.hasUnknownOwners) await this.#readInOrder(ownerKinds, list);
    await this.discoverOwnerKinds();
    this.objects.settle(true);
    return this.objects;
  }

  /**
   * Asks which of the custom kinds that owners name are served. We may not read their objects, but where the kind is
   * real, the garbage collector deletes a pod whose owner's UID is not.
   */
  async discoverOwnerKinds(): Promise<void> {
    if (this.#toAsk.size === 0) return;
    const { api, signal } = this.context;
    const asked = [...this.#toAsk];
    const { groups } = await api.request<V1APIGroupList>('GET', '/apis', { signal });
    for (const { name, versions } of groups.filter(({ name }) => asked.some(([, group]) => group === name))) {
      for (const { groupVersion } of versions) {
        for (const { kind } of await this.#listResources(groupVersion)) this.#served.add(`${kind}.${name}`);
      }
    }
    for (const [kind, at] of this.#askedAt) if (api.now() - at > askAgainAfter) this.#askedAt.delete(kind);
    for (const [kind] of asked) this.#askedAt.set(kind, api.now());
    for (const [kind] of asked) this.#toAsk.delete(kind);
  }

  /** An aggregated API that is down must not hold up every other check. */
  async #listResources(groupVersion: string): Promise<{ kind: string }[]> {
    const { api, signal } = this.context;
    try {
      const options = { signal, retries: 1, timeoutMs: 5000 };
      return (await api.request<V1APIResourceList>('GET', `/apis/${groupVersion}`, options)).resources;
    } catch (error) {
      if (error instanceof KubeError) return [];
      throw error;
    }
  }

  readonly #exists = ({ group, kind, name, uid }: OwnerClaim): boolean => {
    if (group === '') return !this.inventory.known || this.inventory.nodes.get(name)?.uid === uid;
    const custom = `${kind}.${group}`;
    if (this.#served.has(custom)) return true;
    if (this.context.api.now() - (this.#askedAt.get(custom) ?? 0) > askAgainAfter)
      this.#toAsk.set(custom, group);
    return false;
  };

  /** Whoever may edit the template may run anything on any node, so its word is as good as any. */
  readonly #isOwn = (object: ObjectId): boolean => {
    const { clusterTemplate: template } = this.inventory;
    if (object.namespace !== template?.namespace) return false;
    const { cronjob } = this.context.options;
    return [
      `Namespace/${template.namespace}`,
      `CronJob/${cronjob}`,
      `CronJob/${clusterTemplateName(cronjob)}`,
      ...(template.metadata.annotations?.[ownObjectsAnnotation]?.split(',') ?? []),
    ].includes(formatObject(object));
  };

  /** Owners come before what they own, so that little has to wait for its owner. */
  async #readInOrder(
    kinds: readonly WatchedKind[],
    read: (kind: WatchedKind, sink: ObjectSink<KubeObject>) => Promise<void>,
  ): Promise<void> {
    const findTurn = (kind: WatchedKind): number =>
      kind === 'Pod' ? 2 : Number(kind === 'ReplicaSet' || kind === 'Job');
    for (const turn of [0, 1, 2]) {
      const due = kinds.filter((kind) => findTurn(kind) === turn);
      await Promise.all(
        due.map((kind) => read(kind, this.objects.caches.get(kind) as ObjectSink<KubeObject>)),
      );
    }
  }
}
