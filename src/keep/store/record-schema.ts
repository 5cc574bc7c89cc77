import { z } from 'zod';

// A record as docs/records.md describes it. Each format only adds to the last, so one schema reads all. The history
// and the archive share these parts, so a change here needs a new number for each, and samples in test/fixtures.
// No list of values is taken from the model, where it could grow unnoticed.

export const recordFormat = 3;

export const text = z.string();
export const time = z.number();
export const flag = z.literal(true).optional();
export const status = z.enum(['PASS', 'FAIL', 'WARN', 'INFO', 'ERROR']);

const named = z.object({ benchmark: text, target: text, id: text, title: text, manual: z.boolean() });
export const controlRefSchema = named.extend({ rule: text.optional() });

export const controlSchema = named.extend({
  chapter: text,
  chapterTitle: text,
  section: text,
  sectionTitle: text,
  scored: z.boolean(),
  remediation: text,
});

export const namedOffenderSchema = z.object({
  namespace: text,
  kind: text,
  name: text,
  subject: text,
  severity: z.enum(['high', 'medium', 'low']),
});

export const offenderSchema = namedOffenderSchema.extend({
  rule: text,
  detail: text,
  pods: z.number(),
  firstSeen: time,
  expected: flag,
  holds: z.array(text).optional(),
  injected: z.array(text).optional(),
  worse: z.object({ at: time, pastWaiver: text.optional() }).optional(),
  idleSince: time.optional(),
});

export const objectsSchema = z.object({
  at: time,
  firstAt: time,
  offenders: z.array(offenderSchema),
  gone: z.array(offenderSchema),
  namespaces: z.array(text).optional(),
  retired: flag,
  omitted: z.array(
    offenderSchema
      .pick({ rule: true, severity: true, namespace: true, expected: true })
      .extend({ count: z.number(), waivedBy: text.optional() }),
  ),
});

const side = z.enum([...status.options, 'ABSENT']);
const step = z.object({ at: time, control: controlRefSchema, from: side, to: side, waiver: text.optional() });

export const changeSchema = z.discriminatedUnion('kind', [
  step.extend({ kind: z.enum(['regressed', 'mended', 'changed']), newNode: flag }),
  step.extend({
    kind: z.literal('offender'),
    offender: namedOffenderSchema.extend({ detail: text, firstSeen: time }),
  }),
  z.object({
    kind: z.literal('benchmark'),
    at: time,
    from: text,
    to: text,
    gained: z.array(text),
    lost: z.array(text),
    lapsed: z.array(text).optional(),
  }),
]);

export const verdictSchema = z.object({
  decidedBy: z.enum(['kubelet', 'host', 'objects']).optional(),
  scannerStatus: status.optional(),
  rule: text.optional(),
});

/** What most nodes have in common. */
export const outcomesSchema = z.object({
  statuses: z.array(status),
  auditErrors: z.array(z.number()),
  verdicts: z.record(text, verdictSchema).optional(),
});

const run = z.object({ run: text, at: time, templateHash: text, nodeTargetsOnly: flag });

/** A scan, less its outcomes. */
export const scanSchema = run.extend({
  firstAt: time,
  image: text,
  answers: z.record(text, text).optional(),
  rulesVersion: z.number().optional(),
  failingSince: z.record(text, time),
});

/** Reads a scan of record format 2 or archive format 1, which has the kubelet's answer alone. */
export function migrateScan(scan: unknown): unknown {
  const { kubelet = 'not_asked' } = scan as { kubelet?: string };
  return kubelet === 'not_asked' ? scan : { ...(scan as object), answers: { kubelet } };
}

const attemptSchema = run.extend({
  reason: z.enum([
    ...['image_pull', 'admission', 'pod_failed', 'timeout', 'no_results', 'truncated', 'too_large'],
    ...['log_unavailable', 'forbidden', 'no_template', 'no_room', 'incomplete', 'api', 'wrong_benchmark'],
    'source_lost',
  ] as const),
  message: text,
  count: z.number(),
  incompleteCount: z.number(),
});

const storedScanSchema = scanSchema.extend({
  controlsHash: text,
  evidenceCrc: z.number(),
  // Checked by `outcomesSchema`, once for all the nodes that have the same.
  statuses: z.unknown(),
  auditErrors: z.unknown(),
  verdicts: z.unknown().optional(),
});
export type StoredScan = z.infer<typeof storedScanSchema>;

export const storedRecordSchema = z.object({
  format: z.literal([1, 2, recordFormat]),
  node: text,
  uid: text,
  group: text.optional(),
  scan: z.preprocess(migrateScan, storedScanSchema).optional(),
  attempt: attemptSchema.optional(),
  changes: z.array(changeSchema),
  objects: objectsSchema.optional(),
});

/** A type at every depth, with optional fields made required, so that a missing one is a difference. */
export type Fields<T> = T extends readonly (infer Item)[]
  ? Fields<Item>[]
  : T extends object
    ? { -readonly [Name in keyof T]-?: Fields<Exclude<T[Name], undefined>> }
    : T;

/** Stops the build when a field or a value of the model is added, renamed or dropped, and its schema is not. */
export type AssertSame<Model extends Stored, Stored extends Again, Again = Model> = [Model, Stored];
