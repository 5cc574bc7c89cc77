import { z } from 'zod';
import { failureReasons } from '../../core/model/failure.js';
import { kubeletAnswers } from '../../core/model/kubelet.js';
import { severities } from '../../core/model/offender.js';
import { scanStatuses } from '../../core/model/status.js';

// As docs/records.md describes it. Format 2 only adds to format 1, so one schema reads both. What users have
// stored must stay readable: a change here needs a new number, and a sample in test/fixtures/stores.

export const recordFormat = 2;

const text = z.string();
const time = z.number();
const flag = z.literal(true).optional();
const status = z.enum(scanStatuses);

const named = z.object({ benchmark: text, target: text, id: text, title: text, manual: z.boolean() });
export const controlRefSchema = named.extend({ rule: text.optional() });

export const controlsSchema = z.array(
  named.extend({
    chapter: text,
    chapterTitle: text,
    section: text,
    sectionTitle: text,
    scored: z.boolean(),
    remediation: text,
  }),
);

const offender = z.object({
  namespace: text,
  kind: text,
  name: text,
  subject: text,
  rule: text,
  severity: z.enum(severities),
  detail: text,
  pods: z.number(),
  firstSeen: time,
  expected: flag,
  idleSince: time.optional(),
});

const side = z.enum([...scanStatuses, 'ABSENT']);
const step = z.object({ at: time, control: controlRefSchema, from: side, to: side, waiver: text.optional() });

export const changeSchema = z.discriminatedUnion('kind', [
  step.extend({ kind: z.enum(['regressed', 'mended', 'changed']), newNode: flag }),
  step.extend({
    kind: z.literal('offender'),
    offender: offender.omit({ rule: true, pods: true, expected: true, idleSince: true }),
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

const verdict = z.object({
  decidedBy: z.enum(['kubelet', 'objects']).optional(),
  scannerStatus: status.optional(),
  rule: text.optional(),
});

/** What most nodes have in common. */
export const outcomesSchema = z.object({
  statuses: z.array(status),
  auditErrors: z.array(z.number()),
  verdicts: z.record(text, verdict).optional(),
});

export const storedRecordSchema = z.object({
  format: z.literal([1, recordFormat]),
  node: text,
  uid: text,
  group: text.optional(),
  scan: z
    .object({
      run: text,
      at: time,
      firstAt: time,
      image: text,
      templateHash: text,
      nodeTargetsOnly: flag,
      kubelet: z.enum(kubeletAnswers).optional(),
      controlsHash: text,
      evidenceCrc: z.number(),
      // Checked by `outcomesSchema`, once for all the nodes that have the same.
      statuses: z.unknown(),
      auditErrors: z.unknown(),
      verdicts: z.unknown().optional(),
      failingSince: z.record(text, time),
    })
    .optional(),
  attempt: z
    .object({
      run: text,
      at: time,
      reason: z.enum(failureReasons),
      message: text,
      templateHash: text,
      nodeTargetsOnly: flag,
      count: z.number(),
      incompleteCount: z.number(),
    })
    .optional(),
  changes: z.array(changeSchema),
  objects: z
    .object({
      at: time,
      firstAt: time,
      offenders: z.array(offender),
      gone: z.array(offender),
      retired: flag,
      omitted: z.array(
        offender
          .pick({ rule: true, severity: true, namespace: true, expected: true })
          .extend({ count: z.number() }),
      ),
    })
    .optional(),
});

export type StoredRecord = z.infer<typeof storedRecordSchema>;
