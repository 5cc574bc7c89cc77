import type { VNode } from 'preact';
import type { Page } from '../../api/schemas.js';
import type { NodeJson } from '../../contract/schemas.js';
import { plural } from '../../../core/model/text.js';
import { nodeFilter } from '../filters.js';
import { Link, NodeLink } from '../parts/link.js';
import { Loaded } from '../parts/loaded.js';
import { Reason } from '../parts/reason.js';
import { queryOf, useNavigation } from '../route.js';
import { useApi } from '../use-api.js';

/** Says why the grid is empty. `hasResults` is whether the chosen nodes have any. */
export function NoRows({ hasResults }: { hasResults: boolean }): VNode {
  const { nodes, group } = useNavigation().route;
  if (!hasResults && !nodes && !group) {
    return (
      <p class="empty sheet">
        <b>No results yet.</b>
        <br />
        They appear here as nodes are scanned. If none come, <code>kube-bench-exporter doctor</code> says why.
      </p>
    );
  }
  return (
    <div class="empty sheet">
      {hasResults ? <p>No control matches.</p> : <NodesWithoutResults />}
      <Link to={{}}>Clear the filters</Link>
    </div>
  );
}

function NodesWithoutResults(): VNode {
  const query = queryOf({ ...nodeFilter(useNavigation().route), limit: 5 });
  return (
    <Loaded answer={useApi<Page<NodeJson>>(`nodes${query}`)}>
      {({ items, total }) => (
        <>
          <p>
            <b>{total > 0 ? `No results for ${plural(total, 'node')}.` : 'No node matches.'}</b>
          </p>
          {items.map(({ name, state, reason, error }) => (
            <p>
              <NodeLink name={name} /> is {state}
              <Reason code={reason} message={error?.message} />
            </p>
          ))}
        </>
      )}
    </Loaded>
  );
}
