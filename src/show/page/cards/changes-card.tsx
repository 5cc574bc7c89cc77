import type { VNode } from 'preact';
import type { Overview } from '../../api/schemas.js';
import { plural } from '../../../core/model/text.js';
import { offenderName } from '../../contract/offender-words.js';
import type { ChangeJson, SomeNodes } from '../../contract/schemas.js';
import { referenceOf } from '../../contract/words.js';
import { Ago } from '../parts/ago.js';
import { Transition } from '../parts/badge.js';
import { Link } from '../parts/link.js';
import { Card } from './card.js';

export function ChangesCard({ counts, newOffenders, latest }: Overview['changes']): VNode {
  const all = Object.values(counts).reduce((sum, count) => sum + count);
  const calm = all > 0 ? `${plural(all, 'change')}, no regression` : 'No changes';
  const alarm =
    counts.regressed > 0
      ? plural(counts.regressed, 'regression')
      : newOffenders > 0 && plural(newOffenders, 'new offender');
  return (
    <Card label="Last 7 days" tone={alarm ? 'failing' : ''} headline={alarm || calm}>
      <ul class="latest">
        {latest.slice(0, 3).map(({ change, nodes }) => (
          <li>
            {change.kind !== 'benchmark' && (
              <Link to={{ control: referenceOf(change) }} over class="id">
                {change.control}
              </Link>
            )}
            <Transition change={change} brief />
            <span class="where">{whereOf(change, nodes)}</span>
            <Ago time={change.at} />
          </li>
        ))}
      </ul>
    </Card>
  );
}

function whereOf(change: ChangeJson, nodes: SomeNodes): string {
  if (change.kind === 'offender') return offenderName(change.offender);
  return nodes.count > 1 ? plural(nodes.count, 'node') : (nodes.names[0] ?? change.group);
}
