import { lacksHostAccess, noHostAccess, type GoodRun, type ScanFailure } from '../../core/model/attempt.js';
import type { Scan } from '../../core/model/record.js';
import type { Outcome } from '../../core/model/result.js';
import { indexOutcomes, toControlRef } from '../../core/model/same-control.js';
import { documentSources } from '../../decide/sources/sources.js';

interface Loss {
  readonly failure: ScanFailure;
  /** The verdicts that stay, by the index of the new result that may not replace them. */
  readonly kept: ReadonlyMap<number, Outcome>;
}

/**
 * A source that decided last time is missing, or a program that ran then is. kube-bench's word never replaces
 * what the source said. Another source's does if it agrees, or once `isSettled` says that the loss lasts.
 */
export function findLoss(previous: Scan, run: GoodRun, isSettled: boolean): Loss | undefined {
  const isTurnedOff = run.templateHash !== previous.templateHash;
  const lost = documentSources.filter(({ name }) => {
    const answer = run.answers?.[name];
    const isMissing = answer ? answer !== 'confirmed' && answer !== noHostAccess : !isTurnedOff;
    return previous.answers?.[name] === 'confirmed' && isMissing;
  });
  const findSource = (was: Outcome): (typeof lost)[number] | undefined =>
    lost.find(({ name }) => name === was.decidedBy);

  const awaitsMirrors = lacksHostAccess(previous) && lacksHostAccess(run) && !isSettled;
  const kept = new Map<number, Outcome>();
  for (const [index, result] of run.results.entries()) {
    const was = indexOutcomes(previous.outcomes)(toControlRef(result));
    // A kubelet deletes a static pod's mirror, and makes it anew, whenever the manifest changes.
    const lacksMirror = awaitsMirrors && was?.decidedBy === 'host' && result.control.manual;
    if (!was?.decidedBy || (!findSource(was) && !isAbsent(result) && !lacksMirror)) continue;
    if (!result.decidedBy || (result.status !== was.status && !isSettled)) kept.set(index, was);
  }
  if (kept.size === 0) return undefined;

  const source = [...kept.values()].map(findSource).find(Boolean);
  const words = source?.explain(run.answers?.[source.name] ?? 'not_asked');
  const message = `The last verdicts stay, because ${words?.cause}. ${words?.cure}`;
  return { kept, failure: words ? { reason: 'source_lost', message } : missingProgram };
}

const missingProgram: ScanFailure = {
  reason: 'incomplete',
  message:
    'A program that ran at the last scan does not run, and may be restarting. The third such scan in a row is accepted.',
};

/** The host's facts show that the node does not run the control's program. */
export function isAbsent({ status, decidedBy }: Outcome): boolean {
  return status === 'INFO' && decidedBy === 'host';
}
