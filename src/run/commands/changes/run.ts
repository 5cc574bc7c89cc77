import { z } from 'zod';
import { parseFlags } from '../../../core/config/parse-flags.js';
import * as value from '../../../core/config/values.js';
import { changeKinds, listChanges } from '../../../show/analysis/changes.js';
import { changesText } from '../../../show/report/changes-text.js';
import { describeChange } from '../../../show/contract/describe.js';
import { refuseUnmatched } from '../../../show/analysis/filter.js';
import { prepareReport } from '../../../show/report/report.js';
import { terminalOf } from '../../../show/report/terminal.js';
import { exitCodes, type CommandContext, type ExitCode } from '../definition.js';
import { requireResults } from '../report/require-results.js';
import { choices, scopeValues } from '../report/scope-values.js';
import { writeOutput } from '../report/write-output.js';
import { withStoredView } from '../stored-view.js';

export async function run(context: CommandContext): Promise<ExitCode> {
  const { json, ...filter } = parseFlags(context.flags, {
    since: value.moment.prefault('7d'),
    kind: choices(...changeKinds),
    json: z.boolean().optional(),
    ...scopeValues,
  });

  return withStoredView(
    context,
    async (stored) => {
      requireResults(stored);
      const { view, evidence } = stored;
      refuseUnmatched(
        view,
        filter,
        [...view.nodes.flatMap(({ changes }) => changes), ...view.past.changes.map(({ change }) => change)],
        view.past.changes.map(({ node, group }) => ({ name: node, group })),
      );
      const changes = (await listChanges(view, filter)).map(({ node, group, change }) =>
        describeChange(node, change, group),
      );
      if (json) {
        await writeOutput(changes.map((change) => `${JSON.stringify(change)}\n`));
      } else {
        const { summary } = await prepareReport(view, evidence, { node: filter.node, group: filter.group });
        await writeOutput(changesText(changes, filter.since, summary, terminalOf(process.stdout)));
      }
      return exitCodes.done;
    },
    { withHistory: true },
  );
}
