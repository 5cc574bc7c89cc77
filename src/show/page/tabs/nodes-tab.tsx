import type { VNode } from 'preact';
import type { Page } from '../../api/schemas.js';
import type { NodeJson } from '../../contract/schemas.js';
import { Ago } from '../parts/ago.js';
import { Counts } from '../parts/badge.js';
import { Choice, Search } from '../parts/fields.js';
import { NodeLink } from '../parts/link.js';
import { List } from '../parts/list.js';
import { containing, queryOf, useNavigation } from '../route.js';
import { useApi } from '../use-api.js';
import { marks } from '../../../core/model/status.js';

const states = ['fresh', 'stale', 'unscanned', 'skipped'].map((state) => [state, state] as const);

export function NodesTab(): VNode {
  const { route, refine } = useNavigation();
  const { nodes, state, cohort, offset } = route;
  const answer = useApi<Page<NodeJson>>(
    `nodes${queryOf({ node: containing(nodes), state, cohort, offset })}`,
  );
  return (
    <>
      <div class="toolbar">
        <Search name="nodes" label="Node name" first />
        <Choice name="state" label="State" choices={[['', 'All states'], ...states]} />
        {cohort && <button onClick={() => refine({ cohort: '' })}>Only nodes with the same results ✕</button>}
      </div>
      <List
        answer={answer}
        what="nodes"
        head={['Node', 'State', 'Group', 'Controls', 'Scanned']}
        row={(node) => <NodeRow key={node.name} {...node} />}
        empty="No nodes to show."
      />
    </>
  );
}

function NodeRow({ name, state, reason, error, group, counts, scannedAt }: NodeJson): VNode {
  return (
    <tr>
      <th scope="row">
        <NodeLink name={name} />
      </th>
      <td class="tight">
        <span class={`badge ${state}`}>{state}</span>{' '}
        <small>{reason || (error && `last scan failed: ${error.reason}`)}</small>
      </td>
      <td>{group}</td>
      <td>
        <Counts counts={marks.map((mark) => [mark, counts[mark]])} />
      </td>
      <td class="tight">{scannedAt ? <Ago time={scannedAt} /> : 'never'}</td>
    </tr>
  );
}
