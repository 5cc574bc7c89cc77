import { controlKey } from '../../../core/model/control.js';
import { groupBy } from '../../../core/model/group-by.js';
import type { ClusterView } from '../../../decide/view/cluster-view.js';
import { isReviewable } from '../../../decide/view/finding.js';
import { placeholder } from '../../../decide/waivers/waiver-schema.js';
import type { DraftEntry } from './entry.js';

/** An entry for each manual control that some node still has with no review and no waiver. */
export function reviewEntries(view: ClusterView, reviewed: string, expires: string): DraftEntry[] {
  const fields = { verdict: placeholder, reason: placeholder, reviewer: placeholder, reviewed, expires };
  const open = groupBy(
    view.nodes.flatMap(({ findings }) => findings.filter(isReviewable)),
    ({ control }) => controlKey(control),
  );
  return view.controls
    .filter(({ control }) => open.has(controlKey(control)))
    .map(({ control }) => ({
      control,
      comment: control.remediation || 'The benchmark gives no remedy.',
      fields,
    }));
}
