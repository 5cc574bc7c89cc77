import type { V1PodSpec } from '@kubernetes/client-node';
import type { Timings } from '../../../core/config/timings.js';
import type { KubeObject } from '../../../core/kube/api.js';
import { UidCache } from '../../../core/kube/uid-cache.js';
import type { Clock } from '../../../core/model/clock.js';
import { getOrInsert } from '../../../core/model/maps.js';
import { scanLabel } from '../../../core/model/names.js';
import { describePod } from '../../rules/pod-spec.js';
import type { ObjectId } from '../../rules/rule.js';
import {
  controllerKinds,
  findClaim,
  isControllerClaim,
  isWatchedKind,
  nameOtherOwner,
  nameOwnerless,
  type OwnerClaim,
} from './owners.js';
import type { PodJudge, Shape, Workload } from './pod-judge.js';
import type { Evaluation } from './violation.js';

export interface PodObject extends KubeObject {
  spec: V1PodSpec;
  status?: { phase?: string };
}

interface ControllerObject extends KubeObject {
  spec: {
    replicas?: number;
    template?: { spec: V1PodSpec };
    jobTemplate?: { spec: ControllerObject['spec'] };
  };
  status?: { conditions?: { type: string; status: string }[] };
}

interface Controller extends ObjectId {
  /** Until `top` is known. */
  claim: OwnerClaim | undefined;
  /** What a person would edit, once that is known. It stays known when that is deleted. */
  top: ObjectId | undefined;
  template: Shape | undefined;
}

export interface WorkloadContext {
  readonly now: Clock;
  readonly timings: Pick<Timings, 'podOwnerWait' | 'podReplacementWait'>;
  readonly judge: PodJudge;
  /** For a Node or a custom resource. */
  readonly exists: (claim: OwnerClaim) => boolean;
}

/** Pods and templates, counted under their top controller. An owner counts only once it is known to be real. */
export class Workloads {
  /** How often a workload has gained or lost a pod. */
  recounts = 0;

