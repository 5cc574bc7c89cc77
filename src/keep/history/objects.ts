import { isDeepStrictEqual } from 'node:util';
import { isFuture } from '../../core/model/clock.js';
import type { Control } from '../../core/model/control.js';
import { groupBy } from '../../core/model/maps.js';
import { clusterNodeName } from '../../core/model/node.js';
import {
  buildOffenderKey,
  mayBeOmitted,
  type ObjectChecks,
  type Offender,
} from '../../core/model/offender.js';
import type { ControlChange, NodeRecord, OffenderChange, Update } from '../../core/model/record.js';
import type { Evidence, Outcome } from '../../core/model/result.js';
import { toControlRef } from '../../core/model/same-control.js';
import { decideByObjects, findObjectRule } from '../../decide/verdicts/objects/decide.js';
import type { Evaluation } from '../../decide/verdicts/objects/violation.js';
import { findWaiver, noWaivers, type WaiverLookup } from '../../decide/waivers/resolve.js';
import { compareWithScan, toOutcome, trackChanges } from './changes.js';
import { indexOffenders, isUpgrade, listExisting, updateOffenders } from './offender-list.js';

/** How much an evaluation changes, from the least to the most. */
export const differences = ['time', 'counts', 'offenders'] as const;
export type Difference = (typeof differences)[number];

/** The offenders to store after an evaluation. Undefined where the record has a later one. */
export function updateChecks(
  record: NodeRecord | undefined,
  evaluation: Evaluation,
  waivers: WaiverLookup = noWaivers,
  share = 1,
): ObjectChecks | undefined {
  const { objects, scan } = record ?? {};
  if (objects && objects.at > evaluation.at && !isFuture(objects.at, evaluation.at)) return undefined;
  const byRule = groupBy(
    scan?.outcomes.flatMap((outcome) => {
      const rule = findObjectRule(outcome)?.name;
      const control = { ...toControlRef(outcome), rule };
      return rule && outcome.status !== 'INFO' ? { control, inForce: waivers(control) } : [];
    }) ?? [],
    ({ control }) => control.rule,
  );
  return updateOffenders(objects, evaluation, {
    isInUse: (rule) => byRule.size === 0 || byRule.has(rule),
    findWaiver(offender) {
      const each = byRule
        .get(offender.rule)
        ?.map(({ control, inForce }) => findWaiver(() => inForce, { control, status: 'FAIL', offender }));
      return each?.every(Boolean) ? each[0] : undefined;
    },
    share,
  });
}

export function findDifference(before: ObjectChecks | undefined, after: ObjectChecks): Difference {
  if (!before || before.retired || before.offenders.length !== after.offenders.length) return 'offenders';
  const pairs = after.offenders.map((one, index) => [one, before.offenders[index] as Offender] as const);
  // An idle workload that is fixed must count as new again.
  const idle = new Set(before.gone.filter(({ idleSince }) => idleSince).map(buildOffenderKey));
  for (const one of after.gone) if (one.idleSince) idle.delete(buildOffenderKey(one));
  const isAlike =
    pairs.every(([a, b]) => a === b || isDeepStrictEqual({ ...a, pods: b.pods }, b)) &&
    isDeepStrictEqual([before.omitted, before.namespaces], [after.omitted, after.namespaces]);
  if (!isAlike || idle.size > 0) return 'offenders';
  return pairs.every(([a, b]) => a.expected ?? a.pods === b.pods) ? 'time' : 'counts';
}

/** Puts offenders into the record, and has them decide its controls. They wait there if it has no scan yet. */
export function applyChecks(
  stored: NodeRecord | undefined,
  objects: ObjectChecks,
  readEvidence: (control: Control) => Evidence,
  waivers?: WaiverLookup,
): Update {
  const record = stored ?? { node: clusterNodeName, uid: '', changes: [] };
  const scanned = record.scan?.outcomes.map((one) => ({ ...one, evidence: readEvidence(one.control) }));
  const results = scanned && decideByObjects(scanned, objects);
  return { record: applyVerdicts(record, results ?? [], objects, waivers), results };
}

