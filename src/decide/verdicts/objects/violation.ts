import { severities, type Offender, type Severity } from '../../../core/model/offender.js';
import { cut, formatNumber, toOneLine } from '../../../core/model/text.js';
import type { Fault, ObjectId, ObjectRef, ObjectRule } from '../../rules/rule.js';

/** An offender in one evaluation, before it is known whether it is new. */
export interface Violation
  extends ObjectRef, Pick<Offender, 'rule' | 'severity' | 'subject' | 'pods' | 'expected'> {
  /** Its owner was gone before the evaluations began, so it may be known under that owner's name. */
  readonly mayBeRenamed?: boolean;
  /** Since when its faults have been as they are, where that is known. */
  readonly decidedAt?: number;
  /** A function, since a large cluster has many more violations than are ever named. */
  readonly listFaults: () => readonly PlacedFault[];
}

/** `isOfPods`: pods have the fault, and the template that they have may or may not. */
export type PlacedFault = Fault & { readonly isOfPods?: boolean };

/** What the rules make of the cluster's objects at one moment. */
export interface Evaluation {
  readonly at: number;
  /** Can be read more than once. */
  readonly violations: Iterable<Violation>;
  readonly namespaces: readonly string[];
  /** `resting`: a template with no pod. `unseen`: a kind that is not watched, with no pod. */
  readonly findPause: (workload: ObjectId) => 'resting' | 'unseen' | undefined;
}

const maxDetailLength = 1000;
const maxFaultLength = 450;

export function createViolation(
  rule: ObjectRule,
  { namespace, kind, name, changedAt }: ObjectRef,
  faults: readonly Fault[],
  {
    subject = '',
    severity = pickSeverity(rule, faults),
    expected,
  }: { subject?: string; severity?: Severity; expected?: boolean },
): Violation {
  const listFaults = (): readonly Fault[] => faults;
  return {
    rule: rule.name,
    severity,
    namespace,
    kind,
    name,
    subject,
    pods: 0,
    expected: expected || undefined,
    changedAt,
    listFaults,
  };
}

export function pickSeverity(rule: ObjectRule, faults: readonly Fault[]): Severity {
  return (
    severities.find((one) => faults.some(({ severity = rule.severity }) => severity === one)) ?? rule.severity
  );
}

/** What to change. Where that is too long, it has the new and the grave faults, and says how many more there are. */
export function formatDetail(
  faults: readonly Fault[],
  isNew: (fault: Fault) => boolean = () => false,
): string {
  // Faults quote paths and names that anyone who can make an object may choose.
  const listTexts = (some: readonly Fault[]): string[] => [
    ...new Set(some.map(({ text }) => cut(toOneLine(text), maxFaultLength))),
  ];
  const whole = listTexts(faults).join('; ');
  if (whole.length <= maxDetailLength) return whole;
  const texts = listTexts([
    ...faults.filter(isNew),
    ...faults.filter(({ severity }) => severity === 'high'),
    ...faults,
  ]);
  let length = 0;
  const shown = texts.filter((text) => (length += text.length + 2) < maxDetailLength - 20);
  return `${shown.join('; ')}; and ${formatNumber(texts.length - shown.length)} more`;
}

/** The entries of `holds` that none of `before` stands for. */
export function listGains(holds: readonly string[], before: readonly string[]): string[] {
  const exact = new Set(before);
  const patterns = before.filter((one) => one.includes('*')).map((one) => one.split(' '));
  const standsFor = (word: string, other = ''): boolean =>
    word === other || (word.endsWith('*') && other.startsWith(word.slice(0, -1)));
  return holds.filter((held) => {
    if (exact.has(held)) return false;
    const words = held.split(' ');
    return !patterns.some((pattern) => pattern.every((word, index) => standsFor(word, words[index])));
  });
}

export function listHolds(faults: readonly Fault[]): string[] {
  const all = new Set<string>();
  for (const { holds } of faults) for (const one of holds) all.add(one);
  return [...all].sort();
}
