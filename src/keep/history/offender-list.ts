import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { compareText } from '../../core/model/control.js';
import { recentChangeWindow } from '../../core/model/history.js';
import { getOrInsert } from '../../core/model/maps.js';
import {
  getLastChangeTime,
  mayBeOmitted,
  type ObjectChecks,
  type Offender,
  type OffenderId,
  type OmittedOffenders,
} from '../../core/model/offender.js';
import {
  keepMostUrgent,
  streamMostUrgent,
  type Urgency,
  type UrgencyCount,
} from '../../core/model/urgency.js';
import type { Waiver } from '../../core/model/waiver.js';
import {
  formatDetail,
  listGains,
  listHolds,
  type Evaluation,
  type Violation,
} from '../../decide/verdicts/objects/violation.js';
import { digestOffenderScope, namesObjects } from '../../decide/waivers/covers.js';

export const offenderLimits = { named: 5000, gone: 2000, omittedRows: 10_000 };
/** Longer than a monthly CronJob waits. */
const maxIdle = 35 * recentChangeWindow;
/** Objects are dated to the second. */
const datingError = 1000;
const maxHoldsLength = 4000;

type Identity = OffenderId & Pick<Offender, 'rule'>;

interface ListContext {
  readonly isInUse: (rule: string) => boolean;
  readonly findWaiver: (offender: Identity) => Waiver | undefined;
  /** Of each limit, where the whole does not fit the store. */
  readonly share: number;
}

/** The offenders to store after an evaluation, with the time at which each came or got worse. */
export function updateOffenders(
  before: ObjectChecks | undefined,
  evaluation: Evaluation,
  context: ListContext,
): ObjectChecks {
  const at = evaluation.at === before?.at ? evaluation.at + 1 : evaluation.at;
  const firstAt = Math.min(before?.firstAt ?? at, at);
  const earlier = [...(before?.gone ?? []), ...(before?.offenders ?? [])];
  const findEarlier = indexOffenders(earlier);
  const departed = new Set(before ? listExisting(before) : []);
  const existing = new Set(departed);
  const rebuilt = new Map<Offender, Offender>();
  const isRecent = (time: number): boolean => time > Math.max(firstAt, at - recentChangeWindow);

  /** What the list has of an offender that was there last time, and when it was first seen. */
  function recall(violation: Violation): { was?: Offender; firstSeen: number } {
    const entry = findEarlier(violation);
    if (entry) departed.delete(entry);
    if (!before) return { firstSeen: firstAt };
    // The rules of another release expect other things, so that alone makes no offender new.
    const isSame = violation.expected ?? (!entry?.expected || isUpgrade(before, evaluation));
    if (entry && existing.has(entry) && isSame) return { was: entry, firstSeen: entry.firstSeen };
    // Where the list may have lacked it all along, only its age can tell.
    const mayBeOld =
      isUpgrade(before, evaluation) ||
      violation.mayBeRenamed ||
      (violation.expected
        ? before.omitted.length > 0
        : !entry?.expected && mayBeOmitted(before.omitted, violation));
    const isNew = !mayBeOld || violation.changedAt > before.at - datingError;
    return { firstSeen: isNew ? at : (entry?.firstSeen ?? firstAt) };
  }

  function describe(
    offender: Violation | Offender,
    { firstSeen, worse }: Pick<Offender, 'firstSeen' | 'worse'>,
    isListed = false,
  ): Urgency {
    const { rule, namespace, severity, expected } = offender;
    const waiver = expected ? undefined : context.findWaiver(offender);
    const alerts = !waiver || (worse?.pastWaiver === waiver.id && isRecent(worse.at));
    const excuse = waiver && namesObjects(waiver) ? 'waived by name' : 'waived';
    const standing = expected ? 'expected' : !context.isInUse(rule) ? 'unused' : alerts ? 'open' : excuse;
    const waivedBy = waiver && digestOffenderScope(waiver);
    const changedAt = getLastChangeTime({ firstSeen, worse });
    return { rule, namespace, severity, standing, waivedBy, isListed, isRecent: isRecent(changedAt) };
  }

  function toOffender(violation: Violation, known = recall(violation)): Offender {
    const { decidedAt = Infinity, pods, expected } = violation;
    const { was } = known;
    if (was?.holds && was.expected === expected && decidedAt < (before?.at ?? 0) - datingError)
      return was.pods === pods ? was : { ...was, pods };
    const build = (): Offender => {
      const built = buildOffender(
        violation,
        known,
        at === firstAt ? undefined : at,
        context.findWaiver(violation),
      );
      // The list before is still held, so the two share what has not changed.
      return was && isDeepStrictEqual(built, was) ? was : built;
    };
    return was ? getOrInsert(rebuilt, was, build) : build();
  }

  const { kept, dropped } = streamMostUrgent(
    evaluation.violations,
    offenderLimits.named * context.share,
    (violation) => {
      const known = recall(violation);
      const dates =
        known.was || (known.firstSeen > firstAt && context.findWaiver(violation))
          ? toOffender(violation, known)
          : known;
      return describe(violation, dates, known.was !== undefined);
    },
  );
  const offenders = Array.from(kept, (one) => toOffender(one)).sort(compareOffenders);
  const findListed = indexOffenders(offenders);

  const gone = earlier
    .filter((one) => !findListed(one))
    .map((one): Offender => {
      const { idleSince = at, ...offender } = one;
      const isIdle = departed.has(one) && mayReturn(one, evaluation) && at - idleSince < maxIdle;
      return { ...offender, pods: 0, ...(isIdle && { idleSince }) };
    })
    .filter((one) => one.idleSince !== undefined || isRecent(getLastChangeTime(one)))
    .sort((a, b) => (b.idleSince ?? getLastChangeTime(b)) - (a.idleSince ?? getLastChangeTime(a)));
  return {
    at,
    firstAt,
    offenders,
    gone: keepMostUrgent(gone, offenderLimits.gone * context.share, (one) => describe(one, one)).kept,
    omitted: countOmitted(dropped),
    namespaces: evaluation.namespaces,
  };
}

