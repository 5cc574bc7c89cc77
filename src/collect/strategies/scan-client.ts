import { EventEmitter } from 'node:events';
import { LRUCache } from 'lru-cache';
import type { Collection, Informer, KubeContext, KubeError, KubeObject } from '../../core/kube/api.js';
import { events, jobs, pods } from '../../core/kube/collections.js';
import { pause } from '../../core/kube/waiting.js';
import { getErrorMessage } from '../../core/model/errors.js';
import { scanLabel } from '../../core/model/names.js';
import type { Job, Pod } from '../cluster/workloads.js';
import { describePod, type ScanPod } from './pod-state.js';
import { buildJob, buildPod, describeScan, type ScanObject, type ScanPlan } from './scan-object.js';

interface Warning {
  readonly reason: string;
  readonly message: string;
}

interface WarningEvent extends KubeObject, Partial<Warning> {
  involvedObject: { uid?: string };
}

interface OwnedPod {
  readonly object: ScanObject;
  readonly scanUid: string;
  readonly isBare: boolean;
  readonly pod: ScanPod;
}

/** Writes the scans of one template, and follows them, their pods and their warnings: three watches, however many scans. */
export class ScanClient {
  readonly firstAttempt: Promise<unknown>;
  readonly #collection: Collection;
  readonly #jobs: Informer<ScanObject> | undefined;
  readonly #pods: Informer<OwnedPod>;
  readonly #podsByScan = new Map<string, ScanPod>();
  readonly #warnings = new LRUCache<string, Warning>({ max: 2000 });
  /** A deletion may be heard of before the answer to the request that found the object. */
  readonly #gone = new LRUCache<string, true>({ max: 2000 });
  readonly #changes = new EventEmitter();

