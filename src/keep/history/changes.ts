import { controlKey, type Control } from '../../core/model/control.js';
import type { BenchmarkChange, Change, ControlChange, ControlRef, Scan } from '../../core/model/record.js';
import type { Outcome } from '../../core/model/result.js';
import { isFailing } from '../../core/model/status.js';

const keptFor = 90 * 24 * 3_600_000;
const mostChanges = 500;

export function changesBetween(before: readonly Outcome[], after: readonly Outcome[], at: number): Change[] {
  if (switchesBenchmark(before, after)) return [benchmarkChange(before, after, at)];
  const earlier = byKey(before);
  const later = byKey(after);
  const gone = before.filter(({ control }) => !later.has(controlKey(control)));
  return [
    ...after.flatMap((outcome) => {
      const was = earlier.get(controlKey(outcome.control));
      return was?.status === outcome.status ? [] : [controlChange(was, outcome, at)];
    }),
    ...gone.map(({ control, status }): ControlChange => ({
      kind: 'changed',
      at,
      control: refOf(control),
      from: status,
      to: 'ABSENT',
    })),
  ];
}

export function switchesBenchmark(before: readonly Outcome[], after: readonly Outcome[]): boolean {
  const [earlier, later] = [benchmarksOf(before), benchmarksOf(after)];
  return later.some((one) => !earlier.includes(one)) && earlier.some((one) => !later.includes(one));
}

/** A spell of failing goes on through FAIL, ERROR and automated WARN alike. */
export function failingSince(
  previous: Scan | undefined,
  outcomes: readonly Outcome[],
  at: number,
): Scan['failingSince'] {
  const since = new Map(
    previous?.outcomes.map(({ control }, index) => [controlKey(control), previous.failingSince[index]]),
  );
  return Object.fromEntries(
    outcomes.flatMap(({ control, status }, index) =>
      isFailing(status, control)
        ? [[index, Math.min(since.get(controlKey(control)) ?? at, at)] as const]
        : [],
    ),
  );
}

export function bounded(changes: readonly Change[], now: number): Change[] {
  return changes.filter(({ at }) => now - at < keptFor).slice(-mostChanges);
}

export function refOf({ benchmark, target, id, title, manual }: Control): ControlRef {
  return { benchmark, target, id, title, manual };
}

function controlChange(was: Outcome | undefined, { control, status }: Outcome, at: number): ControlChange {
  const regressed = was?.status === 'PASS' && isFailing(status, control);
  const mended = status === 'PASS' && was !== undefined && isFailing(was.status, was.control);
  const kind = regressed ? 'regressed' : mended ? 'mended' : 'changed';
  return { kind, at, control: refOf(control), from: was?.status ?? 'ABSENT', to: status };
}

function benchmarkChange(before: readonly Outcome[], after: readonly Outcome[], at: number): BenchmarkChange {
  const idsOf = (outcomes: readonly Outcome[]): Set<string> =>
    new Set(outcomes.map(({ control }) => control.id));
  const [earlier, later] = [idsOf(before), idsOf(after)];
  return {
    kind: 'benchmark',
    at,
    from: benchmarksOf(before).join(', '),
    to: benchmarksOf(after).join(', '),
    gained: [...later].filter((id) => !earlier.has(id)),
    lost: [...earlier].filter((id) => !later.has(id)),
  };
}

function benchmarksOf(outcomes: readonly Outcome[]): string[] {
  return [...new Set(outcomes.map(({ control }) => control.benchmark))];
}

function byKey(outcomes: readonly Outcome[]): Map<string, Outcome> {
  return new Map(outcomes.map((outcome) => [controlKey(outcome.control), outcome]));
}
