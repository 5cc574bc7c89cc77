import { ExpectedError } from '../../../core/model/errors.js';
import { oneLine } from '../../../core/model/text.js';
import { coverageOf } from '../../../show/analysis/coverage.js';
import type { Summary } from '../../../show/contract/schemas.js';
import { gapLabel, listed } from '../../../show/contract/words.js';
import type { StoredView } from '../stored-view.js';

/** An empty report, or an empty list of changes, would read as good news. */
export function requireResults({ view, source }: StoredView): void {
  if (view.controls.length > 0) return;
  // Where a scan or a file failed, its own message has the cure.
  const cure = view.nodes.some(({ error }) => error)
    ? ''
    : ' Run kube-bench-exporter scan, or give saved kube-bench output with --input.';
  throw new ExpectedError(`There are no results in ${source}.${cure}${gapLines(coverageOf(view))}`);
}

export function gapLines({ gaps }: Summary['coverage']): string {
  return gaps.map((gap) => `\n  ${oneLine(`${gapLabel(gap)}: ${listed(gap.nodes, 10)}`)}`).join('');
}
