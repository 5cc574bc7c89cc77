import { parseFlags } from '../../../core/config/parse-flags.js';
import * as value from '../../../core/config/values.js';
import { ExpectedError } from '../../../core/model/errors.js';
import { someOf } from '../../../core/model/text.js';
import { exitCodes, type CommandContext, type ExitCode } from '../definition.js';
import { failOnValue, trips } from '../fail-on.js';
import { doubtNamespace, reportProblems } from '../problems.js';
import { scopeValues } from '../report/scope-values.js';
import { chooseNodes, runRound } from '../../session/round.js';
import { withSession } from '../../session/session.js';
import { describeRound, summaryText } from './summary.js';

export function run(context: CommandContext): Promise<ExitCode> {
  const flags = parseFlags(context.flags, {
    node: value.list.optional(),
    group: scopeValues.group,
    ifStale: value.toggle.default(false),
    json: value.toggle.default(false),
    failOn: failOnValue,
  });
  return withSession(context, context.options.cacheDir !== undefined, async (session) => {
    if (!session.inventory.known) throw new ExpectedError(session.problems.join('\n'));
    if (session.options.strategy !== 'file' && !(await session.mayScan())) {
      throw new ExpectedError(
        'This account is forbidden to start scans. Use a kubeconfig of the ops profile, or read stored results with "report".',
      );
    }
    const chosen = chooseNodes(session, flags.node, flags.group);
    const { tried, view, problems } = await runRound(session, chosen, flags.ifStale);

    const names = new Set(chosen.map(({ name }) => name));
    const nodes = view.nodes.filter(({ name }) => names.has(name));
    const summary = describeRound(nodes, tried);
    process.stdout.write(flags.json ? `${JSON.stringify(summary)}\n` : summaryText(summary, view.at));
    const skipped = nodes.filter(({ state }) => state === 'skipped').map(({ name }) => name);
    if (flags.node && skipped.length > 0) problems.push(`Skipped, so not scanned: ${someOf(skipped)}.`);
    else if (nodes.length === 0 && flags.group) problems.push('No node matches both --node and --group.');
    else if (skipped.length === nodes.length)
      problems.push('No node can be scanned. Check --node-selector and the template.');
    doubtNamespace(context.options, view);
    reportProblems(problems);
    if (nodes.some(({ findings }) => findings.some((finding) => trips(flags.failOn, finding))))
      return exitCodes.findings;
    return problems.length > 0 ? exitCodes.failed : exitCodes.done;
  });
}