  readonly pods = new UidCache<PodObject, Shape>({
    keep: (pod, before) => this.#keepPod(pod, before),
    onChange: (_uid, after, before) => {
      this.recounts++;
      this.#recount(after, before);
    },
  });
  /** By kind. */
  readonly controllers = new Map(
    Object.keys(controllerKinds).map((kind) => [kind, this.#cacheControllers(kind)]),
  );
  /** Deleted since `settle` was last called, by kind and UID. Their pods may yet be heard of. */
  readonly #formerControllers = new Map<string, Controller>();
  readonly #workloads = new Map<string, Workload>();
  /** The groups that `settle` must look at, with when each got its first member or lost its last. */
  readonly #unsettled = new Map<Shape, number>();

  constructor(private readonly context: WorkloadContext) {}

  values(): Iterable<Workload> {
    return this.#workloads.values();
  }

  /** Whether some pod or template names an owner that has not been heard of. */
  get hasUnknownOwners(): boolean {
    return [...this.#unsettled.keys()].some(
      ({ claim, workload }) => claim && !this.#findTop(claim, workload),
    );
  }

  readonly findPause: Evaluation['findPause'] = (id) => {
    const forms = this.#workloads.get(toKey(id))?.shapes.map(({ form }) => form);
    if (!forms) return isWatchedKind(id.kind) ? undefined : 'unseen';
    return forms.includes('template') && !forms.includes('pod') ? 'resting' : undefined;
  };

  #cacheControllers(kind: string): UidCache<ControllerObject, Controller> {
    return new UidCache({
      keep: (object, before) => this.#keepController(object, kind, before),
      onChange: (uid, after, before) => {
        this.#recount(after?.template, before?.template);
        if (before && !after) this.#formerControllers.set(`${kind} ${uid}`, before);
      },
    });
  }

  #keepPod(pod: PodObject, before: Shape | undefined): Shape | undefined {
    if (pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed') return undefined;
    const { namespace = '', name, labels, creationTimestamp } = pod.metadata;
    const claim = findClaim(pod, 'Pod', pod.spec.nodeName);
    // A pod that outlives its owner keeps the name that it had.
    const inherited = before && !before.claim && before.workload.kind !== 'Pod' ? before.workload : undefined;
    const top = claim && (this.#findTop(claim, { namespace, kind: 'Pod', name }) ?? inherited);
    const facts = describePod(pod.spec, Boolean(creationTimestamp));
    const { hasAutomountedToken } = facts;
    facts.hasAutomountedToken = undefined;
    const pending = claim && !top ? { ...claim, scanOf: labels?.[scanLabel] } : undefined;
    return this.#findGroup(
      top ?? nameOwnerless(pod, 'Pod'),
      { form: 'pod', facts: JSON.stringify(facts), hasAutomountedToken, claim: pending },
      pod,
      before,
    );
  }

  #keepController(object: ControllerObject, kind: string, before: Controller | undefined): Controller {
    const { namespace = '', name } = object.metadata;
    const [claim, self] = [findClaim(object, kind), nameOwnerless(object, kind)];
    const controller: Controller = { namespace, kind, name, claim, top: undefined, template: undefined };
    const inherited = before?.top?.kind === kind ? undefined : before?.top;
    if (claim) controller.top = this.#findTop(claim, controller) ?? inherited;
    else controller.top = self.name === name ? controller : self;
    if (controller.top) controller.claim = undefined;

    const { template, jobTemplate, replicas } = object.spec;
    const spec = (jobTemplate?.spec.template ?? template)?.spec;
    const isFinished =
      kind === 'Job' &&
      object.status?.conditions?.some(
        ({ type, status }) => /^(?:Complete|Failed)$/.test(type) && status === 'True',
      );
    // An owner's ReplicaSet with no replicas is an earlier revision.
    if (!spec || isFinished || (claim && replicas === 0)) return controller;
    const facts = JSON.stringify(describePod(spec, false));
    const shape = {
      form: claim ? 'copy' : 'template',
      facts,
      hasAutomountedToken: undefined,
      claim: controller.claim,
    } as const;
    // A copy of what its owner's template has, or had when it was made, adds nothing.
    const templates =
      controller.top &&
      this.#workloads.get(toKey(controller.top))?.shapes.filter(({ form }) => form === 'template');
    const isRepeated =
      claim && (inherited && !before?.template ? true : templates?.some((one) => one.facts === facts));
    if (!isRepeated)
      controller.template = this.#findGroup(controller.top ?? self, shape, object, before?.template);
    return controller;
  }

