import { UsageError } from '../../core/model/errors.js';
import { clusterNodeName } from '../../core/model/node.js';
import { findListStart, listChanges } from '../../show/analysis/changes.js';
import { listEpisodes } from '../../show/analysis/episodes.js';
import { narrowView, refuseUnmatched } from '../../show/analysis/filter.js';
import { findOddAmong } from '../../show/analysis/odd-nodes.js';
import { summarize } from '../../show/analysis/summary.js';
import { describeNodeChange } from '../../show/contract/describe.js';
import type { Summary } from '../../show/contract/schemas.js';
import { formatListStart } from '../../show/contract/words.js';
import { buildParagraph, compose, type Block } from '../../show/document/blocks.js';
import { buildChanges, buildEpisodes } from '../../show/report/changes.js';
import type { CommandContext } from './definitions.js';
import { printWarning, type ExitCode } from './outcome.js';
import { printDocument, printJsonLines } from './output.js';
import { openStoredView, requireResults } from './stored-view.js';

export async function run(context: CommandContext<'changes'>): Promise<ExitCode> {
  const { json, episodes, since, objectNamespace: namespace, ...scope } = context.flags;
  const kind = scope.kind?.map((one) => (one === 'fixed' ? 'mended' : one));
  if (episodes && (scope.node ?? scope.kind))
    throw new UsageError(
      'An episode belongs to a whole node group, and has no kind. Use --episodes without --node and --kind.',
    );

  const stored = await openStoredView(context, { withHistory: true });
  const { view } = stored;
  // Changes are dated by the API server's clock, which this machine's may be far from.
  const filter = { ...scope, kind, namespace, since: since(view.at) };
  if (view.past.changes.length + view.past.episodes.length === 0) requireResults(stored);
  refuseUnmatched(
    view,
    filter,
    [...view.nodes.flatMap(({ changes }) => changes), ...view.past.changes.map(({ change }) => change)],
    [
      ...view.past.changes.map(({ node, group }) => ({ name: node, group })),
      ...view.past.episodes.flatMap(({ group }) => (group === clusterNodeName ? [] : { name: '', group })),
    ],
  );
  // Unlike a report, the summary may be about a node or a group that is gone.
  const place = { node: filter.node, group: filter.group, namespace };
  const print = async <Item extends object>(
    items: Item[],
    build: (items: Item[], since: number, summary: Summary) => Block[],
  ): Promise<void> => {
    const start = findListStart(view, filter, episodes ? 'episodes' : 'changes');
    if (json && start) printWarning(formatListStart(start));
    if (json) return printJsonLines(items);
    const summary = summarize(await narrowView(view, place), await findOddAmong(view, place));
    const blocks = build(items, filter.since, summary);
    return printDocument(compose(...blocks, buildParagraph(start && formatListStart(start))));
  };
  if (episodes) await print(listEpisodes(view, filter), buildEpisodes);
  else await print((await listChanges(view, filter)).map(describeNodeChange), buildChanges);
  return stored.exitCode;
}
