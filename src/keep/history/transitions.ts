import {
  isSameRecipe,
  recipeOf,
  type Attempt,
  type FailedRun,
  type GoodRun,
} from '../../core/model/attempt.js';
import type { ScanNode } from '../../core/model/node.js';
import type { NodeRecord, Scan, Update } from '../../core/model/record.js';
import type { Outcome } from '../../core/model/result.js';
import { bounded, changesBetween, failingSince, switchesBenchmark } from './changes.js';
import { regressionsOnArrival } from './new-node.js';

export interface Circumstances {
  readonly node: Pick<ScanNode, 'name' | 'uid' | 'group'>;
  readonly now: number;
  peers(): readonly NodeRecord[];
  /** A saved file is taken as it is, even if it is older or has fewer targets than the last. */
  readonly asGiven?: boolean;
}

const incompleteRefusals = 2;

/** What an attempt makes of a node's record. Undefined where it adds nothing. */
export function afterAttempt(
  stored: NodeRecord | undefined,
  attempt: Attempt,
  circumstances: Circumstances,
): Update | undefined {
  const { name, uid } = circumstances.node;
  const record = stored?.uid === uid ? stored : { node: name, uid, changes: [] };
  return 'failure' in attempt
    ? afterFailure(record, attempt, circumstances.now)
    : afterScan(record, attempt, circumstances);
}

function afterFailure(record: NodeRecord, failed: FailedRun, now: number): Update | undefined {
  const { run, failure } = failed;
  if (run === record.scan?.run || run === record.attempt?.run) return undefined;
  const count = (record.attempt?.count ?? 0) + 1;
  const incompleteCount = failure.reason === 'incomplete' ? (record.attempt?.incompleteCount ?? 0) + 1 : 0;
  return {
    record: { ...record, attempt: { ...failure, run, at: now, ...recipeOf(failed), count, incompleteCount } },
  };
}

function afterScan(record: NodeRecord, good: GoodRun, circumstances: Circumstances): Update | undefined {
  const { run, at, image, results } = good;
  const { now, asGiven } = circumstances;
  const previous = record.scan;
  if (run === previous?.run) return record.attempt && { record: { ...record, attempt: undefined } };

  if (previous && !asGiven) {
    if (at < previous.at) return undefined;
    const missing = missingTargets(previous, good);
    const isRefused =
      record.attempt?.run === run || (record.attempt?.incompleteCount ?? 0) < incompleteRefusals;
    if (missing.length > 0 && isRefused) {
      const message = `The scan lacks ${missing.join(', ')}, which the last one had: kube-bench misses a component that is restarting. The third such scan in a row is accepted.`;
      return afterFailure(
        record,
        { run, ...recipeOf(good), failure: { reason: 'incomplete', message } },
        now,
      );
    }
  }

  // Scans are timed to the second, and readers tell a node's later changes from its earlier ones by time.
  const changedAt = Math.max(at, (record.changes.at(-1)?.at ?? 0) + 1);
  const changes = previous
    ? changesBetween(previous.outcomes, results, changedAt)
    : regressionsOnArrival(results, circumstances.peers(), changedAt);
  const outcomes = results.map(outcomeOf);
  const firstAt = previous?.firstAt ?? at;
  const scan = {
    run,
    at,
    firstAt,
    image,
    ...recipeOf(good),
    ...(good.kubelet && { kubelet: good.kubelet }),
    outcomes,
    failingSince: failingSince(previous, outcomes, at),
  };
  return {
    record: {
      ...record,
      group: circumstances.node.group,
      scan,
      attempt: undefined,
      changes: bounded([...record.changes, ...changes], now),
    },
    results,
  };
}

function outcomeOf({ control, status, auditError, decidedBy, scannerStatus, rule }: Outcome): Outcome {
  return {
    control,
    status,
    auditError,
    ...(decidedBy && { decidedBy }),
    ...(scannerStatus && { scannerStatus }),
    ...(rule !== undefined && { rule }),
  };
}

function missingTargets(previous: Scan, good: GoodRun): string[] {
  const { results } = good;
  if (!isSameRecipe(good, previous) || switchesBenchmark(previous.outcomes, results)) return [];
  const targets = new Set(results.map(({ control }) => control.target));
  return [...new Set(previous.outcomes.map(({ control }) => control.target))].filter(
    (target) => !targets.has(target),
  );
}
