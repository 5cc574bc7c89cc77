import { ObjectReader } from '../../collect/objects/read-objects.js';
import { pause } from '../../core/kube/waiting.js';
import { clusterNodeName } from '../../core/model/node.js';
import type { Difference } from '../../keep/history/objects.js';
import { storeEvaluation } from '../session/object-checks.js';
import type { ClusterContext, ClusterResults } from '../session/open-results.js';

const pollPeriod = 100;
/** Counts of pods that never settle are written after this long all the same. */
const maxCountAge = 10 * 60_000;

/** Keeps `_cluster`'s offenders current, until the signal ends it, `_cluster` goes, or a watch is forbidden. */
export async function followObjects(
  context: ClusterContext,
  results: ClusterResults,
  onCurrent: (at: number) => void,
): Promise<void> {
  const { api, anchor, timings, log, signal } = context;
  const { store, inventory } = results;
  const getStoredAt = (): number | undefined => store.records.get(clusterNodeName)?.objects?.at;
  // On the cluster store the Lease says that the watches are current. Elsewhere only the record can.
  const maxSilence = anchor ? Infinity : results.policy().staleAfter / 2;
  const stop = new AbortController();
  const reader = new ObjectReader({ ...context, signal: AbortSignal.any([signal, stop.signal]) }, inventory);
  const { objects } = reader;
  const startedAt = performance.now();
  let last = { evaluatedAt: -Infinity, storedAt: getStoredAt(), inputs: [] as unknown[] };
  /** When pods were last recounted, as of when the stored counts are right, and when they were last written for their own sake. */
  const counts = { recounts: 0, changedAt: -Infinity, rightAt: -Infinity, writtenAt: -Infinity };
  let wasBroken = false;

  /** What an evaluation reads beside the objects. The controls and the waivers in force decide which offenders are kept. */
  function listInputs(at: number): unknown[] {
    const { waivers } = results.policy();
    const run = store.records.get(clusterNodeName)?.scan?.run;
    return [inventory.clusterTemplate, run, waivers, waivers.filter(({ endsAt }) => at < endsAt).length];
  }

  /** The least difference that is worth a write now. Undefined where no evaluation is needed. */
  function chooseMinDifference(now: number, inputs: unknown[]): Difference | undefined {
    const hasChanged = objects.settle();
    if (api.now() - (getStoredAt() ?? 0) > maxSilence) return 'time';
    const hasSettled = now - counts.changedAt > timings.podCountSettleTime;
    const mayRecount = hasSettled
      ? now - counts.writtenAt > timings.podCountPeriod
      : now - Math.max(counts.rightAt, startedAt) > maxCountAge;
    if (mayRecount && counts.changedAt > counts.rightAt) return 'counts';
    const isAsLeft =
      getStoredAt() === last.storedAt && inputs.every((one, index) => one === last.inputs[index]);
    return hasChanged || !isAsLeft ? 'offenders' : undefined;
  }

  try {
    const watches = await reader.watch();
    for (let mustWait = true; !signal.aborted; await pause(pollPeriod, signal)) {
      const error = watches.find(({ error }) => error)?.error;
      if (error && !wasBroken)
        log.warn(`The results of the policy controls are not renewed until this is fixed. ${error.message}`);
      wasBroken = error !== undefined;
      if (!inventory.clusterTemplate || error?.status === 403) return;
      const [now, at] = [performance.now(), api.now()];
      if (objects.recounts !== counts.recounts)
        Object.assign(counts, { recounts: objects.recounts, changedAt: now });
      if (error || !watches.every(({ synced }) => synced) || objects.isListing) continue;
      if (now - last.evaluatedAt < timings.objectBatchPeriod) continue;
      await reader.discoverOwnerKinds();
      // A pod that still waits for its owner would be taken for gone by the first evaluation, and for new by the next.
      if (mustWait && objects.hasUnknownOwners) await pause(timings.podOwnerWait + pollPeriod, signal);
      mustWait = false;
      const inputs = listInputs(at);
      const minDifference = chooseMinDifference(now, inputs);
      if (signal.aborted) return;
      if (minDifference) {
        const before = getStoredAt();
        const isStored = await storeEvaluation(results, objects.evaluate(), minDifference);
        if (signal.aborted) return;
        last = { evaluatedAt: now, storedAt: isStored ? getStoredAt() : NaN, inputs };
        const hasWritten = getStoredAt() !== before;
        if (hasWritten || minDifference === 'counts') counts.rightAt = now;
        if (hasWritten && minDifference === 'counts') counts.writtenAt = now;
        if (!isStored) continue;
      }
      if (store.writeError === undefined) onCurrent(at);
    }
  } finally {
    stop.abort();
  }
}
