import {
  isSameRecipe,
  missesKubelet,
  pickRecipe,
  type Attempt,
  type FailedRun,
  type GoodRun,
  type ScanFailure,
} from '../../core/model/attempt.js';
import { isFuture } from '../../core/model/clock.js';
import type { Control } from '../../core/model/control.js';
import { noHistory, type History } from '../../core/model/history.js';
import { clusterNodeName, type ScanNode } from '../../core/model/node.js';
import type { NodeRecord, Scan, Update } from '../../core/model/record.js';
import { noEvidence, type Evidence, type Outcome, type Result } from '../../core/model/result.js';
import { indexOutcomes, toControlRef } from '../../core/model/same-control.js';
import { rulesVersion } from '../../decide/rules/rules.js';
import { configzSource } from '../../decide/sources/kubelet/configz.js';
import { decideByObjects } from '../../decide/verdicts/objects/decide.js';
import { hasNodeChanged, listSight, type Sight } from '../../decide/verdicts/sight.js';
import { noWaivers, type WaiverLookup } from '../../decide/waivers/resolve.js';
import { compareWithGroup } from './baselines.js';
import { compareWithScan, findBenchmarkChange, toOutcome, trackChanges, type Comparison } from './changes.js';
import { findLoss, isAbsent } from './lost-sources.js';

interface AttemptContext {
  readonly node: Pick<ScanNode, 'name' | 'uid' | 'group' | 'createdAt'>;
  readonly now: number;
  readonly history?: History;
  readonly waivers?: WaiverLookup;
  /** Opens the evidence of the stored scan. */
  readonly evidence?: () => (control: Control) => Evidence;
  /** A saved file is taken as it is, even if it is older or has fewer targets than the last. */
  readonly asGiven?: boolean;
}

const maxIncompleteRefusals = 2;

/** A node's record after an attempt. Undefined where the attempt adds nothing. */
export function applyAttempt(
  stored: NodeRecord | undefined,
  attempt: Attempt,
  context: AttemptContext,
): Update | undefined {
  const { name, uid } = context.node;
  const record = stored?.uid === uid ? stored : { node: name, uid, changes: [] };
  if ('failure' in attempt) return applyFailure(record, attempt, context.now);
  return (missesKubelet(attempt) ? applyWithoutKubelet : applyScan)(record, attempt, context);
}

/** Such a scan has failed. What it did measure, such as a control plane's flags, is stored, so that a FAIL shows. */
function applyWithoutKubelet(record: NodeRecord, good: GoodRun, context: AttemptContext): Update | undefined {
  const { cause, cure } = configzSource.explain(good.answers?.kubelet ?? 'not_asked');
  const message = `The kubelet's settings are unknown: the scan has no host access, and ${cause}. ${cure}`;
  const refused = applyFailure(record, { ...good, failure: { reason: 'source_lost', message } }, context.now);
  if (!refused || good.results.every(({ control, status }) => control.manual || status === 'INFO'))
    return refused;
  const update = applyScan(record, good, context);
  return update && { ...update, record: { ...update.record, attempt: refused.record.attempt } };
}

function applyFailure(record: NodeRecord, failed: FailedRun, now: number): Update | undefined {
  const { run, failure } = failed;
  if (run === record.scan?.run || run === record.attempt?.run) return undefined;
  const count = (record.attempt?.count ?? 0) + 1;
  const incompleteCount = ['incomplete', 'source_lost'].includes(failure.reason)
    ? (record.attempt?.incompleteCount ?? 0) + 1
    : 0;
  return {
    record: {
      ...record,
      attempt: { ...failure, run, at: now, ...pickRecipe(failed), count, incompleteCount },
    },
  };
}

