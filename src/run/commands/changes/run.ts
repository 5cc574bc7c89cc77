import { z } from 'zod';
import { parseFlags } from '../../../core/config/parse-flags.js';
import * as value from '../../../core/config/values.js';
import { UsageError } from '../../../core/model/errors.js';
import { listEpisodes } from '../../../show/analysis/episodes.js';
import { episodesText } from '../../../show/report/episodes-text.js';
import { changeKinds, listChanges } from '../../../show/analysis/changes.js';
import { changesText } from '../../../show/report/changes-text.js';
import { describeChange } from '../../../show/contract/describe.js';
import { inScope, matchesNode, refuseUnmatched, type Filter } from '../../../show/analysis/filter.js';
import { findOddNodes } from '../../../show/analysis/odd-nodes.js';
import { summarize } from '../../../show/analysis/summary.js';
import type { ClusterView } from '../../../decide/view/cluster-view.js';
import type { Summary } from '../../../show/contract/schemas.js';
import { terminalOf, type Terminal } from '../../../show/report/terminal.js';
import { exitCodes, type CommandContext, type ExitCode } from '../definition.js';
import { requireResults } from '../report/require-results.js';
import { choices, scopeValues } from '../report/scope-values.js';
import { writeOutput } from '../report/write-output.js';
import { withStoredView } from '../stored-view.js';

type AsText<Item> = (items: Item[], since: number, summary: Summary, terminal?: Terminal) => string[];

export async function run(context: CommandContext): Promise<ExitCode> {
  const { json, episodes, since, ...scope } = parseFlags(context.flags, {
    since: value.momentBy.prefault('7d'),
    kind: choices(...changeKinds),
    json: z.boolean().optional(),
    episodes: z.boolean().optional(),
    ...scopeValues,
  });
  if (episodes && (scope.node ?? scope.kind))
    throw new UsageError(
      'An episode is of a whole pool, and has no kind. Use --episodes without --node and --kind.',
    );

  return withStoredView(
    context,
    async (stored) => {
      const { view } = stored;
      // Changes are dated by the API server's clock, which this machine's may be far from.
      const filter = { ...scope, since: since(view.at) };
      if (view.past.changes.length + view.past.episodes.length === 0) requireResults(stored);
      refuseUnmatched(
        view,
        filter,
        [...view.nodes.flatMap(({ changes }) => changes), ...view.past.changes.map(({ change }) => change)],
        [...view.past.changes, ...view.past.episodes].map((past) => ({
          name: 'node' in past ? past.node : '',
          group: past.group,
        })),
      );
      const print = async <Item>(items: Item[], asText: AsText<Item>): Promise<void> => {
        if (json) return writeOutput(items.map((item) => `${JSON.stringify(item)}\n`));
        const summary = await summaryOf(view, { node: filter.node, group: filter.group });
        await writeOutput(asText(items, filter.since, summary, terminalOf(process.stdout)));
      };
      if (episodes) {
        await print(listEpisodes(view, filter), episodesText);
      } else {
        const changes = await listChanges(view, filter);
        await print(
          changes.map(({ node, group, change }) => describeChange(node, change, group)),
          changesText,
        );
      }
      return exitCodes.done;
    },
    { withHistory: true },
  );
}

/** Unlike a report, it may be about a node or a pool that is gone. */
async function summaryOf(view: ClusterView, place: Pick<Filter, 'node' | 'group'>): Promise<Summary> {
  const odd = (await findOddNodes(view.nodes)).filter(({ node }) => matchesNode(place, node.node));
  return summarize(await inScope(view, place), odd);
}
