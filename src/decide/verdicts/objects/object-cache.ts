import { isDeepStrictEqual } from 'node:util';
import type { V1CertificateSigningRequest, V1ServiceAccount } from '@kubernetes/client-node';
import { defaultTimings } from '../../../core/config/timings.js';
import type { KubeObject } from '../../../core/kube/api.js';
import { UidCache } from '../../../core/kube/uid-cache.js';
import type { Account, ClusterObjects, Namespace, ObjectRef } from '../../rules/rule.js';
import { objectRules } from '../../rules/rules.js';
import { describeBinding, describeRole, listRbacViolations } from './grants.js';
import { PodJudge } from './pod-judge.js';
import { createViolation, type Evaluation, type Violation } from './violation.js';
import { Workloads, type WorkloadContext } from './workloads.js';

type CacheContext = Partial<Omit<WorkloadContext, 'judge'> & Pick<ClusterObjects, 'isOwn'>>;

/**
 * Is told of Kubernetes objects one at a time, keeps the little that the rules read, and lists the violations.
 * It does no I/O, so watches, one list and manifests all get the same answer.
 */
export class ObjectCache {
  /** By kind, for informers to fill. */
  readonly caches = new Map<string, UidCache<KubeObject, unknown>>();

  #hasChanged = true;
  readonly #now: () => number;
  readonly #judge: PodJudge;
  readonly #workloads: Workloads;
  readonly #objects: ClusterObjects;
  readonly #listRoles = this.#cache(['Role', 'ClusterRole'], describeRole);
  readonly #listBindings = this.#cache(['RoleBinding', 'ClusterRoleBinding'], describeBinding);
  /** The namespaces where an account has just turned automount on or off. */
  readonly #toJudgeAgain = new Set<string>();

  constructor({
    now = () => 0,
    timings = defaultTimings,
    exists = () => true,
    isOwn = () => false,
  }: CacheContext = {}) {
    this.#now = now;
    this.#judge = new PodJudge(isOwn, now());
    this.#workloads = new Workloads({ now, timings, exists, judge: this.#judge });
    for (const [kind, cache] of this.#workloads.controllers) this.caches.set(kind, cache);
    this.caches.set('Pod', this.#workloads.pods);
    this.#objects = {
      listAccounts: this.#cache(['ServiceAccount'], describeAccount, (after, before) => {
        if (after?.automount !== false && before?.automount !== false) return;
        const { namespace, name } = (after ?? before) as Account;
        this.#judge.withoutAutomount[after?.automount === false ? 'add' : 'delete'](`${namespace}/${name}`);
        this.#toJudgeAgain.add(namespace);
      }),
      listNamespaces: this.#cache(['Namespace'], describeNamespace),
      listNetworkPolicies: this.#cache(['NetworkPolicy'], (_object, ref) => ref),
      listRequestsForMasters: this.#cache(['CertificateSigningRequest'], findRequestForMasters),
      listServicesAndConfigMaps: this.#cache(['Service', 'ConfigMap'], (_object, ref) => ref),
      isOwn,
    };
  }

  /** How often a workload has gained or lost a pod. */
  get recounts(): number {
    return this.#workloads.recounts;
  }

  /** While a watch starts over with a list, a pod's owner may be long in coming. */
  get isListing(): boolean {
    return [...this.caches.values()].some(({ isListing }) => isListing);
  }

  get hasUnknownOwners(): boolean {
    return this.#workloads.hasUnknownOwners;
  }

  /** Adds or updates an object. A manifest needs no UID, but needs its namespace. */
  put(object: KubeObject & { kind: string }): void {
    const { namespace = '', name, generateName, uid } = object.metadata;
    const standIn = `${namespace}/${name || generateName}`;
    const identified = uid ? object : { ...object, metadata: { ...object.metadata, uid: standIn } };
    this.caches.get(object.kind)?.put(identified);
  }

  /**
   * Takes in what has happened. True where `evaluate` may then show other offenders than after the last call.
   * `isFinal`: no more objects will come, so nothing waits for an owner or a replacement.
   */
  settle(isFinal = false): boolean {
    const hasChanged = this.#workloads.settle(isFinal) || this.#hasChanged;
    this.#workloads.decideAgain(this.#toJudgeAgain);
    this.#toJudgeAgain.clear();
    this.#hasChanged = false;
    return hasChanged;
  }

  /** The violations are made as they are read, from the objects as they are then, and none is held. */
  evaluate(): Evaluation {
    const namespaces = this.#objects.listNamespaces().map(({ name }) => name);
    return {
      at: this.#now(),
      violations: { [Symbol.iterator]: () => this.#listViolations() },
      namespaces: namespaces.sort(),
      findPause: this.#workloads.findPause,
    };
  }

  *#listViolations(): Generator<Violation> {
    for (const workload of this.#workloads.values()) yield* this.#judge.listViolations(workload);
    yield* listRbacViolations(this.#listRoles(), this.#listBindings(), this.#objects.isOwn);
    for (const rule of objectRules)
      for (const { object, detail, expected } of rule.checkObjects?.(this.#objects) ?? [])
        yield createViolation(rule, object, [{ text: detail, holds: [] }], { expected });
  }

  #cache<T extends KubeObject, Kept extends ObjectRef>(
    kinds: string[],
    describe: (object: T, ref: ObjectRef) => Kept | undefined,
    onChange?: (after: Kept | undefined, before: Kept | undefined) => void,
  ): () => Kept[] {
    const caches = kinds.map((kind) => {
      const cache = new UidCache<T, Kept>({
        keep: (object, before) => {
          const { namespace = '', name, creationTimestamp = '' } = object.metadata;
          const changedAt = before?.changedAt ?? (Date.parse(creationTimestamp) || 0);
          const kept = describe(object, { namespace, kind, name, changedAt });
          if (!before || !kept) return kept;
          return isDeepStrictEqual(kept, before) ? before : { ...kept, changedAt: this.#now() };
        },
        onChange: (_uid, after, before) => {
          this.#hasChanged = true;
          onChange?.(after, before);
        },
      });
      this.caches.set(kind, cache);
      return cache;
    });
    return () => caches.flatMap((cache) => cache.values());
  }
}

function describeAccount(object: KubeObject & V1ServiceAccount, ref: ObjectRef): Account {
  return { ...ref, automount: object.automountServiceAccountToken };
}

/** A namespace counts as being in itself, so that waivers and alerts by namespace reach it. */
function describeNamespace({ metadata }: KubeObject, ref: ObjectRef): Namespace {
  const { name, labels, deletionTimestamp } = metadata;
  const enforces = labels?.['pod-security.kubernetes.io/enforce'];
  return { ...ref, namespace: name, enforces, isTerminating: deletionTimestamp !== undefined };
}

type RequestObject = KubeObject & Pick<V1CertificateSigningRequest, 'spec' | 'status'>;

/** In DER: the identifier of "organisation", a string's tag and length, and its text. */
// eslint-disable-next-line no-control-regex
const mastersOrganisation = /\x06\x03\x55\x04\x0a.\x0esystem:masters/s;

function findRequestForMasters(object: RequestObject, ref: ObjectRef): ObjectRef | undefined {
  const pem = Buffer.from(object.spec.request, 'base64').toString();
  const [, body = ''] = /-----BEGIN CERTIFICATE REQUEST-----([^-]*)/.exec(pem) ?? [];
  const isDenied = object.status?.conditions?.some(({ type }) => type === 'Denied');
  return !isDenied && mastersOrganisation.test(Buffer.from(body, 'base64').toString('latin1'))
    ? ref
    : undefined;
}
