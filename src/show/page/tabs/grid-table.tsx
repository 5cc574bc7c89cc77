import type { VNode } from 'preact';
import { isClusterTarget } from '../../../core/model/control.js';
import { clusterNodeName } from '../../../core/model/node.js';
import { shownStatuses, toStatus, type Mark, type ShownStatus } from '../../../core/model/status.js';
import { formatNumber, pluralize } from '../../../core/model/text.js';
import type { Grid } from '../../api/schemas.js';
import { listGroupShares } from '../../contract/finding-words.js';
import { explainNode } from '../../contract/reasons.js';
import { formatNodes, getMark, sortWorstFirst, toReference } from '../../contract/words.js';
import { isCleared } from '../notices.js';
import { Link, trimTitle } from '../parts/link.js';
import { Badge, Tag } from '../parts/status.js';
import { useOverview } from '../use-api.js';

type GridRow = Grid['rows'][number];
type GridColumn = Grid['items'][number];

/** So few that each has room for a whole name. */
const fewColumns = 4;

export function GridTable({ rows, grid }: { rows: GridRow[]; grid: Grid }): VNode {
  const cleared = new Set(useOverview().corrections.filter(isCleared).map(toReference));
  const columns = grid.items;
  const hasOthers = columns.length < grid.total;
  const hasClusterColumn = columns.some(isCluster);
  // An unscanned machine would not have had the cluster-wide checks anyway, nor the other way round.
  const isUnknown = (row: GridRow, column: GridColumn): boolean =>
    column.state === 'unscanned' && (!hasClusterColumn || isCluster(column) === isClusterTarget(row.target));
  const varying = (['benchmark', 'target'] as const).filter((field) =>
    rows.some((row) => row[field] !== rows[0]?.[field]),
  );
  return (
    <div class={`sheet grid ${columns.length <= fewColumns ? 'roomy' : ''}`}>
      <table aria-label="Controls by sets of identical nodes">
        <thead>
          <tr>
            <th scope="col" class="control">
              Control
            </th>
            {columns.map((column) => (
              <ColumnHead key={column.cohort} {...column} />
            ))}
            {hasOthers && <OthersHead grid={grid} />}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={toReference(row)}>
              <RowHead
                row={row}
                origin={varying.map((field) => row[field]).join(' ')}
                isCleared={cleared.has(toReference(row))}
              />
              {columns.map((column, index) => (
                <Cell shown={row.cells[index] ?? (isUnknown(row, column) && 'unknown')} column={column} />
              ))}
              {hasOthers && <OthersCell row={row} columns={columns} />}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function ColumnHead(column: GridColumn): VNode {
  const { cohort, nodes, groups, state, reason, odd } = column;
  const { cause } = explainNode(column);
  const [first = ''] = nodes.names;
  const where = groups.length > 2 ? pluralize(groups.length, 'group') : groups.join(', ');
  const about = isCluster(column) ? 'cluster-wide' : where || (nodes.count > 1 ? formatNodes(nodes, 2) : '');
  return (
    <th scope="col" title={formatNodes(nodes)}>
      <Link to={nodes.count === 1 ? { node: first } : { tab: 'nodes', cohort }}>{nameColumn(column)}</Link>
      <small>{about}</small>
      {state !== 'fresh' && <Tag tone={state} title={cause} />}
      {state === 'fresh' && reason && <Tag tone="WARN" text="scan failed" title={cause} />}
      {odd && <Tag tone="odd" title="Fails what its peers pass" />}
    </th>
  );
}

function RowHead({ row, origin, isCleared }: { row: GridRow; origin: string; isCleared: boolean }): VNode {
  const total = Object.values(row.counts).reduce((sum, count) => sum + count);
  const share = `${row.counts[row.status] < total ? `${formatNumber(row.counts[row.status])} of ` : ''}${formatNumber(total)}`;
  // Where every node agrees, the groups add nothing.
  const spread = row.counts[row.status] < total && listGroupShares(row).join('; ');
  return (
    <th scope="row" class="control">
      <Link to={{ control: toReference(row) }} class="row">
        <Badge mark={getMark(row)} />
        <span class="id">{row.control}</span>
        <span class="title">
          {trimTitle(row.title)} {origin && <small>· {origin}</small>}
          {spread && <small class="spread">{spread}</small>}
          {isCleared && <small class="spread">Our rule overturns a FAIL of kube-bench</small>}
        </span>
        <span class="share">{total > 1 && `${share} nodes`}</span>
      </Link>
    </th>
  );
}

/** A narrow screen has no columns, and names the column in each cell. */
function Cell({ shown, column }: { shown: Mark | 'unknown' | false; column: GridColumn }): VNode {
  if (shown)
    return (
      <td class={`cell ${shown}`} data-label={nameColumn(column)}>
        {shown}
      </td>
    );
  return (
    <td class="cell absent">
      <span class="unseen">not checked here</span>
    </td>
  );
}

function isCluster({ nodes }: GridColumn): boolean {
  return nodes.names[0] === clusterNodeName;
}

function nameColumn({ nodes: { count, names } }: GridColumn): string {
  const [name = ''] = names;
  return count > 1 ? pluralize(count, 'node') : name.replace(/(\.[\w-]+)*\.(internal|local)$/, '');
}

/** The last column is for the nodes whose own columns are on other pages, so no FAIL is ever out of sight. */
function OthersHead({ grid: { items, total, states } }: { grid: Grid }): VNode {
  const unscanned =
    states.unscanned - countNodes(items.filter((one) => one.state === 'unscanned' && !isCluster(one)));
  return (
    <th scope="col">
      Other nodes
      <small>{pluralize(total - items.length, 'more column')}</small>
      {unscanned > 0 && <Tag tone="unscanned" text={`${formatNumber(unscanned)} unscanned`} />}
    </th>
  );
}

/** The other nodes' worst status, and how many have it. */
function OthersCell({ row, columns }: { row: GridRow; columns: GridColumn[] }): VNode {
  const countInSight = (status: ShownStatus): number =>
    countNodes(columns.filter((_, index) => row.cells[index] && toStatus(row.cells[index]) === status));
  const [worst] = sortWorstFirst(
    shownStatuses
      .map((status) => ({ ...row, status, count: row.counts[status] - countInSight(status) }))
      .filter(({ count }) => count > 0),
  );
  return worst ? (
    <td class={`cell ${getMark(worst)}`} data-label="Other nodes">
      {formatNumber(worst.count)} {getMark(worst)}
    </td>
  ) : (
    <td class="cell absent" />
  );
}

function countNodes(columns: GridColumn[]): number {
  return columns.reduce((sum, { nodes }) => sum + nodes.count, 0);
}
