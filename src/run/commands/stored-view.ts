import type { Context } from '../../core/config/context.js';
import type { Options } from '../../core/config/options.js';
import { ExpectedError } from '../../core/model/errors.js';
import { toOneLine } from '../../core/model/text.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import type { MappedRequirement } from '../../decide/waivers/mapping-file.js';
import { describeCoverage } from '../../show/analysis/coverage.js';
import type { Summary } from '../../show/contract/schemas.js';
import { formatGap, formatNodes } from '../../show/contract/words.js';
import type { PastView } from '../session/read-archive.js';
import { openSession } from '../session/session.js';
import { conclude, printWarning, type ExitCode } from './outcome.js';

export interface StoredView extends Omit<PastView, 'problems'> {
  /** What a command exits with at best: 1 where the results may not be all there are. */
  readonly exitCode: ExitCode;
}

/**
 * The results for a command that scans nothing: the stored ones, or with `at` the archive's of that time. Prints what is
 * wrong with them. `withHistory` also loads the earlier states of `--input` files.
 */
export async function openStoredView(
  context: Context,
  { withHistory, at }: { withHistory?: boolean; at?: number } = {},
): Promise<StoredView> {
  if (at !== undefined) {
    const { problems, ...past } = await (await import('../session/read-archive.js')).viewAt(context, at);
    return { ...past, exitCode: conclude(problems) };
  }
  const session = await openSession(context, withHistory);
  const { store, problems } = session;
  const view = session.view();
  warnOfDefaultNamespace(context.options, view);
  return { view, evidence: store.evidence, source: store.description, exitCode: conclude(problems) };
}

/** The default namespace is seldom the installation's, and the other messages would have a second one set up there. */
export function warnOfDefaultNamespace({ namespace, strategy }: Options, { nodes }: ClusterView): void {
  if (namespace !== undefined || strategy === 'file') return;
  if (nodes.some(({ scan, error }) => scan ?? (error && error.reason !== 'no_template'))) return;
  printWarning(
    'No --namespace was given, and the default one has no results. If the exporter is installed elsewhere, name that, as in: -n kube-bench',
  );
}

export async function readMapping(path: string | undefined): Promise<MappedRequirement[] | undefined> {
  if (path === undefined) return undefined;
  return (await import('../../decide/waivers/mapping-file.js')).readMappingFile(path);
}

/** An empty report, or an empty list of changes, would read as a clean result. */
export function requireResults({ view, source }: StoredView): void {
  if (view.controls.length > 0) return;
  // Where a scan or a file failed, its own message says what to do.
  const hint = view.nodes.some(({ error }) => error)
    ? ''
    : ' Run kube-bench-exporter scan, or give saved kube-bench output with --input.';
  throw new ExpectedError(
    `There are no results in ${source}.${hint}${formatGapLines(describeCoverage(view))}`,
  );
}

export function formatGapLines({ gaps }: Summary['coverage']): string {
  return gaps.map((gap) => `\n  ${toOneLine(`${formatGap(gap)}: ${formatNodes(gap.nodes, 10)}`)}`).join('');
}
