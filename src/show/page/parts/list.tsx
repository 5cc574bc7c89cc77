import type { ComponentChildren, VNode } from 'preact';
import { formatNumber } from '../../../core/model/text.js';
import type { ApiPage } from '../../api/schemas.js';
import { formatListStart } from '../../contract/words.js';
import { toQuery, useNavigation } from '../route.js';
import { useApi, type ApiResult } from '../use-api.js';

interface ListProps<Item> {
  /** The API's path, which also names the items. */
  what: string;
  query?: Record<string, string | undefined>;
  head: string[];
  row: (item: Item) => VNode;
  empty: string;
}

export function List<Item>({ what, query, head, row, empty }: ListProps<Item>): VNode {
  const { offset } = useNavigation().route;
  return (
    <Fetched<ApiPage<Item>> path={`${what}${toQuery({ ...query, offset })}`}>
      {(page) => (
        <>
          {page.items.length === 0 ? (
            <p class="empty sheet">{empty}</p>
          ) : (
            <div class="sheet scrolls" tabIndex={0} role="group" aria-label={what}>
              <table class="list">
                <thead>
                  <tr>
                    {head.map((name) => (
                      <th scope="col">{name}</th>
                    ))}
                  </tr>
                </thead>
                <tbody>{page.items.map(row)}</tbody>
              </table>
            </div>
          )}
          <Pager page={page} what={what} />
          {page.completeSince && <p class="note">{formatListStart(page.completeSince)}</p>}
        </>
      )}
    </Fetched>
  );
}

interface PagerProps {
  page: ApiPage<unknown>;
  what: string;
  /** Without this, the offset is kept in the URL. */
  onMove?: (offset: number) => void;
}

export function Pager({ page: { offset, limit, total, items }, what, onMove }: PagerProps): VNode | null {
  const { refine } = useNavigation();
  const [isFirst, isLast] = [offset === 0, offset + limit >= total];
  if (isFirst && isLast) return null;
  const move = onMove ?? ((to: number) => refine({ offset: to > 0 ? String(to) : '' }));
  return (
    <div class="pager">
      <span>
        {items.length > 0 && `${formatNumber(offset + 1)}–${formatNumber(offset + items.length)} of `}
        {formatNumber(total)} {what}
      </span>
      {/* A button that is `disabled` would lose the focus. */}
      <button
        aria-disabled={isFirst}
        onClick={() => isFirst || move(Math.max(0, Math.min(offset, total) - limit))}
      >
        Previous
      </button>
      <button aria-disabled={isLast} onClick={() => isLast || move(offset + limit)}>
        Next
      </button>
    </div>
  );
}

type Showing<Data> = { children: (data: Data) => ComponentChildren };

/** Shows what a path of the API answers. */
export function Fetched<Data>(props: Showing<Data> & { path: string; interval?: number }): VNode {
  return <Loaded {...useApi<Data>(props.path, props.interval)}>{props.children}</Loaded>;
}

export function Loaded<Data>({ data, error, children }: Showing<Data> & ApiResult<Data>): VNode {
  return (
    <>
      {error && <p class="banner ERROR">{error}</p>}
      {data ? children(data) : !error && <p class="empty">Loading…</p>}
    </>
  );
}