  constructor(private readonly context: KubeContext) {
    const { api, namespace, log, signal } = context;
    const { strategy, cronjob } = context.options;
    const common = {
      signal,
      labelSelector: `${scanLabel}=${cronjob}`,
      onError: (error: KubeError) => log.warn(error.message),
    };
    this.#collection = strategy === 'job' ? jobs(namespace) : pods(namespace);
    this.#pods = api.inform<Pod, OwnedPod>(pods(namespace), {
      ...common,
      keep: (pod) => this.#describeOwned(pod),
      onChange: (_name, after, before) => this.#onPodChange(after, before),
    });
    if (strategy === 'job') {
      this.#jobs = api.inform<Job, ScanObject>(this.#collection, {
        ...common,
        keep: describeScan,
        onChange: (_name, after, before) => this.#onObjectChange(after, before),
      });
    }
    // A Job whose pod is refused has no pod and no condition: only an Event tells.
    api.inform<WarningEvent, true>(events(namespace), {
      signal,
      fieldSelector: 'type=Warning',
      keep: (event) => this.#noteWarning(event),
      onError: (error) => log.debug(error.message),
    });
    this.firstAttempt = Promise.all([this.#pods.firstAttempt, this.#jobs?.firstAttempt]);
  }

  /** Why scans could not be followed. */
  get error(): KubeError | undefined {
    return [this.#pods, this.#jobs].find((informer) => informer && !informer.synced)?.error;
  }

  async create(plan: ScanPlan, signal: AbortSignal): Promise<ScanObject> {
    const object = this.#jobs ? buildJob(plan) : buildPod(plan);
    return describeScan(await this.context.api.create<Job | Pod>(this.#collection, object, { signal }));
  }

  async fetch(name: string, signal: AbortSignal): Promise<ScanObject | undefined> {
    const object = await this.context.api.get<Job | Pod>(this.#collection, name, { signal });
    return object && describeScan(object);
  }

  async remove({ name, uid }: ScanObject): Promise<void> {
    await this.context.api.remove(this.#collection, name, { uid, retries: 2 });
    this.#gone.set(uid, true);
  }

  /** Deletes ended pods of the `pod` strategy, where ours is `job`. Unlike a Job, a bare pod never goes by itself. */
  async removeStrayPods(): Promise<void> {
    const { api, namespace, options, log } = this.context;
    for (const { object, pod } of this.#jobs ? this.#listBarePods() : []) {
      const isOver =
        ['ended', 'failed'].includes(pod.state.phase) && api.now() - pod.createdAt >= options.jobTimeout;
      if (!isOver || object.terminating || this.isGone(pod.uid)) continue;
      // Tried once: an account that may only make Jobs cannot delete it.
      this.#gone.set(pod.uid, true);
      await api.remove(pods(namespace), pod.name, { uid: pod.uid }).catch((error: unknown) => {
        log.warn(`Another strategy left pod ${pod.name} behind. ${getErrorMessage(error)}`);
      });
    }
  }

  list(): ScanObject[] {
    const objects = this.#jobs?.items.values() ?? this.#listBarePods().map(({ object }) => object);
    return [...objects].filter(({ uid, terminating }) => !terminating && !this.isGone(uid));
  }

  find(name: string): ScanObject | undefined {
    const object = this.#findByName(name);
    return object && !this.isGone(object.uid) ? object : undefined;
  }

  /** True until the API server lets go of the name, which is later than a deletion. */
  holds({ name, uid }: ScanObject): boolean {
    return this.#findByName(name)?.uid === uid;
  }

  /** Deleting a Job frees its name even if its pod never goes. */
  countStuckPods(node: string): number {
    return [...this.#pods.items.values()].filter(
      ({ object }) => object.terminating && object.node.name === node,
    ).length;
  }

  isGone(uid: string): boolean {
    return this.#gone.has(uid);
  }

  findPod(scanUid: string): ScanPod | undefined {
    return this.#podsByScan.get(scanUid);
  }

  /** Asks the API server, for when the watch may be the one that is late. */
  async fetchPod({ name, uid }: ScanObject, signal: AbortSignal): Promise<ScanPod | undefined> {
    const { api, namespace } = this.context;
    const selector = this.#jobs
      ? { labelSelector: `controller-uid=${uid}` }
      : { fieldSelector: `metadata.name=${name}` };
    for await (const pod of api.list<Pod>(pods(namespace), { ...selector, signal })) {
      if (this.#describeOwned(pod).scanUid === uid) return describePod(pod);
    }
    return undefined;
  }

  findWarning(uid: string): Warning | undefined {
    return this.#warnings.get(uid);
  }

  /** Waits until a scan, its pod or their warnings change, and at most `maxWait`. */
  async awaitChange({ uid }: ScanObject, maxWait: number, signal: AbortSignal): Promise<void> {
    const changed = new AbortController();
    const wake = (): void => changed.abort();
    this.#changes.on(uid, wake);
    await pause(Math.min(maxWait, 2 ** 31 - 1), signal, changed.signal);
    this.#changes.off(uid, wake);
    signal.throwIfAborted();
  }

  /** Waits for as long as `lasts` holds of a scan, and at most `maxWait`. */
  async waitWhile(
    scan: ScanObject,
    lasts: () => boolean,
    maxWait: number,
    signal: AbortSignal,
  ): Promise<void> {
    const deadline = performance.now() + maxWait;
    while (lasts() && performance.now() < deadline)
      await this.awaitChange(scan, deadline - performance.now(), signal);
  }

  #listBarePods(): OwnedPod[] {
    return [...this.#pods.items.values()].filter(({ isBare }) => isBare);
  }

  #findByName(name: string): ScanObject | undefined {
    return this.#jobs ? this.#jobs.items.get(name) : this.#pods.items.get(name)?.object;
  }

  #describeOwned(pod: Pod): OwnedPod {
    const job = pod.metadata.ownerReferences?.find(({ controller }) => controller);
    const owner = this.#jobs ? job : pod.metadata;
    return { object: describeScan(pod), scanUid: owner?.uid ?? '', isBare: !job, pod: describePod(pod) };
  }

  #onObjectChange(after: ScanObject | undefined, before: ScanObject | undefined): void {
    if (before && before.uid !== after?.uid) this.#gone.set(before.uid, true);
    for (const uid of new Set([before?.uid, after?.uid])) if (uid) this.#changes.emit(uid);
  }

  #onPodChange(after: OwnedPod | undefined, before: OwnedPod | undefined): void {
    if (before) this.#podsByScan.delete(before.scanUid);
    if (after) this.#podsByScan.set(after.scanUid, after.pod);
    if (!this.#jobs) this.#onObjectChange(after?.object, before?.object);
    else this.#changes.emit((after ?? before)?.scanUid ?? '');
  }

  #noteWarning({ involvedObject: { uid = '' }, reason = '', message = '' }: WarningEvent): true {
    this.#warnings.set(uid, { reason, message });
    this.#changes.emit([...this.#podsByScan].find(([, pod]) => pod.uid === uid)?.[0] ?? uid);
    return true;
  }
}
