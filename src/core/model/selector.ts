import type { V1LabelSelector, V1NodeSelectorRequirement } from '@kubernetes/client-node';
import { UsageError } from './errors.js';
import type { Labels } from './node.js';

/** One term of a label selector or of a node affinity. */
export type Requirement = V1NodeSelectorRequirement;

const key = String.raw`[A-Za-z0-9][\w./-]*`;
const existence = new RegExp(`^(!?)\\s*(${key})$`);
const comparison = new RegExp(String.raw`^(${key})\s*(==|=|!=|>|<)\s*([\w.-]*)$`);
const membership = new RegExp(String.raw`^(${key})\s+(in|notin)\s*\(([\w.\s,-]*)\)$`);
const operators: Record<string, string> = { '!=': 'NotIn', notin: 'NotIn', '>': 'Gt', '<': 'Lt' };

/** Reads a Kubernetes label selector. The empty one matches everything. */
export function parseSelector(selector: string): (labels: Labels) => boolean {
  const terms = selector.trim() === '' ? [] : selector.split(/,(?![^(]*\))/);
  const requirements = terms.map((term) => parseTerm(term.trim()));
  return (labels) => requirements.every((requirement) => meets(labels, requirement));
}

/** Of a selector as Kubernetes' objects write one. */
export function listRequirements(selector: V1LabelSelector = {}): Requirement[] {
  const { matchLabels = {}, matchExpressions = [] } = selector;
  // YAML may have made a label's value a boolean.
  const labels = Object.entries<unknown>(matchLabels);
  const equal = labels.map(([key, value]) => ({ key, operator: 'In', values: [String(value)] }));
  return [...equal, ...matchExpressions];
}

export function meets(labels: Labels, { key, operator, values = [] }: Requirement): boolean {
  const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
  if (value === undefined) return operator === 'DoesNotExist' || operator === 'NotIn';
  if (operator === 'In') return values.includes(value);
  if (operator === 'NotIn') return !values.includes(value);
  if (operator === 'Gt') return Number(value) > Number(values[0]);
  if (operator === 'Lt') return Number(value) < Number(values[0]);
  return operator === 'Exists';
}

function parseTerm(term: string): Requirement {
  const [, negated, name] = existence.exec(term) ?? [];
  if (name) return { key: name, operator: negated ? 'DoesNotExist' : 'Exists' };

  const [, key, operator = '', values = ''] = comparison.exec(term) ?? membership.exec(term) ?? [];
  if (!key) {
    throw new UsageError(
      `${JSON.stringify(term)} is not a label selector. Write it as for kubectl: pool=a, pool!=a, "pool in (a,b)", !spot`,
    );
  }
  return {
    key,
    operator: operators[operator] ?? 'In',
    values: values.split(',').map((value) => value.trim()),
  };
}
