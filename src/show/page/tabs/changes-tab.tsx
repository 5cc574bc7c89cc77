import type { VNode } from 'preact';
import type { ChangePage, Overview } from '../../api/schemas.js';
import type { ChangeJson } from '../../contract/schemas.js';
import { changeNote } from '../../contract/words.js';
import { nodeFilter } from '../filters.js';
import { Ago } from '../parts/ago.js';
import { Transition } from '../parts/badge.js';
import { Choice, NodeFields } from '../parts/fields.js';
import { ControlLink, NodeLink } from '../parts/link.js';
import { List } from '../parts/list.js';
import { queryOf, useNavigation } from '../route.js';
import { useApi } from '../use-api.js';

const kinds = ['regressed', 'mended', 'changed', 'offender', 'benchmark'].map(
  (kind) => [kind, kind] as const,
);
const periods = [
  ['24h', 'Last 24 hours'],
  ['', 'Last 7 days'],
  ['30d', 'Last 30 days'],
  ['90d', 'Last 90 days'],
] as const;

export function ChangesTab({ overview }: { overview: Overview }): VNode {
  const { route } = useNavigation();
  const { kind, since, offset } = route;
  const answer = useApi<ChangePage>(`changes${queryOf({ ...nodeFilter(route), kind, since, offset })}`);
  return (
    <>
      <div class="toolbar">
        <NodeFields overview={overview} first />
        <Choice name="kind" label="Kind of change" choices={[['', 'All kinds'], ...kinds]} />
        <Choice name="since" label="Period" choices={[...periods]} />
      </div>
      <List
        answer={answer}
        what="changes"
        head={['When', 'Kind', 'Group', 'Node', 'Change', 'Control']}
        row={(change) => <ChangeRow change={change} />}
        empty="No changes to show. A node's first scan is not a change."
      />
    </>
  );
}

function ChangeRow({ change }: { change: ChangePage['items'][number] }): VNode {
  return (
    <tr>
      <td class="tight">
        <Ago time={change.at} />
      </td>
      <td class={change.kind === 'offender' ? 'kind' : `kind ${change.kind}`}>{change.kind}</td>
      <td>{change.group}</td>
      <td>
        {change.nodeGone ? (
          change.node && (
            <span class="name">
              {change.node} <small>(deleted)</small>
            </span>
          )
        ) : (
          <NodeLink name={change.node} />
        )}
      </td>
      <td>
        <Transition change={change} />
      </td>
      <td class="wide">
        <ChangedControl change={change} />
      </td>
    </tr>
  );
}

export function ChangedControl({ change }: { change: ChangeJson }): VNode {
  return (
    <span>
      {change.kind !== 'benchmark' && <ControlLink {...change} />}{' '}
      <small class="note">{changeNote(change)}</small>
    </span>
  );
}
