import { summarize } from '../analysis/summary.js';
import { recentChanges } from './changes.js';
import { offenderStateOf } from './offenders.js';
import type { Overview } from './schemas.js';
import { mostNames, type Sources } from './sources.js';

const mostOdd = 50;

export async function overview(
  { view, oddOf }: Sources,
  daemon: Pick<Overview, 'scan' | 'waiverProblem'>,
): Promise<Overview> {
  const summary = summarize(view, await oddOf(view.nodes), mostNames);
  return {
    ...summary,
    oddNodes: summary.oddNodes.slice(0, mostOdd),
    changes: await recentChanges(view),
    offenderState: offenderStateOf(view),
    ...daemon,
  };
}
