import type { VNode } from 'preact';
import type { Page } from '../../api/schemas.js';
import type { ChangeJson } from '../../contract/schemas.js';
import { changeNote, referenceOf } from '../../contract/words.js';
import { Ago } from '../parts/ago.js';
import { Transition } from '../parts/badge.js';
import { Choice, Search } from '../parts/fields.js';
import { Link, NodeLink } from '../parts/link.js';
import { List } from '../parts/list.js';
import { containing, queryOf, useNavigation } from '../route.js';
import { useApi } from '../use-api.js';

const kinds = ['regressed', 'mended', 'changed', 'benchmark'].map((kind) => [kind, kind] as const);
const periods = [
  ['24h', 'Last 24 hours'],
  ['', 'Last 7 days'],
  ['30d', 'Last 30 days'],
  ['90d', 'Last 90 days'],
] as const;

export function ChangesTab(): VNode {
  const { nodes, kind, since, offset } = useNavigation().route;
  const answer = useApi<Page<ChangeJson>>(
    `changes${queryOf({ node: containing(nodes), kind, since, offset })}`,
  );
  return (
    <>
      <div class="toolbar">
        <Search name="nodes" label="Node name" first />
        <Choice name="kind" label="Kind of change" choices={[['', 'All kinds'], ...kinds]} />
        <Choice name="since" label="Period" choices={[...periods]} />
      </div>
      <List
        answer={answer}
        what="changes"
        head={['When', 'Kind', 'Node', 'Change', 'Control']}
        row={(change) => <ChangeRow change={change} />}
        empty="No changes to show. A node's first scan is not a change."
      />
    </>
  );
}

function ChangeRow({ change }: { change: ChangeJson }): VNode {
  return (
    <tr>
      <td class="tight">
        <Ago time={change.at} />
      </td>
      <td class={`kind ${change.kind}`}>{change.kind}</td>
      <td>
        <NodeLink name={change.node} />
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
      {change.kind !== 'benchmark' && (
        <>
          <Link to={{ control: referenceOf(change) }} over class="id">
            {change.control}
          </Link>{' '}
          {change.title}{' '}
        </>
      )}
      <small>{changeNote(change)}</small>
    </span>
  );
}
