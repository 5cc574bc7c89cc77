import type { VNode } from 'preact';
import type { ChangeJson } from '../../contract/schemas.js';
import { legend, markOf, type Mark } from '../../../core/model/status.js';

export function Badge({ mark }: { mark: Mark }): VNode {
  return (
    <span class={`badge ${mark}`} title={`${legend[mark].label}: ${legend[mark].meaning}`}>
      {mark}
    </span>
  );
}

export function Counts({ counts }: { counts: [Mark, number][] }): VNode {
  return (
    <ul class="shares">
      {counts.map(
        ([mark, count]) =>
          count > 0 && (
            <li class={mark}>
              <b>{count.toLocaleString('en')}</b> {mark.toLowerCase()}
            </li>
          ),
      )}
    </ul>
  );
}

/** `brief` leaves out what it was before. */
export function Transition({ change, brief }: { change: ChangeJson; brief?: boolean }): VNode {
  if (change.kind === 'offender' && [change.from, change.to].includes('ABSENT')) {
    const came = change.from === 'ABSENT';
    return <span class={`badge ${came ? change.to : 'mended'}`}>{came ? 'new' : 'gone'}</span>;
  }
  const [from, to] =
    change.kind === 'benchmark'
      ? [change.from, change.to]
      : [change.from, change.to].map((side) =>
          side === 'ABSENT' ? (
            <span class="badge">ABSENT</span>
          ) : (
            <Badge mark={markOf(side, change.check === 'manual')} />
          ),
        );
  return (
    <span class="transition">
      {!brief && from}{' '}
      <span role="img" aria-label="to">
        →
      </span>{' '}
      {to}
    </span>
  );
}