function applyScan(record: NodeRecord, good: GoodRun, context: AttemptContext): Update | undefined {
  const { run, at } = good;
  const { now, asGiven } = context;
  const previous = record.scan;
  if (run === previous?.run) return record.attempt && { record: { ...record, attempt: undefined } };

  const accepted = { ...good, rulesVersion };
  if (!previous) return acceptScan(record, accepted, context);
  if (!asGiven && at < previous.at && !isFuture(previous.at, now)) return undefined;

  const isSettled =
    record.attempt?.run !== run && (record.attempt?.incompleteCount ?? 0) >= maxIncompleteRefusals;
  const refuse = (failure: ScanFailure): Update | undefined =>
    applyFailure(record, { run, ...pickRecipe(good), failure }, now);
  const missing = asGiven || isSettled ? [] : listMissingTargets(previous, good);
  if (missing.length > 0) {
    const message = `The scan lacks ${missing.join(', ')}, which the last one had: kube-bench misses a component that is restarting. The third such scan in a row is accepted.`;
    return refuse({ reason: 'incomplete', message });
  }

  const loss = findLoss(previous, good, asGiven === true || isSettled);
  if (!loss) return acceptScan(record, accepted, context);
  const attempt = refuse(loss.failure)?.record.attempt;
  if (!attempt) return undefined;
  // The other controls take their new results, so that a new FAIL shows. The scan keeps its time, and ages.
  const getEvidence = context.evidence?.() ?? (() => noEvidence);
  const results = good.results.map((result, index): Result => {
    const was = loss.kept.get(index);
    if (!was) return result;
    const control = { ...result.control, manual: was.control.manual };
    return { ...was, control, evidence: getEvidence(was.control) };
  });
  const update = acceptScan(record, { ...previous, results }, context, accepted);
  return { ...update, record: { ...update.record, attempt } };
}

/** `seen` is the run that the results are from, where that is not the one whose name and time they keep. */
function acceptScan(
  record: NodeRecord,
  good: GoodRun & Pick<Scan, 'rulesVersion'>,
  context: AttemptContext,
  seen = good,
): Update {
  const { run, at, image, answers, rulesVersion } = good;
  const { node, now, waivers = noWaivers } = context;
  const objects = record.objects?.retired ? undefined : record.objects;
  const results = objects ? decideByObjects(good.results, objects) : good.results;
  const outcomes = results.map(toOutcome);
  const { changes, failingSince } = trackChanges(
    record,
    { at: seen.at, now, waivers, after: outcomes, objects },
    (changedAt) => compareScan(record.scan, outcomes, listSight(seen), changedAt, context),
  );
  const scan = {
    run,
    at,
    firstAt: Math.min(record.scan?.firstAt ?? at, isFuture(at, now) ? now : Infinity),
    image,
    ...pickRecipe(good),
    ...(answers && { answers }),
    ...(rulesVersion && { rulesVersion }),
    outcomes,
    failingSince,
  };
  const next = { node: record.node, uid: record.uid, group: node.group, scan, changes };
  return { record: objects ? { ...next, objects } : next, results };
}

function compareScan(
  previous: Scan | undefined,
  outcomes: readonly Outcome[],
  sight: Sight,
  at: number,
  { node, history = noHistory }: AttemptContext,
): Comparison {
  if (!previous)
    return compareWithGroup(node, outcomes, sight, node.name === clusterNodeName ? noHistory : history, at);
  return compareWithScan(previous, outcomes, at, (change) => {
    const [was, outcome] = [previous.outcomes, outcomes].map((all) => indexOutcomes(all)(change.control));
    const isReal = was && outcome && hasNodeChanged(was, outcome, listSight(previous), sight);
    return isReal ? change : { ...change, kind: 'changed' };
  });
}

function listMissingTargets(previous: Scan, good: GoodRun): string[] {
  const { results } = good;
  const switched = findBenchmarkChange(previous.outcomes.map(toControlRef), results.map(toControlRef), 0);
  if (switched || !isSameRecipe(good, previous)) return [];
  const targets = new Set(results.map(({ control }) => control.target));
  const measured = previous.outcomes.filter((outcome) => !isAbsent(outcome));
  return [...new Set(measured.map(({ control }) => control.target))].filter((target) => !targets.has(target));
}
