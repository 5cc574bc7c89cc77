import { getOrInsert } from '../../../core/model/maps.js';
import { severities, type Severity } from '../../../core/model/offender.js';
import type { PodFacts } from '../../rules/pod-spec.js';
import type { ClusterObjects, Fault, ObjectId, ObjectRule } from '../../rules/rule.js';
import { objectRules } from '../../rules/rules.js';
import type { OwnerClaim } from './owners.js';
import { listGains, listHolds, pickSeverity, type PlacedFault, type Violation } from './violation.js';

/** A top controller, or what stands in its place, with each different pod spec that it has. */
export interface Workload extends ObjectId {
  shapes: readonly Shape[];
  /** When what is shown of it last changed. */
  decidedAt: number;
}

/** The pods, or the templates, of one workload that the rules cannot tell apart. */
export interface Shape {
  workload: Workload;
  /** A `copy` is the template of a ReplicaSet or a Job that has an owner. */
  readonly form: 'template' | 'copy' | 'pod';
  /** `PodFacts` in JSON, which takes half their memory. */
  readonly facts: string;
  /** Apart from the other facts, which a pod can then share with its template. */
  readonly hasAutomountedToken: boolean | undefined;
  /** While the owner that they name is not known to be real. */
  claim: OwnerClaim | undefined;
  count: number;
  madeAt: number;
  /** When an edit of the template, or a debug container, made it hold more than before. Else 0. */
  grewAt: number;
  isShown: boolean;
  /** The rules that it breaks, decided once. */
  breaks: ReadonlyMap<ObjectRule, Severity> | undefined;
  /** It was seen to hold no more than our own template, which may have changed since. */
  isAsOurs: boolean;
}

type Check = (rule: ObjectRule) => Fault[];

const podRules = objectRules.filter((rule) => 'checkPod' in rule);
const forms = ['template', 'copy', 'pod'];

/** Applies the rules to workloads. */
export class PodJudge {
  /** The accounts that turn automount off, as `namespace/name`. */
  readonly withoutAutomount = new Set<string>();
  /** Few combinations of rules occur, so shapes share them. */
  readonly #verdicts = new Map<string, ReadonlyMap<ObjectRule, Severity>>();

  constructor(
    private readonly isOwn: ClusterObjects['isOwn'],
    private readonly startedAt: number,
  ) {}

  /** One for each rule, however many of the workload's templates and pods break it, and in whatever way. */
  listViolations(workload: Workload): Violation[] {
    const { namespace, kind, name, decidedAt } = workload;
    const shapes = workload.shapes
      .filter(({ isShown }) => isShown)
      .sort((a, b) => forms.indexOf(a.form) - forms.indexOf(b.form));
    const isOwn = this.isOwn(workload);
    const mayBeRenamed = shapes.every(({ claim, madeAt }) => claim && madeAt < this.startedAt);
    for (const shape of shapes) this.decide(shape);

    let checks: Check[] | undefined;
    const listFaults = (rule: ObjectRule): PlacedFault[] =>
      (checks ??= shapes.map((shape) => this.#createCheck(shape))).flatMap((check, index) =>
        shapes[0]?.form === 'template' && shapes[index]?.form !== 'template'
          ? check(rule).map(({ text, holds, severity }) => ({ text, holds, severity, isOfPods: true }))
          : check(rule),
      );

    const violations: Violation[] = [];
    for (const rule of podRules) {
      let severity: Severity | undefined;
      let madeAt = Infinity;
      let grewAt = 0;
      let pods = 0;
      for (const shape of shapes) {
        const own = shape.breaks?.get(rule);
        if (!own) continue;
        if (!severity || severities.indexOf(own) < severities.indexOf(severity)) severity = own;
        madeAt = Math.min(madeAt, shape.madeAt);
        grewAt = Math.max(grewAt, shape.grewAt);
        if (shape.form === 'pod') pods += shape.count;
      }
      if (!severity) continue;
      violations.push({
        rule: rule.name,
        severity,
        namespace,
        kind,
        name,
        subject: '',
        pods,
        expected: (isOwn && this.#isExpected(shapes, rule, severity)) || undefined,
        changedAt: Math.max(madeAt, grewAt),
        decidedAt,
        mayBeRenamed,
        listFaults: () => listFaults(rule),
      });
    }
    return violations;
  }

  holdsMore(shape: Shape, other: Shape, rules = podRules): boolean {
    const [check, checkOther] = [this.#createCheck(shape), this.#createCheck(other)];
    return rules.some((rule) => {
      const [faults, before] = [check(rule), checkOther(rule)];
      return (
        faults.length > 0 &&
        (before.length === 0 || listGains(listHolds(faults), listHolds(before)).length > 0)
      );
    });
  }

  /** Whether a pod holds just what our own template does against the grave rules, and has its containers. */
  isScanOf(workload: Workload, pod: Shape): boolean {
    const template = workload.shapes.find(({ form }) => form === 'template');
    if (!template || !this.isOwn(workload)) return false;
    const [has, wanted] = [pod, template].map((one) =>
      (JSON.parse(one.facts) as PodFacts).containers.map(({ name }) => name),
    );
    const grave = podRules.filter(({ severity }) => severity === 'high');
    return (
      (wanted ?? []).every((name) => has?.includes(name)) &&
      !this.holdsMore(pod, template, grave) &&
      !this.holdsMore(template, pod, grave)
    );
  }

  /** Ours is what our template has. A sidecar may add to a lesser rule that the template breaks too, but to no grave one. */
  #isExpected(shapes: readonly Shape[], rule: ObjectRule, severity: Severity): boolean {
    const template = shapes.find(({ form }) => form === 'template');
    return shapes.every(
      (shape) =>
        !shape.breaks?.has(rule) ||
        (shape.isAsOurs ||= template !== undefined && !this.holdsMore(shape, template)) ||
        (template?.breaks?.has(rule) && (severity !== 'high' || !this.holdsMore(shape, template, [rule]))),
    );
  }

  decide(shape: Shape): void {
    if (shape.breaks) return;
    const check = this.#createCheck(shape);
    const broken = podRules.flatMap((rule) => {
      const faults = check(rule);
      return faults.length > 0 ? [[rule, pickSeverity(rule, faults)] as const] : [];
    });
    shape.breaks = getOrInsert(
      this.#verdicts,
      broken.map(([{ name }, severity]) => name + severity).join(),
      () => new Map(broken),
    );
  }

  #createCheck({ workload: { namespace }, facts, hasAutomountedToken }: Shape): Check {
    const pod = Object.assign(JSON.parse(facts) as PodFacts, { hasAutomountedToken });
    const place = { namespace, accountAutomounts: !this.withoutAutomount.has(`${namespace}/${pod.account}`) };
    return (rule) => rule.checkPod?.(pod, place) ?? [];
  }
}