/** An idle workload has no pod, and has not gone. */
export function listExisting({ offenders, gone }: ObjectChecks): Offender[] {
  return [...offenders, ...gone.filter(({ idleSince }) => idleSince !== undefined)];
}

/** Whether the list is of a release whose rules saw less, and named some offenders otherwise. */
export function isUpgrade(before: ObjectChecks, after: Pick<ObjectChecks, 'namespaces'>): boolean {
  return before.namespaces === undefined && after.namespaces !== undefined;
}

/** `at` is undefined in a first evaluation, when nothing has got worse. */
function buildOffender(
  violation: Violation,
  { was, firstSeen }: { was?: Offender; firstSeen: number },
  at: number | undefined,
  waiver: Waiver | undefined,
): Offender {
  const { rule, severity, namespace, kind, name, subject, pods, expected } = violation;
  const faults = violation.listFaults();
  const isDebugging = (held: string): boolean => held.startsWith('ephemeral ');
  const all = truncateHolds(listHolds(faults));
  // What an earlier template had is not injected, though only its pods are left to show it.
  const declared = [...listHolds(faults.filter(({ isOfPods }) => !isOfPods)), ...(was?.holds ?? [])];
  const added = faults.some(({ isOfPods }) => isOfPods)
    ? listGains(all, declared).filter((one) => !isDebugging(one))
    : [];
  const holds = all.filter((one) => !added.includes(one));
  // Between a CronJob's runs, what its pods are given is not known to have changed.
  const injected = pods === 0 && added.length === 0 ? (was?.injected ?? []) : added;

  const had = [...(was?.holds ?? []), ...(was?.injected ?? [])];
  // A waiver that a new offender finds waiting was written for its template, not for what only its pods hold.
  const unforeseen = waiver && firstSeen === at ? [...added, ...holds.filter(isDebugging)] : [];
  const gains = was?.holds ? listGains(all, had) : unforeseen;
  const isMoreSevere = was?.holds !== undefined && severity === 'high' && was.severity !== 'high';
  // Another pod of a `generateName` is like a new offender, and so is any change under a waiver that names no object.
  const isPastWaiver = waiver && (gains.some(isDebugging) || (namesObjects(waiver) && !name.endsWith('*')));
  const isWorse =
    at !== undefined &&
    !expected &&
    (gains.length > 0 || isMoreSevere) &&
    (was !== undefined || isPastWaiver);
  const worse = isWorse ? { at, ...(isPastWaiver && { pastWaiver: waiver.id }) } : was?.worse;
  return {
    rule,
    severity,
    namespace,
    kind,
    name,
    subject,
    pods,
    firstSeen,
    holds,
    detail: formatDetail(faults, (fault) => listGains(fault.holds, had).length > 0 && isWorse === true),
    ...(injected.length > 0 && { injected }),
    ...(worse && { worse }),
    ...(expected && { expected }),
  };
}

