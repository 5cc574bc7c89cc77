import type { VNode } from 'preact';
import { legend, marks, type Mark } from '../../../core/model/status.js';
import { pluralize } from '../../../core/model/text.js';
import type { ApiPage, Grid } from '../../api/schemas.js';
import { hasMark, matchesWords } from '../../api/search.js';
import type { NodeJson } from '../../contract/schemas.js';
import { sortWorstFirst } from '../../contract/words.js';
import { Choice, NamespaceField, NodeFields, Search, Toolbar } from '../parts/fields.js';
import { NodeLink } from '../parts/link.js';
import { Fetched, Loaded, Pager } from '../parts/list.js';
import { FixBox } from '../parts/snippets.js';
import { Badge, Reason } from '../parts/status.js';
import { listChosenMarks, toNodeFilter, toQuery, toScope, useNavigation } from '../route.js';
import { useApi } from '../use-api.js';
import { GridTable } from './grid-table.js';

/** As many as fit beside the titles on a laptop. */
const columnsAPage = 6;

export function ControlsTab(): VNode {
  const { route } = useNavigation();
  const answer = useApi<Grid>(
    `grid${toQuery({ ...toScope(route), first: 'results', offset: route.offset, limit: columnsAPage })}`,
  );
  const all = answer.data?.rows ?? [];
  const targets = [...new Set(all.map(({ target }) => target))];
  const found = all.filter(
    (row) => matchesWords(row, route.q) && (route.target ?? row.target) === row.target,
  );
  const chosen = listChosenMarks(route);
  const rows = sortWorstFirst(
    found.filter((row) => chosen.length === 0 || chosen.some((mark) => hasMark(row, mark, !!route.worst))),
  );
  return (
    <>
      <Toolbar uses={['q', 'status', 'target', 'group', 'nodes', 'namespace']}>
        <Search name="q" label="Search controls" first />
        <NodeFields />
        <NamespaceField />
        <Choice name="target" label="Target" all="All targets" of={targets} />
        <StatusChips rows={found} chosen={chosen} />
      </Toolbar>
      {route.group && all.length > 0 && (
        <FixBox
          key={route.group}
          summary={`The fix to copy, for all that fails in ${route.group}`}
          about={toNodeFilter(route)}
        />
      )}
      <Loaded {...answer}>
        {(grid) => (
          <>
            <Pager page={grid} what="columns" />
            {rows.length > 0 && <GridTable rows={rows} grid={grid} />}
            {rows.length > 0 ? <Legend /> : <NoRows hasResults={all.length > 0} />}
          </>
        )}
      </Loaded>
    </>
  );
}

function StatusChips({ rows, chosen }: { rows: Grid['rows']; chosen: Mark[] }): VNode {
  const { route, refine } = useNavigation();
  const chips = marks.map((mark) => {
    const count = rows.filter((row) => hasMark(row, mark, !!route.worst)).length;
    const pressed = chosen.includes(mark);
    if (count === 0 && !pressed) return null;
    const status = (pressed ? chosen.filter((other) => other !== mark) : [...chosen, mark]).join(',');
    const toggle = (): void => refine({ status });
    return (
      <button key={mark} class={mark} aria-pressed={pressed} title={legend[mark].meaning} onClick={toggle}>
        <b>{count}</b> {mark.toLowerCase()}
      </button>
    );
  });
  return (
    <div class="chips" role="group" aria-label="Status">
      {chips}
      {route.worst && (
        <button class="plain" onClick={() => refine({ worst: '' })}>
          By worst status ✕
        </button>
      )}
    </div>
  );
}

function Legend(): VNode {
  return (
    <dl class="legend">
      {marks.map((mark) => (
        <div class="row">
          <dt>
            <Badge mark={mark} />
          </dt>
          <dd>{legend[mark].meaning}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Says why the grid is empty. `hasResults` is whether the chosen nodes have any. */
function NoRows({ hasResults }: { hasResults: boolean }): VNode {
  const { nodes, group, namespace } = useNavigation().route;
  if (!hasResults && !nodes && !group && !namespace) {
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
      {hasResults || namespace ? <p>No control matches.</p> : <NodesWithoutResults />}
    </div>
  );
}

function NodesWithoutResults(): VNode {
  const query = toQuery({ ...toNodeFilter(useNavigation().route), limit: 5 });
  return (
    <Fetched<ApiPage<NodeJson>> path={`nodes${query}`}>
      {({ items, total }) => (
        <>
          <p>
            <b>{total > 0 ? `No results for ${pluralize(total, 'node')}.` : 'No node matches.'}</b>
          </p>
          {items.map(({ name, state, reason, error }) => (
            <p>
              <NodeLink name={name} /> is {state}
              <Reason state={state} reason={reason} message={error?.message} />
            </p>
          ))}
        </>
      )}
    </Fetched>
  );
}
