import type { ComponentChildren, VNode } from 'preact';
import type { Overview } from '../api/schemas.js';
import { referenceOf } from '../contract/words.js';
import { Ago } from './parts/ago.js';
import { Transition } from './parts/badge.js';
import { Link } from './parts/link.js';
import type { Route } from './route.js';
import { marks } from '../../core/model/status.js';
import { number, plural } from '../../core/model/text.js';

const states = ['fresh', 'stale', 'unscanned', 'skipped'] as const;

/** The answer: what fails, whether all is known, what changed. */
export function Cards({ overview }: { overview: Overview }): VNode {
  const { verdict, headline, controlCounts, coverage } = overview;
  const { fresh, stale, unscanned } = coverage.states;
  const wanted = fresh + stale + unscanned;
  const covered = coverage.known && wanted > 0 && (coverage.whole || fresh < wanted);
  return (
    <div class="cards">
      <Card label="Controls" tone={verdict} headline={headline}>
        <Shares
          shares={marks.map((mark) => ({
            tone: mark,
            label: mark.toLowerCase(),
            count: controlCounts[mark],
            to: { status: mark },
          }))}
        />
      </Card>
      <Card
        label={coverage.whole ? 'Coverage is whole' : 'Coverage is not whole'}
        tone={coverage.whole ? 'passing' : 'inconclusive'}
        headline={covered ? `${number(fresh)} of ${plural(wanted, 'node')} fresh` : coverage.headline}
      >
        <Shares
          shares={states.map((state) => ({
            tone: state,
            label: state,
            count: coverage.states[state],
            to: { tab: 'nodes', state },
          }))}
        />
        {coverage.oldestScanAt && (
          <p class="muted">
            Oldest result: <Ago time={coverage.oldestScanAt} />
          </p>
        )}
      </Card>
      <ChangesCard {...overview.changes} />
    </div>
  );
}

function ChangesCard({ counts, latest }: Overview['changes']): VNode {
  const all = Object.values(counts).reduce((sum, count) => sum + count);
  const calm = all > 0 ? `${plural(all, 'change')}, no regression` : 'No changes';
  return (
    <Card
      label="Last 7 days"
      tone={counts.regressed > 0 ? 'failing' : ''}
      headline={counts.regressed > 0 ? plural(counts.regressed, 'regression') : calm}
    >
      <ul class="latest">
        {latest.slice(0, 3).map(({ change, nodes }) => (
          <li>
            {change.kind !== 'benchmark' && (
              <Link to={{ control: referenceOf(change) }} over class="id">
                {change.control}
              </Link>
            )}
            <Transition change={change} />
            <span class="where">{nodes.count > 1 ? plural(nodes.count, 'node') : change.node}</span>
            <Ago time={change.at} />
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Card(props: { label: string; tone: string; headline: string; children: ComponentChildren }): VNode {
  return (
    <section class={`card ${props.tone}`}>
      <h2>{props.label}</h2>
      <p class="headline">{props.headline}</p>
      {props.children}
    </section>
  );
}

function Shares({ shares }: { shares: { tone: string; label: string; count: number; to: Route }[] }): VNode {
  const present = shares.filter(({ count }) => count > 0);
  return (
    <>
      <div class="bar" aria-hidden="true">
        {present.map(({ tone, count }) => (
          <span class={tone} style={{ flexGrow: count }} />
        ))}
      </div>
      <ul class="shares">
        {present.map(({ tone, label, count, to }) => (
          <li class={tone}>
            <Link to={to}>
              <b>{number(count)}</b> {label}
            </Link>
          </li>
        ))}
      </ul>
    </>
  );
}
