import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { checkSelector, toTransform } from '../../core/config/values.js';
import { findGlobFault, findUnmatched } from '../../core/model/globs.js';
import { isMapping } from '../../core/model/maps.js';
import { cut, toOneLine } from '../../core/model/text.js';
import { ruleNames } from '../rules/rules.js';
import { parseDay } from './expiry-date.js';

/** What a draft has where a person must write. */
export const placeholder = 'TODO';
const unfilled = /^(?:(?:todo|tbd|fixme|change-?me)(?::.*|\W*)|<(?:reason|owner|why|who|id)>|\.\.\.)$/is;

const day = (hint: string): z.ZodType<string> => text(hint, 100).transform(toTransform(parseDay));

const common = {
  id: requireFilledIn('Give each a name of its own', 253).transform(toOneLine),
  controls: list('List ids or globs, like ["4.1.1", "4.2.*"]').optional(),
  rules: list('List names or globs, like [privileged, "kubelet-*"]')
    .superRefine(refuseUnknownRules)
    .optional(),
  benchmark: list('Name it as kube-bench does, like cis-1.12').optional(),
  title: text("Give a phrase that the control's title holds", 1000).optional(),
  target: list('Name it as kube-bench does, like node, or leave it out').optional(),
  nodes: list('List names or globs, or leave it out to mean every node').optional(),
  nodeSelector: z
    .preprocess(
      toSelectorText,
      text('Write it as for kubectl, like pool=a, or leave it out to mean every node', 4000),
    )
    .transform(checkSelector)
    .optional(),
  groups: list('List node groups or globs, or leave it out to mean every group').optional(),
  clusters: list('List names or globs of --cluster-name, or leave it out to mean any cluster').optional(),
  expires: day('Give its last day, like 2027-06-30'),
};

/** One entry of `waivers`. */
export const waiverSchema = z.object({
  ...common,
  namespaces: list("List the offenders' namespaces, or leave it out to mean all").optional(),
  objects: list('List offenders, like DaemonSet/calico-*', /^(?:[^/]+\/.+|\*)$/).optional(),
  subjects: list('List subjects, like Group:sre or ServiceAccount:ns/name', /^(?:[^:]+:.+|\*)$/).optional(),
  reason: requireFilledIn('Say why the finding is accepted', 4000),
  owner: requireFilledIn('Name the person or team that is responsible for it', 253).transform(toOneLine),
});

const verdictHint = 'Write pass, fail or not-applicable';

/** One entry of `reviews`. */
export const reviewSchema = z.object({
  ...common,
  verdict: requireFilledIn(verdictHint, 100)
    .transform((verdict) => verdict.toLowerCase().replace(/^(?:not[ _]?applicable|n\/a)$/, 'not-applicable'))
    .pipe(z.enum(['pass', 'fail', 'not-applicable'], { error: `is unknown. ${verdictHint}` })),
  reason: requireFilledIn('Say what was checked, and what was found', 4000),
  evidence: requireFilledIn('Say where the proof is kept, or leave it out', 2000)
    .transform(toOneLine)
    .optional(),
  reviewer: requireFilledIn('Name the person or team that reviewed it', 253).transform(toOneLine),
  reviewed: day('Give the day of the review, like 2026-12-01'),
});

/** One entry of a mapping file's `requirements`. A name that matches nothing is not refused, but shown as not covered. */
export const requirementSchema = z.object({
  id: common.id,
  title: text('Say what it requires, or leave it out', 1000).transform(toOneLine).default(''),
  rules: list('List names or globs, like [privileged, "kubelet-*"], or leave it out').optional(),
  controls: common.controls,
  benchmark: common.benchmark,
});

/** The key as the schema spells it: `Node_Selector` is `nodeSelector`. */
export function findKey(key: string, known: readonly string[]): string | undefined {
  const bare = key.replace(/[\s_-]/g, '').toLowerCase();
  return known.find((name) => name.toLowerCase() === bare);
}

export function describeUnknownKey(key: string, known: readonly string[]): string {
  const shown = cut(toOneLine(key), 60);
  const nearest = closest(shown.toLowerCase(), known);
  const hint =
    distance(shown.toLowerCase(), nearest) <= 3
      ? `Did you mean "${nearest}"?`
      : `The keys are: ${known.join(', ')}`;
  return `"${shown}" is not a key here. ${hint}`;
}

function text(hint: string, length: number): z.ZodString {
  const error = ({ input }: { input: unknown }): string => `${describeFault(input, 'must be text')}. ${hint}`;
  return z
    .string({ error })
    .trim()
    .min(1, `is empty. ${hint}`)
    .max(length, `is over ${length} characters long. Shorten it`);
}

function requireFilledIn(hint: string, length: number): z.ZodString {
  return text(hint, length).refine((value) => !unfilled.test(value), `is not filled in. ${hint}`);
}

/** A list, or its items in one text. An empty one is refused, because it must never come to mean "all". */
function list(hint: string, form?: RegExp): z.ZodType<string[]> {
  const error = ({ input }: { input: unknown }): string =>
    `${describeFault(input, 'must be a list')}. ${hint}`;
  const item = text(hint, 512)
    .superRefine(refuseBadGlob)
    .refine((value) => form?.test(value) ?? true, `is not in its form. ${hint}`);
  // A subject's name may hold spaces and commas, so an item of such a list is taken whole.
  const split = (value: unknown): unknown[] =>
    form && Array.isArray(value) ? value : [value].flat(2).flatMap(splitItems);
  return z.preprocess(
    (value) => (typeof value === 'string' || Array.isArray(value) ? split(value) : value),
    z.array(item, { error }).min(1, `is empty. ${hint}`),
  );
}

/** A mistyped rule would accept nothing, and nobody would notice until the alert. */
function refuseUnknownRules(patterns: string[], context: z.RefinementCtx): void {
  for (const [index, pattern] of patterns.entries()) {
    if (findGlobFault(pattern) ?? findUnmatched([pattern], ruleNames) === undefined) continue;
    const shown = cut(toOneLine(pattern), 60);
    const message = `"${shown}" matches no rule. Did you mean "${findNearestRule(shown)}"?`;
    context.addIssue({ code: 'custom', path: [index], message });
  }
}

/** What was written may be only a part of the name, as in `anonymous` or `kublet-*`. */
function findNearestRule(written: string): string | undefined {
  const part = written.replace(/[*?]/g, '').toLowerCase();
  const rank = (name: string): number =>
    distance(part, name.toLowerCase()) - 0.9 * Math.max(0, name.length - part.length);
  return ruleNames.toSorted((a, b) => rank(a) - rank(b))[0];
}

function refuseBadGlob(pattern: string, context: z.RefinementCtx): void {
  const fault = findGlobFault(pattern);
  if (fault) context.addIssue(fault);
}

function splitItems(value: unknown): unknown[] {
  return typeof value === 'string' ? (value.match(/(?:\[.\]|\{[^{}]*\}|[^\s,;])+/gs) ?? []) : [value];
}

function describeFault(input: unknown, otherwise: string): string {
  if (input === undefined) return 'is missing';
  return input === null ? 'is empty' : otherwise;
}

/** People also write it as a pod's `nodeSelector`, or as `matchLabels`. */
function toSelectorText(value: unknown): unknown {
  if (!isMapping(value)) return value;
  const labels = Object.entries(value);
  if (labels.length === 1 && labels[0]?.[0] === 'matchLabels') return toSelectorText(labels[0][1]);
  return labels.every(([, label]) => typeof label === 'string')
    ? labels.map((pair) => pair.join('=')).join(',')
    : value;
}
