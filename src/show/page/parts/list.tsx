import type { VNode } from 'preact';
import type { Page } from '../../api/schemas.js';
import type { Answer } from '../use-api.js';
import { Loaded } from './loaded.js';
import { Pager } from './pager.js';

interface ListProps<Item> {
  answer: Answer<Page<Item>>;
  /** In the plural. */
  what: string;
  head: string[];
  row: (item: Item) => VNode;
  empty: string;
}

export function List<Item>({ answer, what, head, row, empty }: ListProps<Item>): VNode {
  return (
    <Loaded answer={answer}>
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
        </>
      )}
    </Loaded>
  );
}
