import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { UsageError } from '../../core/model/errors.js';
import { parseSelector } from '../../core/model/selector.js';
import { cut, oneLine } from '../../core/model/text.js';
import { parseDay } from './expiry-date.js';
import { globFault } from '../../core/model/globs.js';

/** What a draft has where a person must write. */
export const placeholder = 'TODO';
const unfilled = /^(?:(?:todo|tbd|fixme|change-?me)(?::.*|\W*)|<(?:reason|owner|why|who|id)>|\.\.\.)$/is;

const day = (cure: string): z.ZodType<string> => text(cure, 100).transform(reading(parseDay));

const common = {
  id: filledIn('Give each a name of its own', 253).transform(oneLine),
  controls: list('List ids or globs, like ["4.1.1", "4.2.*"]'),
  benchmark: list('Name it as kube-bench does, like cis-1.12').optional(),
  title: text("Give a phrase that the control's title holds", 1000).optional(),
  target: list('Name it as kube-bench does, like node, or leave it out').optional(),
  nodes: list('List names or globs, or leave it out to mean every node').optional(),
  nodeSelector: z
    .preprocess(
      selectorText,
      text('Write it as for kubectl, like pool=a, or leave it out to mean every node', 4000),
    )
    .transform(reading((selector) => (parseSelector(selector), selector)))
    .optional(),
  groups: list('List node pools or globs, or leave it out to mean every pool').optional(),
  clusters: list('List names or globs of --cluster-name, or leave it out to mean any cluster').optional(),
  expires: day('Give its last day, like 2027-06-30'),
};

/** One entry of `waivers`. */
export const waiverSchema = z.object({
  ...common,
  namespaces: list("List the offenders' namespaces, or leave it out to mean all").optional(),
  objects: list('List offenders, like DaemonSet/calico-*', /^(?:[^/]+\/.+|\*)$/).optional(),
  subjects: list('List subjects, like Group:sre or ServiceAccount:ns/name', /^(?:[^:]+:.+|\*)$/).optional(),
  reason: filledIn('Say why the finding is accepted', 4000),
  owner: filledIn('Name the person or team that answers for it', 253).transform(oneLine),
});

const verdictCure = 'Write pass, fail or not-applicable';

/** One entry of `reviews`. */
export const reviewSchema = z.object({
  ...common,
  verdict: filledIn(verdictCure, 100)
    .transform((verdict) => verdict.toLowerCase().replace(/^(?:not[ _]?applicable|n\/a)$/, 'not-applicable'))
    .pipe(z.enum(['pass', 'fail', 'not-applicable'], { error: `is unknown. ${verdictCure}` })),
  reason: filledIn('Say what was looked at, and what was found', 4000),
  evidence: filledIn('Say where the proof is kept, or leave it out', 2000).transform(oneLine).optional(),
  reviewer: filledIn('Name the person or team that reviewed it', 253).transform(oneLine),
  reviewed: day('Give the day of the review, like 2026-12-01'),
});

/** The key as the schema spells it: `Node_Selector` is `nodeSelector`. */
export function knownKey(key: string, known: readonly string[]): string | undefined {
  const bare = key.replace(/[\s_-]/g, '').toLowerCase();
  return known.find((name) => name.toLowerCase() === bare);
}

export function unknownKeyMessage(key: string, known: readonly string[]): string {
  const shown = cut(oneLine(key), 60);
  const nearest = closest(shown.toLowerCase(), known);
  const cure =
    distance(shown.toLowerCase(), nearest) <= 3
      ? `Did you mean "${nearest}"?`
      : `The keys are: ${known.join(', ')}`;
  return `"${shown}" is not a key here. ${cure}`;
}

function text(cure: string, length: number): z.ZodString {
  const error = ({ input }: { input: unknown }): string => `${faultOf(input, 'must be text')}. ${cure}`;
  return z
    .string({ error })
    .trim()
    .min(1, `is empty. ${cure}`)
    .max(length, `is over ${length} characters long. Shorten it`);
}

function filledIn(cure: string, length: number): z.ZodString {
  return text(cure, length).refine((value) => !unfilled.test(value), `is not filled in. ${cure}`);
}

/** A list, or its items in one text. An empty one is refused, because it must never come to mean "all". */
function list(cure: string, form?: RegExp): z.ZodType<string[]> {
  const error = ({ input }: { input: unknown }): string => `${faultOf(input, 'must be a list')}. ${cure}`;
  const item = text(cure, 512)
    .superRefine(refuseBadGlob)
    .refine((value) => form?.test(value) ?? true, `is not in its form. ${cure}`);
  // A subject's name may hold spaces and commas, so an item of such a list is taken whole.
  const split = (value: unknown): unknown[] =>
    form && Array.isArray(value) ? value : [value].flat(2).flatMap(itemsOf);
  return z.preprocess(
    (value) => (typeof value === 'string' || Array.isArray(value) ? split(value) : value),
    z.array(item, { error }).min(1, `is empty. ${cure}`),
  );
}

function refuseBadGlob(pattern: string, context: z.RefinementCtx): void {
  const fault = globFault(pattern);
  if (fault) context.addIssue(fault);
}

function itemsOf(value: unknown): unknown[] {
  return typeof value === 'string' ? (value.match(/(?:\{[^{}]*\}|[^\s,;])+/g) ?? []) : [value];
}

function faultOf(input: unknown, otherwise: string): string {
  if (input === undefined) return 'is missing';
  return input === null ? 'is empty' : otherwise;
}

/** Makes a zod transform of a function that throws UsageError. */
function reading<In, Out>(read: (value: In) => Out): (value: In, context: z.RefinementCtx) => Out {
  return (value, context) => {
    try {
      return read(value);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      context.addIssue({ code: 'custom', message: error.message });
      return z.NEVER;
    }
  };
}

/** People also write it as a pod's `nodeSelector`, or as `matchLabels`. */
function selectorText(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const labels = Object.entries(value as Record<string, unknown>);
  if (labels.length === 1 && labels[0]?.[0] === 'matchLabels') return selectorText(labels[0][1]);
  return labels.every(([, label]) => typeof label === 'string')
    ? labels.map((pair) => pair.join('=')).join(',')
    : value;
}
