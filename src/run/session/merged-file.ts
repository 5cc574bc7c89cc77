import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Context } from '../../core/config/context.js';
import { repeat } from '../../core/kube/waiting.js';
import { getErrorMessage } from '../../core/model/errors.js';
import { clusterNodeName } from '../../core/model/node.js';
import type { ReadEvidence } from '../../core/model/result.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import type { ViewSource } from '../../decide/view/live-view.js';
import { writeAtomically } from '../../keep/store/atomic-file.js';
import type { Store } from '../../keep/store/store.js';
import { write as kubeBenchReport } from '../../show/report/formats/kube-bench.js';

/** Returns what went wrong, if anything did. */
export async function writeMergedFile(
  path: string,
  view: ClusterView,
  evidence: ReadEvidence,
): Promise<string[]> {
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeAtomically(path, kubeBenchReport({ view, evidence }), 0o600);
    return [];
  } catch (error) {
    return [`Cannot write the merged file (${getErrorMessage(error)}). Check --merged-file.`];
  }
}

/** The file is 170 MB at 5,000 nodes, so writing it may take only this share of the time. */
const dutyCycle = 0.05;

export function keepMergedFile({ log, signal }: Context, path: string, view: ViewSource, store: Store): void {
  let isOutdated = true;
  let nextWriteAt = 0;
  view.onNodeChange((_name, before, after) => (isOutdated ||= before?.scan?.run !== after?.scan?.run));
  // Objects change the verdicts of `_cluster` with no new run.
  store.onChange((name) => (isOutdated ||= name === clusterNodeName));

  void repeat(250, log, signal, async () => {
    if (!isOutdated || performance.now() < nextWriteAt) return;
    isOutdated = false;
    const began = performance.now();
    const [problem] = await writeMergedFile(path, view.snapshot(), store.evidence);
    nextWriteAt = began + (problem ? 30_000 : (performance.now() - began) / dutyCycle);
    if (!problem) return;
    log.warn(problem);
    isOutdated = true;
  });
}
