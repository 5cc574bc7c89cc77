import { parseFlags } from '../../../core/config/parse-flags.js';
import * as value from '../../../core/config/values.js';
import { ExpectedError, UsageError } from '../../../core/model/errors.js';
import { firstUnmatched } from '../../../core/model/globs.js';
import { severities } from '../../../core/model/offender.js';
import { oneLine, plural, someOf } from '../../../core/model/text.js';
import type { ClusterView } from '../../../decide/view/cluster-view.js';
import { matchesControl } from '../../../show/analysis/filter.js';
import {
  countListed,
  listOffenders,
  objectFindings,
  openStatuses,
  unplacedIn,
} from '../../../show/analysis/offenders.js';
import { offenderTotals } from '../../../show/contract/offender-words.js';
import { gapLabel } from '../../../show/contract/words.js';
import { terminalOf } from '../../../show/report/terminal.js';
import { exitCodes, type CommandContext, type ExitCode } from '../definition.js';
import { failOnValue } from '../fail-on.js';
import { choices, optionalNames } from '../report/scope-values.js';
import { writeOutput } from '../report/write-output.js';
import { withStoredView, type StoredView } from '../stored-view.js';
import { offenderTable, omittedLines } from './table.js';

export function run(context: CommandContext): Promise<ExitCode> {
  const { objectNamespace, severity, all, at, json, failOn } = parseFlags(context.flags, {
    objectNamespace: optionalNames,
    severity: choices(...severities),
    all: value.toggle.default(false),
    json: value.toggle.default(false),
    at: value.moment.optional(),
    failOn: failOnValue,
  });
  const control = context.args.length > 0 ? value.list.parse(context.args) : undefined;
  if (control?.length === 0) throw new UsageError('A control is empty. Name one, or none to list all.');

  const answer = async (stored: StoredView): Promise<ExitCode> => {
    requireObjects(stored, control);
    const { view } = stored;
    const filter = { control, namespace: objectNamespace, severity };
    const { offenders, omitted } = listOffenders(view, { ...filter, status: all ? undefined : openStatuses });
    const totals = `${offenderTotals(countListed(listOffenders(view, filter)))}.\n`;
    await writeOutput(
      json
        ? offenders.map((offender) => `${JSON.stringify(offender)}\n`)
        : [offenderTable(offenders, view.at, terminalOf(process.stdout)), totals],
    );

    const doubts = doubtsOf(view, control);
    const unplaced = unplacedIn(view, filter).reduce((sum, { count }) => sum + count, 0);
    if (unplaced > 0)
      doubts.push(
        `No namespace is known for ${plural(unplaced, 'offender')} past the limit of what is kept, so there may be more.`,
      );
    for (const line of [...omittedLines(omitted), ...doubts]) console.error(`warning: ${oneLine(line)}`);
    const trips = ({ status }: { status: string }): boolean => status === 'FAIL' || status === failOn;
    if (failOn && [...offenders, ...omitted].some(trips)) return exitCodes.findings;
    return failOn && doubts.length > 0 ? exitCodes.failed : exitCodes.done;
  };
  return withStoredView(context, answer, { at });
}

/** An empty list would read as good news. */
function requireObjects({ view, source }: StoredView, wanted: readonly string[] = []): void {
  const ids = objectFindings(view).map(({ control }) => control.id);
  if (ids.length === 0) {
    throw new ExpectedError(
      `The cluster's objects have not been looked at in ${source}. Run kube-bench-exporter scan --node _cluster with --object-checks on; doctor says what it lacks.`,
    );
  }
  const unmatched = firstUnmatched(wanted, ids);
  if (unmatched !== undefined) {
    throw new ExpectedError(
      oneLine(`No control that names offenders matches "${unmatched}". There are: ${someOf(ids, 40)}.`),
    );
  }
}

/** Why there may be offenders that are not known. */
function doubtsOf({ nodes }: ClusterView, control: readonly string[] | undefined): string[] {
  return nodes.flatMap((node) => {
    const findings = objectFindings({ nodes: [node] }).filter((one) =>
      matchesControl({ control }, one.control),
    );
    const unchecked = findings.filter(({ status }) => status === 'ERROR').map((one) => one.control.id);
    return [
      ...(findings.length > 0 && node.state !== 'fresh'
        ? [
            `What is known of the objects is ${gapLabel(node)}, so there may be more. Run scan --node ${node.name}.`,
          ]
        : []),
      ...(unchecked.length > 0 ? [`${someOf(unchecked, 20)} could not be checked.`] : []),
    ];
  });
}
