import type { VNode } from 'preact';
import type { Overview } from '../../api/schemas.js';
import { number, plural } from '../../../core/model/text.js';
import { offenderStatuses } from '../../../decide/view/offenders.js';
import { Link } from '../parts/link.js';
import { Card, Shares } from './card.js';

export function OffendersCard({ offenderCounts: counts, offenderState, changes }: Overview): VNode | null {
  if (!counts) return null;
  const recent = changes.newOffenders;
  const open = counts.FAIL + counts.WARN;
  const isClear = open === 0 && offenderState === 'fresh';
  const tone = counts.FAIL > 0 ? 'failing' : isClear ? 'passing' : 'warning';
  const headline = open > 0 ? plural(open, 'open offender') : isClear ? 'No open offender' : 'Not current';
  return (
    <Card label="Workloads and roles" tone={tone} headline={headline}>
      <Shares
        shares={offenderStatuses.map((status) => ({
          tone: status,
          label: status.toLowerCase(),
          count: counts[status],
          to: { tab: 'offenders', show: status.toLowerCase() },
        }))}
      />
      {recent > 0 && (
        <p class="aside">
          <Link to={{ tab: 'changes', kind: 'offender' }} reveals>
            {number(recent)} new in the last 7 days
          </Link>
        </p>
      )}
    </Card>
  );
}
