import type { VNode } from 'preact';
import type { Grid, Overview } from '../../api/schemas.js';
import { hasMark, holdsWords } from '../../api/search.js';
import { worstFirst } from '../../contract/words.js';
import { chosenMarks, nodeFilter } from '../filters.js';
import { Badge } from '../parts/badge.js';
import { Choice, NodeFields, Search } from '../parts/fields.js';
import { Loaded } from '../parts/loaded.js';
import { Pager } from '../parts/pager.js';
import { queryOf, useNavigation } from '../route.js';
import { useApi } from '../use-api.js';
import { GridTable } from './grid-table.js';
import { NoRows } from './no-rows.js';
import { legend, marks, type Mark } from '../../../core/model/status.js';

/** As many as fit beside the titles on a laptop. */
const columnsAPage = 6;

export function ControlsTab({ overview }: { overview: Overview }): VNode {
  const { route } = useNavigation();
  const answer = useApi<Grid>(
    `grid${queryOf({ ...nodeFilter(route), first: 'results', offset: route.offset, limit: columnsAPage })}`,
  );
  const all = answer.data?.rows ?? [];
  const targets = [...new Set(all.map(({ target }) => target))];
  const found = all.filter((row) => holdsWords(row, route.q) && (route.target ?? row.target) === row.target);
  const chosen = chosenMarks(route);
  const rows = worstFirst(
    found.filter((row) => chosen.length === 0 || chosen.some((mark) => hasMark(row, mark))),
  );
  return (
    <>
      <div class="toolbar">
        <Search name="q" label="Search controls" first />
        <NodeFields overview={overview} />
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
            <Pager page={grid} what="columns" />
            {rows.length > 0 ? <GridTable rows={rows} grid={grid} /> : <NoRows hasResults={all.length > 0} />}
            {rows.length > 0 && <Legend />}
          </>
        )}
      </Loaded>
    </>
  );
}

function StatusChips({ rows, chosen }: { rows: Grid['rows']; chosen: Mark[] }): VNode {
  const { refine } = useNavigation();
  return (
    <div class="chips" role="group" aria-label="Status">
      {marks.map((mark) => {
        const count = rows.filter((row) => hasMark(row, mark)).length;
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
