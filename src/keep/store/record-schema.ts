import { z } from 'zod';
import { failureReasons } from '../../core/model/failure.js';
import { scanStatuses } from '../../core/model/status.js';

// Format 1, as docs/architecture.md describes it. What users have stored must stay readable:
// a change here needs a new number, a migration, and a sample in test/fixtures/records.

export const recordFormat = 1;

const text = z.string();
const time = z.number();

const controlRef = z.object({ benchmark: text, target: text, id: text, title: text, manual: z.boolean() });

export const controlsSchema = z.array(
  controlRef.extend({
    chapter: text,
    chapterTitle: text,
    section: text,
    sectionTitle: text,
    scored: z.boolean(),
    remediation: text,
  }),
);

const side = z.enum([...scanStatuses, 'ABSENT']);

const change = z.discriminatedUnion('kind', [
  z.object({
    kind: z.enum(['regressed', 'mended', 'changed']),
    at: time,
    control: controlRef,
    from: side,
    to: side,
    newNode: z.literal(true).optional(),
  }),
  z.object({
    kind: z.literal('benchmark'),
    at: time,
    from: text,
    to: text,
    gained: z.array(text),
    lost: z.array(text),
  }),
]);

export const storedRecordSchema = z.object({
  format: z.literal(recordFormat),
  node: text,
  uid: text,
  scan: z
    .object({
      run: text,
      at: time,
      firstAt: time,
      image: text,
      templateHash: text,
      controlsHash: text,
      evidenceCrc: z.number(),
      statuses: z.array(z.enum(scanStatuses)),
      auditErrors: z.array(z.number()),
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
      count: z.number(),
      incompleteCount: z.number(),
    })
    .optional(),
  changes: z.array(change),
});

export type StoredRecord = z.infer<typeof storedRecordSchema>;
