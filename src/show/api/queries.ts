import { z } from 'zod';
import { momentForms, parseMoment } from '../../core/config/values.js';
import { splitList } from '../../core/model/globs.js';
import { changeKinds } from '../../core/model/history.js';
import { kubeletAnswers } from '../../core/model/kubelet.js';
import { offenderStatuses, severities } from '../../core/model/offender.js';
import { marks, nodeStates, shownStatuses } from '../../core/model/status.js';
import { fixFormats } from '../fix/distributions.js';
import { formatNames } from '../report/formats.js';
import type { ApiPage } from './schemas.js';

const text = z.string().max(253);
const patterns = allowList(z.string().max(2500)).describe('Names or globs: `*`, `?`, `[1-3]`, `{a,b}`.');
const nodeFilter = { node: patterns, group: patterns };

/** These tell apart the controls that share an id. */
const originFilter = { target: allowList(text), benchmark: allowList(text) };
const controlFilter = { control: patterns, rule: patterns, ...originFilter };
const check = allowList(allowChoice(['automated', 'manual']));
const resultFilter = { ...nodeFilter, ...controlFilter, check };
const namespace = patterns.describe(
  'Only the offenders of these namespaces, and cluster-wide grants to their service accounts. Names or globs.',
);
const status = allowList(allowChoice(shownStatuses));

const since = z
  .string()
  .refine((value) => parseMoment(value, 0) !== undefined, `expected ${momentForms}`)
  .default('7d')
  .describe('A duration such as `36h`, or an ISO time.');

export const noQuery = z.strictObject({});
export const waiversQuery = z.strictObject(allowPaging(200, 1000));
export const controlsQuery = z.strictObject({ ...resultFilter, status, ...allowPaging(500, 1000) });
export const fixesQuery = z.strictObject({
  ...nodeFilter,
  ...controlFilter,
  format: allowChoice(fixFormats).optional().describe('By default, what the nodes show.'),
});
export const gridQuery = z.strictObject({
  ...nodeFilter,
  namespace,
  first: allowChoice(['gaps', 'results']).default('gaps').describe('The columns that come first.'),
  ...allowPaging(20, 100),
});

/** Each item opens a node's record, hence the small pages. */
export const controlQuery = z.strictObject({
  ...nodeFilter,
  ...originFilter,
  namespace,
  status,
  ...allowPaging(50, 200),
});

export const nodesQuery = z.strictObject({
  ...nodeFilter,
  kind: allowList(allowChoice(['node', 'cluster'])).describe(
    '`node` leaves out `_cluster`, as the summary does.',
  ),
  state: allowList(allowChoice(nodeStates)),
  kubelet: allowList(allowChoice(kubeletAnswers)),
  cohort: allowList(text).describe('From /grid.'),
  ...allowPaging(100, 1000),
});

export const changesQuery = z.strictObject({
  since,
  kind: allowList(allowChoice(changeKinds)),
  ...resultFilter,
  namespace,
  ...allowPaging(100, 1000),
});

export const reportQuery = z.strictObject({
  format: allowChoice(formatNames).default('json'),
  ...resultFilter,
  namespace,
  status,
  q: text.optional().describe("Words that a control's id, title, section or benchmark must hold."),
  mark: allowList(allowChoice(marks)).describe(
    "The page's status chips. PASS is for controls that pass everywhere.",
  ),
  worst: allowChoice(['true']).optional().describe("`mark` is met only by a control's worst status."),
});

export const offendersQuery = z.strictObject({
  ...controlFilter,
  namespace,
  severity: allowList(allowChoice(severities)),
  status: allowList(allowChoice(offenderStatuses)).describe('FAIL and WARN, unless given.'),
  by: allowChoice(['control', 'namespace'])
    .optional()
    .describe('Keeps the offenders together that share this value.'),
  ...allowPaging(100, 1000),
});

const exactly = z.string().max(1000).optional().describe('Only for the offenders that have exactly this.');
export const draftsQuery = z.strictObject({
  ...nodeFilter,
  ...originFilter,
  list: allowChoice(['reviews']).optional().describe('Drafts a new review for the results that have one.'),
  namespace,
  severity: offendersQuery.shape.severity,
  object: exactly,
  subject: exactly,
});

export const namesQuery = z.strictObject({
  of: allowChoice(['node', 'namespace']).default('node'),
  like: z.string().max(2500).default('').describe('What the names must hold.'),
  given: patterns,
});

export function paginate<Item>(
  all: readonly Item[],
  { offset, limit }: { offset: number; limit: number },
): ApiPage<Item> {
  return { items: all.slice(offset, offset + limit), total: all.length, offset, limit };
}

function allowPaging(usual: number, maxLimit: number): Record<'offset' | 'limit', z.ZodType<number>> {
  return {
    offset: z.coerce.number().int().min(0).default(0),
    limit: z.coerce.number().int().min(1).max(maxLimit).default(usual),
  };
}

/** Repeated, or with commas between. An empty one filters nothing. */
function allowList<Item>(item: z.ZodType<Item>): z.ZodType<Item[] | undefined> {
  return z
    .preprocess((given: string | string[] | undefined) => {
      const values = [given ?? []].flat().flatMap(splitList);
      return values.length > 0 ? values : undefined;
    }, z.array(item).max(100).optional())
    .optional();
}

function allowChoice<const Choice extends string>(choices: readonly Choice[]): z.ZodType<Choice> {
  const normalizeCase = (value: unknown): unknown =>
    choices.find((one) => typeof value === 'string' && one.toLowerCase() === value.toLowerCase()) ?? value;
  return z.preprocess(normalizeCase, z.enum(choices));
}
