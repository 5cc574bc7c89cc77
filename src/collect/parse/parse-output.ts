import type { ScanFailure } from '../../core/model/attempt.js';
import { createPacer } from '../../core/model/pace.js';
import type { StaticContainer } from '../../decide/sources/source.js';
import { LatestRuns, type NodeRun } from './latest-runs.js';
import { LogLines, partLength } from './log-lines.js';
import { NoRunExplainer } from './no-run.js';
import { RunFinder } from './run-finder.js';
import { SizeLimit } from './size-limit.js';
import { UnreadableOutputError } from './unreadable.js';

export interface ParseOptions {
  /** For each node. */
  readonly maxBytes: number;
  /** For a pod's log: the one node that it may speak for. */
  readonly ownNode?: string;
  /** The scanner did not exit with 0, so a run whose end is not marked may lack sections. */
  readonly hasCrashed?: boolean;
  /** That node's static pods, for a scan without host access. */
  readonly staticContainers?: readonly StaticContainer[] | undefined;
}

export type Parsed = { runs: NodeRun[]; cluster?: string } | { failure: ScanFailure };

/**
 * Reads what kube-bench printed: a pod's log, a saved file or a merged file of many nodes. Gives each node's
 * latest results, judged and with their evidence redacted. What `source` throws is thrown.
 */
export async function parseOutput(
  source: AsyncIterable<Uint8Array>,
  { maxBytes, ownNode, hasCrashed, staticContainers }: ParseOptions,
): Promise<Parsed> {
  const latest = new LatestRuns(ownNode);
  const limit = new SizeLimit(maxBytes, ownNode !== undefined);
  const finder = new RunFinder(latest, limit);
  const explainer = new NoRunExplainer();
  const lines = new LogLines((line) => {
    limit.charactersRead += line.text.length;
    explainer.read(line);
    finder.read(line);
  });

  const pace = createPacer();
  try {
    for await (const chunk of source) {
      // A huge chunk is taken in steps, so that the limit stops it early.
      for (let at = 0; at < chunk.length; at += partLength) {
        const step = chunk.subarray(at, at + partLength);
        limit.bytesRead += step.length;
        lines.write(step);
        limit.check(2 * partLength);
        await pace();
      }
    }
    lines.end();
    limit.check();
    finder.end();
    if (hasCrashed) latest.addCrash();
    const runs = latest.finish(staticContainers);
    const { cluster } = latest;
    return runs.length > 0 ? { runs, ...(cluster && { cluster }) } : { failure: explainer.explain(latest) };
  } catch (error) {
    if (!(error instanceof UnreadableOutputError)) throw error;
    return { failure: explainer.otherReport ?? { reason: error.reason, message: error.message } };
  }
}
