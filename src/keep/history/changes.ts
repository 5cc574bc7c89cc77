import { isFuture } from '../../core/model/clock.js';
import { buildControlKey } from '../../core/model/control.js';
import { changeLimits, keptFor, recentChangeWindow } from '../../core/model/history.js';
import type { ObjectChecks } from '../../core/model/offender.js';
import type {
  BenchmarkChange,
  Change,
  ControlChange,
  ControlRef,
  NodeRecord,
  Scan,
} from '../../core/model/record.js';
import type { Outcome } from '../../core/model/result.js';
import {
  findCounterpart,
  indexOutcomes,
  toControlRef,
  type Counterpart,
} from '../../core/model/same-control.js';
import { isFailing } from '../../core/model/status.js';
import { keepMostUrgent } from '../../core/model/urgency.js';
import { listStandingRegressions } from '../../decide/view/changes.js';
import { findWaiver, isWaivable, type WaiverLookup } from '../../decide/waivers/resolve.js';

/** What new outcomes are compared with, and how they differ. */
export interface Comparison {
  readonly before: readonly ControlRef[];
  readonly changes: readonly Change[];
  readonly began: Counterpart<number>;
}

/** What follows for a record from the outcomes `after`, which were seen `at`. `compare` is given the time for its changes. */
export function trackChanges(
  { changes: stored }: NodeRecord,
  { at, now, ...seen }: Omit<WaiverContext, 'before'> & { at: number; now: number },
  compare: (changedAt: number) => Comparison,
): Pick<NodeRecord, 'changes'> & Pick<Scan, 'failingSince'> {
  // Scans are timed to the second, and readers tell a node's later changes from its earlier ones by time.
  // So each comes after the last, and one that a wrong clock put in the future is brought back.
  const past = stored.map((change, index) =>
    isFuture(change.at, now) ? { ...change, at: now - (stored.length - index) } : change,
  );
  const changedAt = Math.max(isFuture(at, now) ? now : at, (past.at(-1)?.at ?? 0) + 1);
  const { before, changes, began } = compare(changedAt);
  const added = changes.map((change) => noteWaivers(change, { before, ...seen }));
  return {
    changes: limitChanges([...past, ...added], seen.after, now),
    failingSince: dateFailures(seen.after, began, Math.min(at, changedAt)),
  };
}

/**
 * A switch of benchmark is one entry, and the changes of the controls that both benchmarks have.
 * `review` says what becomes of each seeming regression or fix.
 */
export function compareWithScan(
  { outcomes, failingSince }: Scan,
  after: readonly Outcome[],
  at: number,
  review: (change: ControlChange) => ControlChange | [],
): Comparison {
  const before = outcomes.map(toControlRef);
  const switched = findBenchmarkChange(before, after.map(toControlRef), at);
  const changes = listControlChanges(outcomes, after, at)
    .filter(({ from, to }) => !switched || (from !== 'ABSENT' && to !== 'ABSENT'))
    .flatMap((change) => (change.kind === 'changed' ? change : review(change)));
  const findEntry = findCounterpart([...before.entries()], ([, control]) => control);
  const began: Counterpart<number> = (control) => failingSince[findEntry(control)?.[0] ?? -1];
  return { before, changes: switched ? [switched, ...changes] : changes, began };
}

export function listControlChanges(
  before: readonly Outcome[],
  after: readonly Outcome[],
  at: number,
): ControlChange[] {
  const changes: ControlChange[] = [];
  const gone = new Set(before);
  for (const outcome of after) {
    const [control, to] = [toControlRef(outcome), outcome.status];
    const was = indexOutcomes(before)(control);
    if (was) gone.delete(was);
    if (was?.status === to) continue;
    const regressed = was?.status === 'PASS' && isFailing(to, control);
    const mended = to === 'PASS' && was !== undefined && isFailing(was.status, was.control);
    const kind = regressed ? 'regressed' : mended ? 'mended' : 'changed';
    changes.push({ kind, at, control, from: was?.status ?? 'ABSENT', to });
  }
  for (const was of gone)
    changes.push({ kind: 'changed', at, control: toControlRef(was), from: was.status, to: 'ABSENT' });
  return changes;
}

/** Undefined unless one benchmark went and another came. */
export function findBenchmarkChange(
  before: readonly ControlRef[],
  after: readonly ControlRef[],
  at: number,
): BenchmarkChange | undefined {
  const listSides = (field: 'benchmark' | 'id'): [Set<string>, Set<string>] => [
    new Set(before.map((control) => control[field])),
    new Set(after.map((control) => control[field])),
  ];
  const [from, to] = listSides('benchmark');
  if (subtract(from, to).length === 0 || subtract(to, from).length === 0) return undefined;
  const [earlier, later] = listSides('id');
  const [gained, lost] = [subtract(later, earlier), subtract(earlier, later)];
  return { kind: 'benchmark', at, from: [...from].join(', '), to: [...to].join(', '), gained, lost };
}

