import type { VNode } from 'preact';
import type { Overview, Page } from '../../api/schemas.js';
import type { ReviewJson } from '../../contract/schemas.js';
import { waiverStanding } from '../../contract/words.js';
import { reviewStatuses } from '../../../core/model/waiver.js';
import { Link } from '../parts/link.js';
import { List } from '../parts/list.js';
import { queryOf, useNavigation } from '../route.js';
import { useApi } from '../use-api.js';

export function ReviewsTab({ overview: { manual, controlCounts } }: { overview: Overview }): VNode {
  const answer = useApi<Page<ReviewJson>>(`reviews${queryOf({ offset: useNavigation().route.offset })}`);
  return (
    <>
      {manual.headline && (
        <p class="toolbar">
          <b>{manual.headline}.</b>
          {controlCounts.MANUAL > 0 && <Link to={{ status: 'MANUAL' }}>See those that are left</Link>}
        </p>
      )}
      <List
        answer={answer}
        what="reviews"
        head={['Review', 'Verdict', 'Covers', 'Reviewed', 'Last day', 'Reason']}
        row={(review) => <ReviewRow key={review.id} {...review} />}
        empty="No reviews. Open a manual control for one to copy into the waiver file."
      />
    </>
  );
}

function ReviewRow(review: ReviewJson): VNode {
  const { id, verdict, covers, reviewer, reviewed, expires, reason, evidence, matches } = review;
  return (
    <tr>
      <th scope="row">{id}</th>
      <td>
        <span class={`badge ${matches > 0 ? reviewStatuses[verdict] : 'WARN'}`}>
          {matches > 0 ? verdict : waiverStanding(review)}
        </span>
      </td>
      <td class="wide">{covers}</td>
      <td data-label="Reviewed">
        {reviewed} by {reviewer}
      </td>
      <td class="tight" data-label="Last day">
        {expires}
      </td>
      <td class="wide">
        {reason}{' '}
        {evidence && (/^https?:\/\//.test(evidence) ? <a href={evidence}>{evidence}</a> : `(${evidence})`)}
      </td>
    </tr>
  );
}
