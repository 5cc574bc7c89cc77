import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { isClusterTarget } from '../../core/model/control.js';
import { ExpectedError, getErrorMessage, UsageError } from '../../core/model/errors.js';
import { isFailing } from '../../core/model/status.js';
import { formatFirstFew, toOneLine } from '../../core/model/text.js';
import type { Finding } from '../../decide/view/finding.js';
import { describeCoverage } from '../../show/analysis/coverage.js';
import { narrowView } from '../../show/analysis/filter.js';
import { listFixes, type FixFile } from '../../show/fix/fixes.js';
import { makeAbortable } from '../../show/report/report.js';
import type { CommandContext } from './definitions.js';
import { readControlArguments } from './flags.js';
import type { ExitCode } from './outcome.js';
import { writeOutput } from './output.js';
import { formatGapLines, openStoredView, requireResults } from './stored-view.js';

export async function run(context: CommandContext<'fix'>): Promise<ExitCode> {
  const { output, ...flags } = context.flags;
  const request = { ...flags, control: readControlArguments(context.args) };

  const stored = await openStoredView(context);
  requireResults(stored);
  const files = await listFixes(stored.view, makeAbortable(stored.evidence, context.signal), request);
  const scope = await narrowView(stored.view, request);
  const coverage = describeCoverage(scope);
  const gaps = coverage.whole ? '' : ` ${coverage.headline}.${formatGapLines(coverage)}`;
  if (files.length === 0) {
    const isKnown = scope.nodes.every(({ findings }) => findings.every(isSettled));
    if (gaps || !isKnown || scope.controls.length === 0)
      throw new ExpectedError(
        `No setting is known to fail, but some could not be measured. Run report to see which.${gaps}`,
      );
    console.error('No setting fails on these nodes.');
    return stored.exitCode;
  }
  await (output === undefined ? printFix(files) : writeFixes(files, output));
  if (gaps) console.error(`warning:${gaps}`);
  return stored.exitCode;
}

/** A node's failure for which there is no fix is one that was not measured. */
function isSettled({ waiver, auditError, status, control }: Finding): boolean {
  if (waiver) return true;
  return !auditError && (isClusterTarget(control.target) || !isFailing(status, control));
}

/** Standard output holds one valid file. Where kubeadm's nodes need two, the first names the second. */
function printFix(files: readonly FixFile[]): Promise<void> {
  const nodeSets = new Set(
    files.map(({ group, distribution }) => `${group || 'no group'} (${distribution})`),
  );
  if (nodeSets.size > 1)
    throw new UsageError(
      toOneLine(
        `These need a file each: ${formatFirstFew([...nodeSets], 10)}. Choose one with --group or --node, or write them all with --output DIR.`,
      ),
    );
  return writeOutput([(files[0] as FixFile).text]);
}

async function writeFixes(files: readonly FixFile[], folder: string): Promise<void> {
  await mkdir(folder, { recursive: true }).catch((error: unknown) => {
    throw new ExpectedError(`Could not make the folder of --output: ${toOneLine(getErrorMessage(error))}.`);
  });
  for (const { name, text } of files) {
    await writeOutput([text], join(folder, name));
    console.error(toOneLine(`Wrote ${join(folder, name)}.`));
  }
}