/** `_cluster`'s record after an evaluation of the cluster's objects. The scan stays the same run. */
export function applyVerdicts(
  record: NodeRecord,
  verdicts: readonly Outcome[],
  objects: ObjectChecks,
  waivers = noWaivers,
): NodeRecord {
  const { scan, objects: earlier } = record;
  if (!scan) return { ...record, objects };
  const outcomes = verdicts.map(toOutcome);
  const seen = { at: objects.at, now: objects.at, waivers, after: outcomes, objects };
  const { changes, failingSince } = trackChanges(record, seen, (at) => {
    const compared = compareWithScan(scan, outcomes, at, (change) => reviewChange(change, earlier, objects));
    const ofOffenders = earlier ? listOffenderChanges(earlier, objects, outcomes, at) : [];
    return { ...compared, changes: [...compared.changes, ...ofOffenders] };
  });
  return { ...record, scan: { ...scan, outcomes, failingSince }, changes, objects };
}

/** The verdicts stand, and age, until the next scan gives kube-bench's back. */
export function retireChecks(record: NodeRecord | undefined): Update | undefined {
  const objects = record?.objects;
  if (!objects || objects.retired) return undefined;
  return { record: { ...record, objects: { ...objects, at: objects.at + 1, retired: true } } };
}

/** A first evaluation, also of a new release, finds no regression. A workload that rests and runs again fixes and breaks nothing. */
function reviewChange(
  change: ControlChange,
  before: ObjectChecks | undefined,
  after: ObjectChecks,
): ControlChange | [] {
  if (!before || isUpgrade(before, after)) return { ...change, kind: 'changed' };
  const offending = listExisting(after).filter(
    ({ rule, expected }) => rule === change.control.rule && !expected,
  );
  const known = new Set(listExisting(before).map(buildOffenderKey));
  const isReal =
    offending.length === 0 ||
    (change.kind === 'regressed' && offending.some((one) => !known.has(buildOffenderKey(one))));
  return isReal ? change : [];
}

/** The offenders that came, got worse and went between two evaluations, under each control of their rule. */
function listOffenderChanges(
  before: ObjectChecks,
  after: ObjectChecks,
  outcomes: readonly Outcome[],
  at: number,
): OffenderChange[] {
  const later = listExisting(after);
  const findLater = indexOffenders(later);
  const isNew = ({ firstSeen }: Offender): boolean => firstSeen > before.at;
  const fleeting = after.gone.filter((one) => isNew(one) && !findLater(one));
  const worse = later.filter((one) => !isNew(one) && (one.worse?.at ?? 0) > before.at);
  // An offender that is not listed may only be past the limit, or have another name in this release.
  const went = listExisting(before).filter(
    (one) => !findLater(one) && !mayBeOmitted(after.omitted, one) && !isUpgrade(before, after),
  );

  const byRule = groupBy(
    outcomes.filter(({ status }) => status !== 'INFO'),
    ({ rule }) => rule,
  );
  const listChanges = (offender: Offender, absent?: 'from' | 'to'): OffenderChange[] => {
    const { namespace, kind, name, subject, severity, detail, firstSeen } = offender;
    return (offender.expected ? [] : (byRule.get(offender.rule) ?? [])).map((outcome) => {
      const status = outcome.control.scored ? 'FAIL' : 'WARN';
      return {
        kind: 'offender',
        at,
        control: { ...toControlRef(outcome), manual: false },
        from: absent === 'from' ? 'ABSENT' : status,
        to: absent === 'to' ? 'ABSENT' : status,
        offender: { namespace, kind, name, subject, severity, detail, firstSeen },
      };
    });
  };
  return [
    ...[...later.filter(isNew), ...fleeting].flatMap((one) => listChanges(one, 'from')),
    ...worse.flatMap((one) => listChanges(one)),
    ...[...went, ...fleeting].flatMap((one) => listChanges(one, 'to')),
  ];
}
