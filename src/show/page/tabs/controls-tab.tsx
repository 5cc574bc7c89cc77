import type { VNode } from 'preact';
import type { Grid } from '../../api/schemas.js';
import { markFor, worstFirst } from '../../contract/words.js';
import { Badge } from '../parts/badge.js';
import { Choice, Search } from '../parts/fields.js';
import { Link } from '../parts/link.js';
import { Loaded } from '../parts/loaded.js';
import { Pager } from '../parts/pager.js';
import { containing, queryOf, useNavigation, type Route } from '../route.js';
import { useApi } from '../use-api.js';
import { GridTable } from './grid-table.js';
import { legend, marks } from '../../../core/model/status.js';

/** As many as fit beside the titles on a laptop. */
const columnsAPage = 7;

export function ControlsTab(): VNode {
  const { route } = useNavigation();
  const answer = useApi<Grid>(
    `grid${queryOf({ node: containing(route.nodes), offset: route.offset, limit: columnsAPage })}`,
  );
  const all = answer.data?.rows ?? [];
  const targets = [...new Set(all.map(({ target }) => target))];
  const found = all.filter((row) => isSought(row, route));
  const chosen = route.status?.toUpperCase().split(',') ?? [];
  const rows = worstFirst(found.filter((row) => chosen.length === 0 || chosen.includes(markFor(row))));
  return (
    <>
      <div class="toolbar">
        <Search name="q" label="Search controls" first />
        <Search name="nodes" label="Node name" />
        <Choice
          name="target"
          label="Target"
          choices={[['', 'All targets'], ...targets.map((one) => [one, one] as const)]}
        />
        <StatusChips rows={found} chosen={chosen} />
      </div>
      <Loaded answer={answer}>
        {(grid) => (
          <>
            <Pager page={grid} what="groups of identical nodes" />
            {rows.length > 0 ? (
              <GridTable rows={rows} columns={grid.items} />
            ) : (
              <Empty filtered={all.length > 0 || !!route.nodes} />
            )}
            {rows.length > 0 && <Legend />}
          </>
        )}
      </Loaded>
    </>
  );
}

function isSought(row: Grid['rows'][number], { q = '', target }: Route): boolean {
  const text = `${row.control} ${row.title} ${row.sectionTitle} ${row.benchmark}`.toLowerCase();
  return (
    (!target || row.target === target) &&
    q
      .toLowerCase()
      .split(/\s+/)
      .every((word) => text.includes(word))
  );
}

function StatusChips({ rows, chosen }: { rows: Grid['rows']; chosen: string[] }): VNode {
  const { refine } = useNavigation();
  return (
    <div class="chips" role="group" aria-label="Worst status">
      {marks.map((mark) => {
        const count = rows.filter((row) => markFor(row) === mark).length;
        const pressed = chosen.includes(mark);
        const status = (pressed ? chosen.filter((other) => other !== mark) : [...chosen, mark]).join(',');
        return (
          (count > 0 || pressed) && (
            <button
              key={mark}
              class={mark}
              aria-pressed={pressed}
              title={legend[mark].meaning}
              onClick={() => refine({ status })}
            >
              <b>{count}</b> {mark.toLowerCase()}
            </button>
          )
        );
      })}
    </div>
  );
}

function Empty({ filtered }: { filtered: boolean }): VNode {
  return filtered ? (
    <p class="empty sheet">
      No control matches. <Link to={{}}>Clear the filters</Link>
    </p>
  ) : (
    <p class="empty sheet">
      <b>No results yet.</b>
      <br />
      They appear here as nodes are scanned. If none come, <code>kube-bench-exporter doctor</code> says why.
    </p>
  );
}

function Legend(): VNode {
  return (
    <dl class="legend">
      {marks.map((mark) => (
        <div>
          <dt>
            <Badge mark={mark} />
          </dt>
          <dd>{legend[mark].meaning}</dd>
        </div>
      ))}
    </dl>
  );
}
