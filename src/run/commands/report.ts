import { ExpectedError, UsageError } from '../../core/model/errors.js';
import { toOneLine } from '../../core/model/text.js';
import { chooseFormat } from '../../show/document/formats.js';
import { formatCaveats } from '../../show/report/document.js';
import { commandFormats as formats } from '../../show/report/formats.js';
import { makeAbortable, prepareReport, type Report } from '../../show/report/report.js';
import type { CommandContext } from './definitions.js';
import { exitCodes, trips, type ExitCode } from './outcome.js';
import { writeFormat } from './output.js';
import { formatGapLines, openStoredView, readMapping, requireResults } from './stored-view.js';

export async function run(context: CommandContext<'report'>): Promise<ExitCode> {
  const { output, failOn, at, awsAccount: account, awsRegion: region, ...flags } = context.flags;
  const { format: name, mapping: mappingPath, objectNamespace: namespace, ...filter } = flags;
  const format = chooseFormat<Report>(formats, name, output);
  const isAsff = format === formats.asff;
  const aws = account && region ? { account, region } : undefined;
  if (isAsff && !aws)
    throw new UsageError('ASFF names the Security Hub that it is for. Add --aws-account and --aws-region.');
  if (!isAsff && (account ?? region))
    throw new UsageError('--aws-account and --aws-region are for ASFF. Add --format asff.');
  if (isAsff && (namespace ?? (filter.perGroup && filter.node)))
    throw new UsageError(
      `In ASFF, the PASS of a part would close the finding of the whole. Leave out ${namespace ? '--object-namespace' : '--node or --per-group'}.`,
    );
  if (filter.perGroup && format !== formats.sarif && !isAsff)
    throw new UsageError('--per-group is for SARIF and ASFF. Add --format sarif.');
  const unmappable: object[] = [formats.sarif, formats.asff, formats.junit, formats['kube-bench']];
  if (mappingPath !== undefined && unmappable.includes(format))
    throw new UsageError(
      'This format has no place for --mapping. Choose another, such as html, csv or json.',
    );
  const mapping = await readMapping(mappingPath);

  const stored = await openStoredView(context, { at });
  requireResults(stored);
  const evidence = makeAbortable(stored.evidence, context.signal);
  const report = await prepareReport(stored.view, evidence, { ...filter, mapping, namespace });
  if (report.scope.controls.length === 0) {
    throw new ExpectedError(
      `There are no results for ${report.filter}.${formatGapLines(report.summary.coverage)}`,
    );
  }
  await writeFormat(format, { ...report, aws, warn: (text) => console.error(`warning: ${text}`) }, output);

  const { headline, coverage } = report.summary;
  const gaps = `${coverage.headline}.${formatGapLines(coverage)}`;
  if (output !== '-')
    console.error(toOneLine(`Wrote ${output}. ${headline}. ${formatCaveats(report.summary)}`));
  if (report.scope.nodes.some(({ findings }) => findings.some((finding) => trips(failOn, finding)))) {
    return exitCodes.findings;
  }
  if (failOn && !coverage.whole)
    throw new ExpectedError(`Nothing fails, but some results are missing or stale. ${gaps}`);
  // kube-bench's format has no place for a node without a result.
  if (format === formats['kube-bench'] && !coverage.whole) console.error(`warning: ${gaps}`);
  return stored.exitCode;
}