  /** Moves one pod or template from a group to another. */
  #recount(after: Shape | undefined, before: Shape | undefined): void {
    if (after === before) return;
    if (after && after.count++ === 0) this.#unsettled.set(after, this.context.now());
    if (before && --before.count === 0) this.#unsettled.set(before, this.context.now());
  }

  /** True where what is shown has changed. Every group is shown after one call at least, however briefly it had pods. */
  settle(isFinal: boolean): boolean {
    const { timings } = this.context;
    const now = this.context.now();
    let hasChanged = false;
    for (const [group, since] of this.#unsettled) {
      const { workload, isShown, count, form } = group;
      // A clock that is set back must not hide a pod.
      const waited = isFinal ? Infinity : Math.abs(now - since);
      const isOverdue = waited >= timings.podOwnerWait;
      if (group.claim) this.#confirmOwner(group, group.claim, isOverdue);
      const isGone =
        count === 0 && (isShown || isFinal) && waited >= (form === 'pod' ? timings.podReplacementWait : 0);
      group.isShown = !isGone && (isShown || isOverdue || !group.claim);
      if (isGone) this.#remove(group);
      if (isGone || (count > 0 && !group.claim)) this.#unsettled.delete(group);
      if (group.isShown === isShown && (!isShown || group.workload === workload)) continue;
      workload.decidedAt = group.workload.decidedAt = now;
      hasChanged = true;
    }
    this.#formerControllers.clear();
    return hasChanged;
  }

  /** For when what the rules read beside the pods has changed there. */
  decideAgain(namespaces: ReadonlySet<string>): void {
    for (const workload of namespaces.size > 0 ? this.#workloads.values() : []) {
      if (!namespaces.has(workload.namespace)) continue;
      workload.decidedAt = this.context.now();
      for (const shape of workload.shapes) shape.breaks = undefined;
    }
  }

  #findTop(claim: OwnerClaim, object: ObjectId): ObjectId | undefined {
    if (!isControllerClaim(claim))
      return this.context.exists(claim) ? nameOtherOwner(claim, object) : undefined;
    const owner = this.#findOwner(claim, object);
    return owner && (owner.top ??= owner.claim && this.#findTop(owner.claim, owner));
  }

  #findOwner(claim: OwnerClaim, { namespace }: ObjectId): Controller | undefined {
    if (!isControllerClaim(claim)) return undefined;
    const { kind, name, uid } = claim;
    const owner = this.controllers.get(kind)?.get(uid) ?? this.#formerControllers.get(`${kind} ${uid}`);
    return owner?.namespace === namespace && owner.name === name ? owner : undefined;
  }

  /** A group whose top controller is not real ends under the last owner that is. */
  #confirmOwner(group: Shape, claim: OwnerClaim, isOverdue: boolean): void {
    const { workload } = group;
    const top =
      this.#findTop(claim, workload) ?? (isOverdue ? this.#findScanTemplate(group, claim) : undefined);
    const owner = top ?? (isOverdue ? this.#findOwner(claim, workload)?.template?.workload : undefined);
    if (top) group.claim = undefined;
    if (!owner || toKey(owner) === toKey(workload)) return;
    this.#remove(group);
    group.workload = this.#findWorkload(owner);
    group.workload.shapes = [...group.workload.shapes, group];
  }

  /** A scan's pod outlives its Job, which an exporter that has just started never saw. A label alone is not believed. */
  #findScanTemplate(group: Shape, { kind, scanOf }: OwnerClaim): ObjectId | undefined {
    if (kind !== 'Job' || !scanOf) return undefined;
    const { namespace } = group.workload;
    const workload = this.#workloads.get(toKey({ namespace, kind: 'CronJob', name: scanOf }));
    return workload && this.context.judge.isScanOf(workload, group) ? workload : undefined;
  }

  #findGroup(
    owner: ObjectId,
    shape: Pick<Shape, 'form' | 'facts' | 'hasAutomountedToken' | 'claim'>,
    { metadata }: KubeObject,
    before: Shape | undefined,
  ): Shape {
    const { form, facts, hasAutomountedToken, claim } = shape;
    const isSame = (one: Shape): boolean =>
      one.form === form &&
      one.facts === facts &&
      one.hasAutomountedToken === hasAutomountedToken &&
      one.claim?.uid === claim?.uid;
    if (claim && before && isSame(before)) return before;
    const workload = this.#findWorkload(owner);
    const madeAt = Date.parse(metadata.creationTimestamp ?? '') || 0;
    const known = workload.shapes.find(isSame);
    if (known) return Object.assign(known, { madeAt: Math.min(known.madeAt, madeAt) });

    const shared = workload.shapes.find((one) => one.facts === facts)?.facts ?? facts;
    const group = {
      workload,
      form,
      facts: shared,
      hasAutomountedToken,
      claim,
      madeAt,
      grewAt: 0,
      count: 0,
      isShown: false,
      breaks: undefined,
      isAsOurs: false,
    };
    // Left to the first evaluation, all workloads together would hold the event loop for seconds.
    this.context.judge.decide(group);
    if (before && this.context.judge.holdsMore(group, before)) group.grewAt = this.context.now();
    // A push would reserve room for sixteen more, in each of many thousand workloads.
    workload.shapes = workload.shapes.concat(group);
    return group;
  }

  #findWorkload(id: ObjectId): Workload {
    const { namespace, kind, name } = id;
    return getOrInsert(this.#workloads, toKey(id), () => ({
      namespace,
      kind,
      name,
      shapes: [],
      decidedAt: 0,
    }));
  }

  #remove(group: Shape): void {
    const { workload } = group;
    workload.shapes = workload.shapes.filter((one) => one !== group);
    if (workload.shapes.length === 0) this.#workloads.delete(toKey(workload));
  }
}

function toKey({ namespace, kind, name }: ObjectId): string {
  return [namespace, kind, name].join('/');
}
