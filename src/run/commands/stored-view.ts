import type { ReadEvidence } from '../../core/model/result.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import { exitCodes, type CommandContext, type ExitCode } from './definition.js';
import { reportProblems } from './problems.js';
import { withSession } from '../session/session.js';

export interface StoredView {
  readonly view: ClusterView;
  readonly evidence: ReadEvidence;
  /** Names the store, or the files, for messages. */
  readonly source: string;
}

/** For commands that scan nothing. `withHistory` is for those that need the earlier states of `--input` files. */
export function withStoredView(
  context: CommandContext,
  work: (stored: StoredView) => Promise<ExitCode>,
  { withHistory = false } = {},
): Promise<ExitCode> {
  return withSession(context, withHistory, async ({ view, store, problems }) => {
    reportProblems(problems);
    const exitCode = await work({ view: view(), evidence: store.evidence, source: store.description });
    return exitCode === exitCodes.done && problems.length > 0 ? exitCodes.failed : exitCode;
  });
}
