import { z } from 'zod';
import type { Episode, GroupBaseline, History } from '../../core/model/history.js';
import { getOrInsert, memoize } from '../../core/model/maps.js';
import type { ControlRef } from '../../core/model/record.js';
import { encodeLines, type RecordDocument, type Unreadable } from './record-format.js';
import {
  changeSchema,
  controlRefSchema,
  flag,
  namedOffenderSchema,
  status,
  text,
  time,
  type AssertSame,
  type Fields,
} from './record-schema.js';

// The history as docs/records.md describes it. A change here needs a new number, and a sample in test/fixtures.

const historyFormat = 3;

/** A control, as its index in `controls`. */
const index = z.number();

const baselineSchema = z.object({
  group: text,
  role: z.enum(['control-plane', 'worker']),
  firstAt: time,
  alongside: z.array(text),
  emptyAt: time.optional(),
  sight: z.array(text).default([]),
  passed: z.array(index),
  others: z.array(index),
});

export const episodeSchema = z.object({
  group: text,
  control: index,
  offender: namedOffenderSchema.optional(),
  status,
  openedAt: time,
  regressed: flag,
  byRule: flag,
  waiver: text.optional(),
  waivedAt: time.optional(),
  waivers: z.array(text).default([]),
  unknownSince: time.optional(),
  moved: flag,
  closed: z
    .object({ at: time, as: z.enum(['mended', 'replaced', 'unmeasured', 'removed']), node: text.optional() })
    .optional(),
});

export type HistoryMatchesModel = AssertSame<
  Fields<Omit<GroupBaseline, 'passed' | 'others'> | Omit<Episode, 'control'>>,
  Fields<
    | Omit<z.output<typeof baselineSchema>, 'passed' | 'others'>
    | Omit<z.output<typeof episodeSchema>, 'control'>
  >
>;

const historySchema = z.object({
  format: z.literal([1, 2, historyFormat]),
  controls: z.array(controlRefSchema),
  pools: z.array(baselineSchema),
  // Format 1 has `waived` in place of the three fields on waivers.
  episodes: z.array(episodeSchema.extend({ waived: z.object({ at: time, waiver: text }).optional() })),
  changes: z.array(
    z.object({ node: text, group: text, change: z.looseObject({ control: index.optional() }) }),
  ),
  relabelled: z.record(text, text).optional(),
  completeSince: time.optional(),
  loggedUntil: z.record(text, time).optional(),
  postedUntil: z.record(text, time).optional(),
  departures: z.array(z.object({ node: text, group: text, at: time, controls: z.array(index) })).optional(),
});

export function encodeHistory({
  baselines,
  episodes,
  changes,
  departures,
  ...rest
}: History): RecordDocument {
  const controls: ControlRef[] = [];
  const indexes = new Map<string, number>();
  const toIndex = memoize((control: ControlRef) =>
    getOrInsert(indexes, JSON.stringify(control), () => controls.push(control) - 1),
  );
  const stored = {
    format: historyFormat,
    pools: baselines.map((one) => ({
      ...one,
      passed: one.passed.map(toIndex),
      others: one.others.map(toIndex),
    })),
    episodes: episodes.map((one) => ({ ...one, control: toIndex(one.control) })),
    changes: changes.map(({ change, ...whose }) => ({
      ...whose,
      change: { ...change, control: change.kind === 'benchmark' ? undefined : toIndex(change.control) },
    })),
    departures: departures?.map((one) => ({ ...one, controls: one.controls.map(toIndex) })),
    ...rest,
    controls,
  };
  return { head: encodeLines(JSON.stringify(stored)), evidence: Buffer.alloc(0) };
}

/** Format 1 has no episode of `_cluster`. The reducer adds those from its record. */
export function decodeHistory({ head }: RecordDocument): History | Unreadable {
  try {
    const json = JSON.parse(head.toString().split('\n', 1).join()) as { format: number };
    if (json.format > historyFormat) return 'newer';
    const { format: _, controls, pools, episodes, changes, departures, ...rest } = historySchema.parse(json);
    const toControl = (at = -1): ControlRef => {
      if (!controls[at]) throw new Error('a control is not in the list');
      return controls[at];
    };
    return {
      ...rest,
      ...(departures && {
        departures: departures.map((one) => ({ ...one, controls: one.controls.map(toControl) })),
      }),
      baselines: pools.map((one) => ({
        ...one,
        passed: one.passed.map(toControl),
        others: one.others.map(toControl),
      })),
      episodes: episodes.map(({ waived, ...episode }) => ({
        ...episode,
        control: toControl(episode.control),
        ...(waived && { waiver: waived.waiver, waivedAt: waived.at, waivers: [waived.waiver] }),
      })),
      changes: changes.map(({ change: stored, ...whose }) => {
        const change = changeSchema.parse({ ...stored, control: controls[stored.control ?? -1] });
        return {
          ...whose,
          change: change.kind === 'benchmark' ? change : { ...change, control: toControl(stored.control) },
        };
      }),
    };
  } catch {
    return 'damaged';
  }
}