/** Too long a list is stored as its digest, so that any change to it counts as worse. */
function truncateHolds(holds: string[]): string[] {
  const text = holds.join();
  return text.length > maxHoldsLength ? [hash('sha1', text, 'base64')] : holds;
}

/** A template tells whether its workload is fixed. Where none does, only the next pod can. */
function mayReturn(offender: Offender, { findPause }: Evaluation): boolean {
  const pause = findPause(offender);
  return (
    pause === 'unseen' ||
    (pause === 'resting' && offender.injected !== undefined && offender.holds?.length === 0)
  );
}

/** Past a bound on the rows, the least urgent counts are no longer told apart by namespace. */
function countOmitted(counts: readonly UrgencyCount[]): OmittedOffenders[] {
  const { omittedRows } = offenderLimits;
  const placed =
    counts.length > omittedRows &&
    new Set(keepMostUrgent(counts, omittedRows, ({ urgency }) => urgency).kept);
  const rows = new Map<string, OmittedOffenders>();
  for (const one of counts) {
    const { rule, severity, standing, waivedBy } = one.urgency;
    const namespace = !placed || placed.has(one) ? one.urgency.namespace : '';
    const expected = standing === 'expected' || undefined;
    const key = `${rule}\0${namespace}\0${severity} ${expected} ${waivedBy}`;
    const count = one.count + (rows.get(key)?.count ?? 0);
    rows.set(key, {
      rule,
      severity,
      namespace,
      count,
      ...(expected && { expected }),
      ...(waivedBy && { waivedBy }),
    });
  }
  return [...rows].sort(([a], [b]) => compareText(a, b)).map(([, row]) => row);
}

/** Looks offenders up without making a key for each, of which an evaluation would make a hundred thousand. */
export function indexOffenders(offenders: readonly Offender[]): (wanted: Identity) => Offender | undefined {
  const sorted = offenders.toSorted(compareOffenders);
  const names = new Set(offenders.map(({ name }) => name));
  return (wanted) => {
    if (!names.has(wanted.name)) return undefined;
    for (let [low, high] = [0, sorted.length]; low < high;) {
      const middle = (low + high) >>> 1;
      const order = compareOffenders(wanted, sorted[middle] as Offender);
      if (order === 0) return sorted[middle];
      if (order < 0) high = middle;
      else low = middle + 1;
    }
    return undefined;
  };
}

function compareOffenders(a: Identity, b: Identity): number {
  return (
    compareText(a.rule, b.rule) ||
    compareText(a.namespace, b.namespace) ||
    compareText(a.kind, b.kind) ||
    compareText(a.name, b.name) ||
    compareText(a.subject, b.subject)
  );
}
