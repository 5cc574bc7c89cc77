import { ExpectedError } from '../../core/model/errors.js';
import { groupBy } from '../../core/model/maps.js';
import { formatObject } from '../../core/model/offender.js';
import { toControlRef } from '../../core/model/same-control.js';
import { formatFirstFew, formatNumber, pluralize } from '../../core/model/text.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import { formatFilter, matchesControl, requireMatch, requireNamespaces } from '../../show/analysis/filter.js';
import { listObjectFindings } from '../../show/analysis/namespace-view.js';
import {
  countListed,
  listOffenders,
  listUnplaced,
  openStatuses,
  type OffenderFilter,
} from '../../show/analysis/offenders.js';
import { formatChange, formatOffenderCounts } from '../../show/contract/offender-words.js';
import type { OffenderJson, OmittedJson } from '../../show/contract/schemas.js';
import { statusTones } from '../../show/contract/tones.js';
import { formatGap } from '../../show/contract/words.js';
import { buildParagraph, buildTable, compose, type Block } from '../../show/document/blocks.js';
import type { CommandContext } from './definitions.js';
import { readControlArguments } from './flags.js';
import { exitCodes, printWarning, trips, type ExitCode } from './outcome.js';
import { formatAge, printDocument, printJsonLines } from './output.js';
import { openStoredView, type StoredView } from './stored-view.js';

export async function run(context: CommandContext<'offenders'>): Promise<ExitCode> {
  const { rule, objectNamespace, severity, all, at, json, failOn } = context.flags;
  const control = readControlArguments(context.args);

  const stored = await openStoredView(context, { at });
  const filter = { control, rule, namespace: objectNamespace, severity };
  requireObjects(stored, filter);
  const { view } = stored;
  const { offenders, omitted } = listOffenders(view, { ...filter, status: all ? undefined : openStatuses });
  const totals = buildParagraph(`${formatOffenderCounts(countListed(listOffenders(view, filter)))}.`);
  if (json) await printJsonLines(offenders);
  else await printDocument(compose(buildOffenderTable(offenders, view.at), totals));

  const doubts = listDoubts(view, filter);
  const unplaced = listUnplaced(view, filter).reduce((sum, { count }) => sum + count, 0);
  if (unplaced > 0)
    doubts.push(
      `No namespace is known for ${pluralize(unplaced, 'offender')} past the limit of what is kept, so there may be more.`,
    );
  [...listOmitted(omitted), ...doubts].forEach(printWarning);
  if ([...offenders, ...omitted].some((one) => trips(failOn, one))) return exitCodes.findings;
  return failOn && doubts.length > 0 ? exitCodes.failed : stored.exitCode;
}

/** An empty list would read as a clean result. */
function requireObjects({ view, source }: StoredView, filter: OffenderFilter): void {
  const findings = listObjectFindings(view);
  if (findings.length === 0) {
    throw new ExpectedError(
      `The cluster's objects have not been checked in ${source}. Run kube-bench-exporter scan --node _cluster with --object-checks on; doctor says what it lacks.`,
    );
  }
  const [ids, rules] = [findings.map(({ control }) => control.id), findings.map(({ rule }) => rule)];
  requireMatch('control that names offenders', filter.control, ids, 40);
  requireMatch('rule that names offenders', filter.rule, rules, 40);
  requireNamespaces(view, filter.namespace);
  if (!findings.some((finding) => matchesControl(filter, toControlRef(finding))))
    throw new ExpectedError(
      `There are no results for ${formatFilter({ control: filter.control, rule: filter.rule })}.`,
    );
}

function buildOffenderTable(offenders: OffenderJson[], now: number): Block | undefined {
  return buildTable(offenders, {
    Status: ({ status }) => ({ text: status, tone: statusTones[status] }),
    Control: ({ control }) => control,
    Severity: ({ severity }) => severity,
    Age: ({ firstSeen }) => formatAge(firstSeen, now),
    Namespace: ({ namespace }) => namespace || '-',
    Object: formatObject,
    'What to change': formatChange,
  });
}

function listOmitted(omitted: OmittedJson[]): string[] {
  return [...groupBy(omitted, ({ control }) => control)].map(([control, some]) => {
    const total = some.reduce((sum, { count }) => sum + count, 0);
    return `${control} has ${formatNumber(total)} more, which are counted but past the limit of what is kept.`;
  });
}

/** Why there may be offenders that are not known. */
function listDoubts({ nodes }: ClusterView, filter: OffenderFilter): string[] {
  const doubts: string[] = [];
  for (const node of nodes) {
    const all = listObjectFindings({ nodes: [node] });
    const findings = all.filter((one) => matchesControl(filter, toControlRef(one)));
    const unchecked = findings.filter(({ status }) => status === 'ERROR').map((one) => one.control.id);
    if (findings.length > 0 && node.state !== 'fresh')
      doubts.push(
        `The check of the cluster's objects is ${formatGap(node)}, so there may be more offenders. Run scan --node ${node.name}.`,
      );
    if (unchecked.length > 0) doubts.push(`${formatFirstFew(unchecked, 20)} could not be checked.`);
  }
  return doubts;
}
