import type { ReadEvidence } from '../../core/model/result.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import { exitCodes, type CommandContext, type ExitCode } from './definition.js';
import { doubtNamespace, reportProblems } from './problems.js';
import { withSession } from '../session/session.js';

export interface StoredView {
  readonly view: ClusterView;
  readonly evidence: ReadEvidence;
  /** Names the store, or the files, for messages. */
  readonly source: string;
}

interface Wanted {
  /** For commands that need the earlier states of `--input` files. */
  readonly withHistory?: boolean;
  /** A past time, which the archive answers for. */
  readonly at?: number;
}

/** For commands that scan nothing. */
export async function withStoredView(
  context: CommandContext,
  work: (stored: StoredView) => Promise<ExitCode>,
  { withHistory = false, at }: Wanted = {},
): Promise<ExitCode> {
  const answer = async (stored: StoredView, problems: readonly string[]): Promise<ExitCode> => {
    reportProblems(problems);
    const exitCode = await work(stored);
    return exitCode === exitCodes.done && problems.length > 0 ? exitCodes.failed : exitCode;
  };
  if (at !== undefined) {
    const past = await (await import('../session/archive-source.js')).viewAt(context, at);
    return answer(past, past.problems);
  }
  return withSession(context, withHistory, ({ view, store, problems }) => {
    const stored = { view: view(), evidence: store.evidence, source: store.description };
    doubtNamespace(context.options, stored.view);
    return answer(stored, problems);
  });
}
