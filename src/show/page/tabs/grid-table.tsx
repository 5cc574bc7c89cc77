import type { VNode } from 'preact';
import type { Grid } from '../../api/schemas.js';
import { isClusterTarget } from '../../../core/model/control.js';
import { clusterNodeName } from '../../../core/model/node.js';
import { listed, markFor, referenceOf } from '../../contract/words.js';
import { Badge } from '../parts/badge.js';
import { Link } from '../parts/link.js';
import { useNavigation } from '../route.js';
import type { Mark } from '../../../core/model/status.js';
import { number, plural } from '../../../core/model/text.js';

type Row = Grid['rows'][number];
type Column = Grid['items'][number];

/** So few that each has room for a whole name. */
const fewColumns = 4;

export function GridTable({ rows, columns }: { rows: Row[]; columns: Column[] }): VNode {
  const hasClusterColumn = columns.some(isCluster);
  // An unscanned machine would not have had the cluster-wide checks anyway, nor the other way round.
  const isUnknown = (row: Row, column: Column): boolean =>
    column.state === 'unscanned' && (!hasClusterColumn || isCluster(column) === isClusterTarget(row.target));
  const varying = (['benchmark', 'target'] as const).filter((field) =>
    rows.some((row) => row[field] !== rows[0]?.[field]),
  );
  return (
    <div class={`sheet grid ${columns.length <= fewColumns ? 'roomy' : ''}`}>
      <table aria-label="Controls by groups of identical nodes">
        <thead>
          <tr>
            <th scope="col" class="control">
              Control
            </th>
            {columns.map((column) => (
              <ColumnHead key={column.cohort} {...column} />
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={referenceOf(row)}>
              <RowHead row={row} origin={varying.map((field) => row[field]).join(' ')} />
              {columns.map((column, index) => (
                <Cell mark={row.cells[index] ?? null} unknown={isUnknown(row, column)} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function ColumnHead({ cohort, nodes, groups, state, reason, odd }: Column): VNode {
  const { route } = useNavigation();
  const [first = ''] = nodes.names;
  const where = groups.length > 2 ? plural(groups.length, 'group') : groups.join(', ');
  const about =
    first === clusterNodeName ? 'cluster-wide' : where || (nodes.count > 1 ? listed(nodes, 2) : '');
  return (
    <th scope="col" title={listed(nodes)}>
      {nodes.count === 1 ? (
        <Link to={{ node: first }} over>
          {withoutDomain(first)}
        </Link>
      ) : (
        <Link to={{ tab: 'nodes', cohort, nodes: route.nodes }}>{plural(nodes.count, 'node')}</Link>
      )}
      <small>{about}</small>
      {state !== 'fresh' && (
        <span class={`badge ${state}`} title={reason}>
          {state}
        </span>
      )}
      {state === 'fresh' && reason && (
        <span class="badge WARN" title={reason}>
          scan failed
        </span>
      )}
      {odd && (
        <span class="badge odd" title="Fails what its peers pass">
          odd
        </span>
      )}
    </th>
  );
}

function RowHead({ row, origin }: { row: Row; origin: string }): VNode {
  const total = Object.values(row.counts).reduce((sum, count) => sum + count);
  const share = `${row.counts[row.status] < total ? `${number(row.counts[row.status])} of ` : ''}${number(total)}`;
  return (
    <th scope="row" class="control">
      <Link to={{ control: referenceOf(row) }} over>
        <Badge mark={markFor(row)} />
        <span class="id">{row.control}</span>
        <span class="title">
          {withoutKind(row.title)} {origin && <small>· {origin}</small>}
        </span>
        <span class="share">{total > 1 && `${share} nodes`}</span>
      </Link>
    </th>
  );
}

function Cell({ mark, unknown }: { mark: Mark | null; unknown: boolean }): VNode {
  if (mark) return <td class={`cell ${mark}`}>{mark}</td>;
  if (unknown) return <td class="cell unknown">unknown</td>;
  return (
    <td class="cell absent">
      <span class="unseen">not checked here</span>
    </td>
  );
}

function isCluster({ nodes }: Pick<Column, 'nodes'>): boolean {
  return nodes.names[0] === clusterNodeName;
}

function withoutDomain(name: string): string {
  return name.replace(/(\.[\w-]+)*\.(internal|local)$/, '');
}

/** A title's "(Manual)" does not say whether anything was measured. The status does. */
function withoutKind(title: string): string {
  return title.replace(/ \((Automated|Manual|Scored|Not Scored)\)$/, '');
}
