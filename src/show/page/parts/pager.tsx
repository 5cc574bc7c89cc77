import type { VNode } from 'preact';
import type { Page } from '../../api/schemas.js';
import { useNavigation } from '../route.js';
import { number } from '../../../core/model/text.js';

interface PagerProps {
  page: Page<unknown>;
  what: string;
  /** Without it, the offset is kept in the URL. */
  onMove?: (offset: number) => void;
}

export function Pager({ page: { offset, limit, total, items }, what, onMove }: PagerProps): VNode | null {
  const { refine } = useNavigation();
  if (offset === 0 && total <= limit) return null;
  const move = onMove ?? ((to: number) => refine({ offset: to > 0 ? String(to) : '' }));
  return (
    <div class="pager">
      <span>
        {items.length > 0 && `${number(offset + 1)}–${number(offset + items.length)} of `}
        {number(total)} {what}
      </span>
      <button disabled={offset === 0} onClick={() => move(Math.max(0, Math.min(offset, total) - limit))}>
        Previous
      </button>
      <button disabled={offset + limit >= total} onClick={() => move(offset + limit)}>
        Next
      </button>
    </div>
  );
}
