import { controlKey } from '../../core/model/control.js';
import { memoize } from '../../core/model/memoize.js';
import type { Mark } from '../../core/model/status.js';
import { oneLine } from '../../core/model/text.js';
import { keeping } from '../analysis/filter.js';
import { describeControl, findingMark } from '../contract/describe.js';
import type { Report } from '../report/report.js';
import { hasMark, holdsWords } from './search.js';

export interface Search {
  readonly q?: string;
  readonly mark?: readonly Mark[];
}

/** Lists only what the page lists for this search. The verdict stays that of all that is in scope. */
export async function searchedReport(report: Report, { q, mark }: Search): Promise<Report> {
  if (!q && !mark) return report;
  const controls = report.view.controls.filter((control) => {
    const row = describeControl(control);
    return holdsWords(row, q) && (mark?.some((one) => hasMark(row, one)) ?? true);
  });
  const keyOf = memoize(controlKey);
  const found = new Set(controls.map(({ control }) => keyOf(control)));
  const nodes = await keeping(
    report.view.nodes,
    (node, finding) =>
      found.has(keyOf(finding.control)) && (mark?.includes(findingMark(node, finding)) ?? true),
  );
  const said = [report.filter, q && `search "${oneLine(q)}"`, mark && `status ${mark.join(', ')}`];
  return { ...report, view: { ...report.view, controls, nodes }, filter: said.filter(Boolean).join('; ') };
}
