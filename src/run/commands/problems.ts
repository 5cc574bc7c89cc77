import { groupBy } from '../../core/model/group-by.js';
import type { ScanNode } from '../../core/model/node.js';
import { oneLine, someOf } from '../../core/model/text.js';
import type { NodeView } from '../../decide/view/node-view.js';

const mostProblems = 20;

export function reportProblems(problems: readonly string[]): void {
  for (const problem of problems.slice(0, mostProblems)) console.error(`error: ${oneLine(problem)}`);
  if (problems.length > mostProblems) console.error(`error: and ${problems.length - mostProblems} more`);
}

/** One problem for each cause, however many nodes it befell. */
export function scanProblems(nodes: readonly NodeView[], isOld: (node: ScanNode) => boolean): string[] {
  const causeOf = ({ node, state, error }: NodeView): string | undefined => {
    if (state === 'skipped') return undefined;
    if (!node.ready) return 'not_ready: A node that is not ready gets no scan.';
    if (error) return `${error.reason}: ${error.message}`;
    return isOld(node)
      ? 'The latest result is older than --ttl. Have kube-bench run more often, or raise --ttl.'
      : undefined;
  };
  return [...groupBy(nodes, causeOf)].flatMap(([cause, group]) =>
    cause ? `${someOf(group.map(({ name }) => name))}: ${cause}` : [],
  );
}
