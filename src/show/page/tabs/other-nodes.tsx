// The grid's last column, for the nodes whose own columns are on other pages. No FAIL is ever out of sight.
import type { VNode } from 'preact';
import type { Grid } from '../../api/schemas.js';
import { markFor, worstFirst } from '../../contract/words.js';
import { shownStatuses, statusOfMark, type ShownStatus } from '../../../core/model/status.js';
import { number, plural } from '../../../core/model/text.js';

export function OthersHead({ grid: { items, total, states } }: { grid: Grid }): VNode {
  const unscanned = states.unscanned - sizeOf(items.filter(({ state }) => state === 'unscanned'));
  return (
    <th scope="col">
      Other nodes
      <small>{plural(total - items.length, 'more column')}</small>
      {unscanned > 0 && <span class="badge unscanned">{number(unscanned)} unscanned</span>}
    </th>
  );
}

/** Their worst status, and how many have it. */
export function OthersCell({ row, columns }: { row: Grid['rows'][number]; columns: Grid['items'] }): VNode {
  const inSight = (status: ShownStatus): number =>
    sizeOf(columns.filter((_, index) => row.cells[index] && statusOfMark(row.cells[index]) === status));
  const [worst] = worstFirst(
    shownStatuses
      .map((status) => ({ ...row, status, count: row.counts[status] - inSight(status) }))
      .filter(({ count }) => count > 0),
  );
  return worst ? (
    <td class={`cell ${markFor(worst)}`}>
      {number(worst.count)} {markFor(worst)}
    </td>
  ) : (
    <td class="cell absent" />
  );
}

function sizeOf(columns: Grid['items']): number {
  return columns.reduce((sum, { nodes }) => sum + nodes.count, 0);
}
