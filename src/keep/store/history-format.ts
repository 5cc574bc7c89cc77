import { z } from 'zod';
import { entryOf } from '../../core/model/group-by.js';
import type { History } from '../../core/model/history.js';
import { memoize } from '../../core/model/memoize.js';
import type { ControlRef } from '../../core/model/record.js';
import { scanStatuses } from '../../core/model/status.js';
import type { RecordDocument, Unreadable } from './record-format.js';
import { changeSchema, controlRefSchema } from './record-schema.js';

// As docs/records.md describes it. A change here needs a new number, and a sample in test/fixtures/stores.

const historyFormat = 1;

const text = z.string();
const time = z.number();
const place = z.number();

const storedHistory = z.object({
  format: z.literal(historyFormat),
  controls: z.array(controlRefSchema),
  pools: z.array(
    z.object({
      group: text,
      role: z.enum(['control-plane', 'worker']),
      firstAt: time,
      alongside: z.array(text),
      emptyAt: time.optional(),
      passed: z.array(place),
      others: z.array(place),
    }),
  ),
  episodes: z.array(
    z.object({
      group: text,
      control: place,
      status: z.enum(scanStatuses),
      openedAt: time,
      regressed: z.literal(true).optional(),
      waived: z.object({ at: time, waiver: text }).optional(),
      closed: z
        .object({ at: time, as: z.enum(['mended', 'replaced', 'unmeasured']), node: text.optional() })
        .optional(),
    }),
  ),
  changes: z.array(
    z.object({ node: text, group: text, change: z.looseObject({ control: place.optional() }) }),
  ),
});

/** One line of JSON, in which a control is its place in the list of them. */
export function encodeHistory({ pools, episodes, changes }: History): RecordDocument {
  const controls: ControlRef[] = [];
  const places = new Map<string, number>();
  const placeOf = memoize((control: ControlRef) =>
    entryOf(places, JSON.stringify(control), () => controls.push(control) - 1),
  );
  const stored = {
    format: historyFormat,
    pools: pools.map((pool) => ({
      ...pool,
      passed: pool.passed.map(placeOf),
      others: pool.others.map(placeOf),
    })),
    episodes: episodes.map((episode) => ({ ...episode, control: placeOf(episode.control) })),
    changes: changes.map(({ change, ...whose }) => ({
      ...whose,
      change: change.kind === 'benchmark' ? change : { ...change, control: placeOf(change.control) },
    })),
    controls,
  };
  return { head: Buffer.from(`${JSON.stringify(stored)}\n`), evidence: Buffer.alloc(0) };
}

export function decodeHistory({ head }: RecordDocument): History | Unreadable {
  try {
    const json = JSON.parse(head.toString().split('\n', 1).join()) as { format: number };
    if (json.format > historyFormat) return 'newer';
    const { controls, pools, episodes, changes } = storedHistory.parse(json);
    const at = (index = -1): ControlRef => {
      if (!controls[index]) throw new Error('a control is not in the list');
      return controls[index];
    };
    return {
      pools: pools.map((pool) => ({ ...pool, passed: pool.passed.map(at), others: pool.others.map(at) })),
      episodes: episodes.map((episode) => ({ ...episode, control: at(episode.control) })),
      changes: changes.map(({ change: stored, ...whose }) => {
        const change = changeSchema.parse({ ...stored, control: controls[stored.control ?? -1] });
        return {
          ...whose,
          change: change.kind === 'benchmark' ? change : { ...change, control: at(stored.control) },
        };
      }),
    };
  } catch {
    return 'damaged';
  }
}