/** Drops the evidence that a result has. */
export function toOutcome({ control, status, auditError, decidedBy, scannerStatus, rule }: Outcome): Outcome {
  return {
    control,
    status,
    auditError,
    ...(decidedBy && { decidedBy }),
    ...(scannerStatus && { scannerStatus }),
    ...(rule !== undefined && { rule }),
  };
}

/** A spell of failing goes on through FAIL, ERROR and automated WARN alike. */
function dateFailures(
  outcomes: readonly Outcome[],
  began: Counterpart<number>,
  at: number,
): Scan['failingSince'] {
  return Object.fromEntries(
    outcomes.flatMap((outcome, index) =>
      isFailing(outcome.status, outcome.control)
        ? [[index, Math.min(began(toControlRef(outcome)) ?? at, at)]]
        : [],
    ),
  );
}

/**
 * Past the limit, the oldest go first. The regression of a control that still fails stays, because the alert rests on it. So does
 * the last change by which a control stopped failing without a fix, or its episode could read as fixed.
 */
function limitChanges(changes: readonly Change[], outcomes: readonly Outcome[], now: number): Change[] {
  const young = changes.filter(({ at }) => now - at < keptFor);
  if (young.length <= changeLimits.controls) return young;
  const failing = outcomes.filter(({ status, control }) => isFailing(status, control));
  const stillFails = findCounterpart(failing, toControlRef);
  const unfixedEnds = young.flatMap((change): [string, Change][] => {
    if (change.kind === 'benchmark') return [['', change]];
    const isEnd = change.kind === 'changed' && isFailing(change.from, change.control);
    return isEnd ? [[buildControlKey(change.control), change]] : [];
  });
  const kept = new Set<Change>([
    ...new Map(unfixedEnds).values(),
    ...listStandingRegressions(young).filter(({ control }) => stillFails(control)),
    ...young.filter(({ kind }) => kind !== 'offender').slice(-changeLimits.controls),
    ...limitOffenderChanges(young, now),
  ]);
  return young.filter((change) => kept.has(change));
}

/** The latest changes of offenders, and the most urgent besides, which no churn pushes out. */
function limitOffenderChanges(changes: readonly Change[], now: number): Change[] {
  const latestFirst = changes.filter((change) => change.kind === 'offender').reverse();
  const { kept } = keepMostUrgent(
    latestFirst,
    changeLimits.offenders,
    ({ at, control, offender, waiver, from, to }) => ({
      namespace: offender.namespace,
      severity: offender.severity,
      rule: control.rule ?? '',
      // Getting worse may alert though it is waived.
      standing: waiver === undefined ? 'open' : from === to ? 'waived by name' : 'waived',
      isRecent: now - at < recentChangeWindow,
    }),
  );
  return [...latestFirst.slice(0, changeLimits.offenders), ...kept];
}

interface WaiverContext {
  readonly waivers: WaiverLookup;
  readonly before: readonly ControlRef[];
  readonly after: readonly Outcome[];
  readonly objects?: ObjectChecks | undefined;
}

/** Notes the waivers of the time on a change, so that no later edit of them rewrites the past. */
export function noteWaivers(change: Change, context: WaiverContext): Change {
  if (change.kind === 'benchmark') {
    const lapsed = listLapsedWaivers(context);
    return lapsed.length > 0 ? { ...change, lapsed } : change;
  }
  const waiver = findWaiver(context.waivers, { ...change, status: change.to, objects: context.objects });
  return waiver ? { ...change, waiver: waiver.id } : change;
}

/** The waivers that would cover a result under the benchmark before, where none covers it now. */
function listLapsedWaivers({ waivers, before, after, objects }: WaiverContext): string[] {
  const findEarlier = findCounterpart(before, (control) => control);
  const lapsed = after.flatMap((outcome) => {
    const [control, earlier] = [toControlRef(outcome), findEarlier(toControlRef(outcome))];
    if (!earlier || !isWaivable(outcome.status, control)) return [];
    if (findWaiver(waivers, { control, status: outcome.status, objects })) return [];
    return waivers(earlier).filter((waiver) => !waivers(control).includes(waiver));
  });
  return [...new Set(lapsed.map(({ id }) => id))];
}

function subtract(some: Set<string>, others: Set<string>): string[] {
  return [...some].filter((one) => !others.has(one));
}
