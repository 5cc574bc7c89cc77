import { repeat } from '../../collect/schedule/ticks.js';
import { clusterNodeName } from '../../core/model/node.js';
import type { Store } from '../../keep/store/store.js';
import type { ViewSource } from '../../decide/view/view-source.js';
import type { Context } from '../session/context.js';

/** The file is 170 MB at 5,000 nodes, so writing it may take only this share of the time. */
const dutyCycle = 0.05;

export function keepMergedFile({ log, signal }: Context, path: string, view: ViewSource, store: Store): void {
  let isOutdated = true;
  let restingUntil = 0;
  view.onNodeChange((_name, before, after) => (isOutdated ||= before?.scan?.run !== after?.scan?.run));
  // Objects change the verdicts of `_cluster` with no new run.
  store.onChange((name) => (isOutdated ||= name === clusterNodeName));

  void repeat(250, log, signal, async () => {
    if (!isOutdated || performance.now() < restingUntil) return;
    const { writeMergedFile } = await import('../session/merged-file.js');
    isOutdated = false;
    const began = performance.now();
    const [problem] = await writeMergedFile(path, view.snapshot(), store.evidence);
    restingUntil = began + (problem ? 30_000 : (performance.now() - began) / dutyCycle);
    if (!problem) return;
    log.warn(problem);
    isOutdated = true;
  });
}
