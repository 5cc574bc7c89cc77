import { z } from 'zod';
import type { Episode } from '../../core/model/history.js';
import { memoize } from '../../core/model/maps.js';
import type { Inventory, Labels, ScanNode } from '../../core/model/node.js';
import type { NodeRecord, Scan } from '../../core/model/record.js';
import { noEvidence, type Evidence } from '../../core/model/result.js';
import type { Policy } from '../../decide/view/policy.js';
import { episodeSchema } from '../store/history-format.js';
import {
  changeSchema,
  controlRefSchema,
  controlSchema,
  migrateScan,
  objectsSchema,
  offenderSchema,
  scanSchema,
  status,
  storedRecordSchema,
  text,
  time,
  verdictSchema,
  type AssertSame,
  type Fields,
} from '../store/record-schema.js';

// What the lines of a segment describe, as in docs/archive-format.md. All that is written or read passes through
// these schemas, which drop any other field. What is archived can never be migrated, so a change here needs a new
// `archiveFormat`, a schema that still reads the old ones, and a sample in test/fixtures.

/** Format 2 adds `rules` to scopes. A reader of format 1 would take such a waiver to cover every control. */
export const archiveFormat = 2;

export const nodeSchema = z.object({
  name: text,
  uid: text,
  createdAt: time,
  labels: z.custom<Labels>(),
  group: text,
  osImage: text,
  kubeletVersion: text,
  ready: z.boolean(),
  skip: z.enum(['not_linux', 'virtual', 'excluded']).optional(),
});

const outcome = verdictSchema.extend({ control: shared(controlSchema), status, auditError: z.boolean() });
const offenders = z.array(shared(offenderSchema));

export const recordSchema = storedRecordSchema.omit({ format: true }).extend({
  scan: z
    .preprocess(
      migrateScan,
      scanSchema.extend({
        outcomes: shared(z.array(shared(outcome))),
        failingSince: z.custom<Scan['failingSince']>(),
      }),
    )
    .optional(),
  changes: z.array(shared(changeSchema)),
  objects: shared(objectsSchema.extend({ offenders, gone: offenders })).optional(),
});

const names = z.array(text).optional();
const decision = z.object({
  id: text,
  reason: text,
  expires: text,
  endsAt: time,
  scope: z.object({
    controls: names,
    rules: names,
    benchmark: names,
    title: text.optional(),
    target: names,
    nodes: names,
    nodeSelector: text.optional(),
    groups: names,
    clusters: names,
    namespaces: names,
    objects: names,
    subjects: names,
  }),
});
const waiver = decision.extend({ owner: text });
const review = decision.extend({
  verdict: z.enum(['pass', 'fail', 'not-applicable']),
  evidence: text.optional(),
  reviewer: text,
  reviewed: text,
});

export const settingsSchema = z.object({
  policy: shared(
    z.object({
      cluster: text,
      staleAfter: z.number(),
      clusterStaleAfter: z.number(),
      enforce: z.array(text),
      waivers: shared(z.array(waiver)),
      reviews: shared(z.array(review)),
    }),
  ),
  inventory: z.object({
    known: z.boolean(),
    isCurrent: z.boolean().optional(),
    rulesOutClusterScan: z.boolean().optional(),
  }),
  objectsSeenAt: time,
  openEpisodes: shared(z.array(episodeSchema.extend({ control: shared(controlRefSchema) }))).optional(),
});

/** What the view reads of the cluster as a whole. */
export interface ClusterSettings {
  readonly policy: Policy;
  readonly inventory: Pick<Inventory, 'known' | 'isCurrent' | 'rulesOutClusterScan'>;
  readonly objectsSeenAt: number;
  /** As of the checkpoint. Its records cannot show an episode whose nodes, or whose offender, are out of sight. */
  readonly openEpisodes?: readonly Episode[] | undefined;
}

/** The model has the stored shape, so each schema maps both ways. Once they part, a mapping belongs here. */
export type ArchiveMatchesModel = AssertSame<
  Fields<{ node: ScanNode; record: NodeRecord; settings: ClusterSettings }>,
  Fields<{
    node: z.output<typeof nodeSchema>;
    record: z.output<typeof recordSchema>;
    settings: z.output<typeof settingsSchema>;
  }>
>;

/** What is stored under one node's name. A record may come after its node, and outlive it. */
export interface NodeEntry {
  readonly node?: unknown;
  readonly record?: unknown;
  readonly evidence?: EvidenceColumns | undefined;
}

/** Patches a node's entry, or with no node, the settings. */
export interface PatchLine {
  readonly at: number;
  readonly node?: string | undefined;
  readonly patch: unknown;
}

/**
 * A scan's evidence, in the order of its outcomes. From scan to scan little changes but a line of `ps` at
 * the head of `actual`, so that has a column of its own, and the other columns are seldom written again.
 */
export type EvidenceColumns = Record<'actual' | 'actualRest' | 'expected' | 'reason' | 'audit', string[]>;

export function toColumns(all: readonly Evidence[]): EvidenceColumns {
  const endOfLine = (actual: string): number => actual.indexOf('\n') + 1 || actual.length;
  return {
    actual: all.map(({ actual }) => actual.slice(0, endOfLine(actual))),
    actualRest: all.map(({ actual }) => actual.slice(endOfLine(actual))),
    expected: all.map(({ expected }) => expected),
    reason: all.map(({ reason }) => reason),
    audit: all.map(({ audit }) => audit),
  };
}

export function readRow(columns: EvidenceColumns | undefined, index: number | undefined): Evidence {
  if (!columns || index === undefined) return noEvidence;
  const cell = (column: keyof EvidenceColumns): string => columns[column][index] ?? '';
  return {
    actual: cell('actual') + cell('actualRest'),
    expected: cell('expected'),
    reason: cell('reason'),
    audit: cell('audit'),
  };
}

/** Maps an object once, so that what nodes share in memory is shared in the archive, and again when it is read. */
function shared<Value>(schema: z.ZodType<Value>): z.ZodType<Value> {
  const parse = memoize((value: object) => schema.parse(value));
  return z.custom<object>().transform((value) => parse(value));
}
