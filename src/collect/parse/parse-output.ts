import type { Failure } from '../../core/model/failure.js';
import { LatestRuns } from './latest-runs.js';
import { LogLines, partLength } from './log-lines.js';
import { NoRunExplainer } from './no-run.js';
import type { NodeRun } from './node-run.js';
import { RunFinder } from './run-finder.js';
import { SizeLimit } from './size-limit.js';
import { Unreadable } from './unreadable.js';

export type { NodeRun };

/**
 * Reads what kube-bench printed: a pod's log, a saved file or a merged file of many nodes. Gives each node's
 * latest whole run, with its evidence redacted. `maxBytes` is for each node. What `source` throws is thrown.
 */
export async function parseOutput(
  source: AsyncIterable<Uint8Array>,
  { maxBytes }: { maxBytes: number },
): Promise<{ runs: NodeRun[] } | { failure: Failure }> {
  const latest = new LatestRuns();
  const limit = new SizeLimit(maxBytes);
  const finder = new RunFinder(latest, limit);
  const explainer = new NoRunExplainer();
  const lines = new LogLines((line) => {
    limit.addCharacters(line.text.length);
    explainer.read(line);
    finder.read(line);
  });

  try {
    for await (const chunk of source) {
      // A huge chunk is taken in steps, so that the limit stops it early.
      for (let at = 0; at < chunk.length; at += partLength) {
        const step = chunk.subarray(at, at + partLength);
        limit.addBytes(step.length);
        lines.write(step);
        limit.check(2 * partLength);
      }
    }
    lines.end();
    limit.check();
    finder.end();
    const runs = latest.finish();
    return runs.length > 0 ? { runs } : { failure: explainer.explain(latest.sawCut) };
  } catch (error) {
    if (error instanceof Unreadable) return { failure: { reason: error.reason, message: error.message } };
    throw error;
  }
}
