import type { ComponentChildren, VNode } from 'preact';
import type { Overview } from '../api/schemas.js';
import { offenderName } from '../contract/offender-words.js';
import type { ChangeJson, OffenderCounts, SomeNodes } from '../contract/schemas.js';
import { referenceOf } from '../contract/words.js';
import { Ago } from './parts/ago.js';
import { Transition } from './parts/badge.js';
import { Link } from './parts/link.js';
import type { Route } from './route.js';
import { clusterNodeName } from '../../core/model/node.js';
import { offenderStatuses } from '../../decide/view/offenders.js';
import { marks } from '../../core/model/status.js';
import { number, plural } from '../../core/model/text.js';

const states = ['fresh', 'stale', 'unscanned', 'skipped'] as const;

/** The answer: what fails, whether all is known, what changed. */
export function Cards({ overview }: { overview: Overview }): VNode {
  const { verdict, headline, controlCounts, coverage, manual, kubelets, offenderCounts } = overview;
  const { fresh, stale, unscanned } = coverage.states;
  const wanted = fresh + stale + unscanned;
  const covered = coverage.known && wanted > 0 && (coverage.whole || fresh < wanted);
  const isCurrent = !coverage.gaps.some(
    ({ state, nodes }) => state !== 'fresh' && nodes.names.includes(clusterNodeName),
  );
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
        {manual.headline && (
          <p class="aside">
            <Link to={{ tab: 'reviews' }} reveals>
              {manual.headline}
            </Link>
          </p>
        )}
      </Card>
      {offenderCounts && <OffendersCard counts={offenderCounts} isCurrent={isCurrent} />}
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
          <p class="aside">
            Oldest result: <Ago time={coverage.oldestScanAt} />
          </p>
        )}
        {kubelets.headline && (
          <p class="aside">
            <Link
              to={{ tab: 'nodes', kubelet: kubelets.causes.map(({ answer }) => answer).join(',') }}
              reveals
            >
              {kubelets.headline}
            </Link>
          </p>
        )}
      </Card>
      <ChangesCard {...overview.changes} />
    </div>
  );
}

function OffendersCard({ counts, isCurrent }: { counts: OffenderCounts; isCurrent: boolean }): VNode {
  const open = counts.FAIL + counts.WARN;
  const calm = isCurrent
    ? ['passing', counts.WAIVED > 0 ? 'No open offender' : 'No offender']
    : ['inconclusive', 'Not current'];
  const [tone = '', headline = ''] =
    open > 0 ? [counts.FAIL > 0 ? 'failing' : 'warning', plural(open, 'offender')] : calm;
  return (
    <Card label="Workloads and roles" tone={tone} headline={headline}>
      <Shares
        shares={offenderStatuses.map((status) => ({
          tone: status,
          label: status.toLowerCase(),
          count: counts[status],
          to: { tab: 'offenders', show: status.toLowerCase() },
        }))}
      />
    </Card>
  );
}

function ChangesCard({ counts, newOffenders, latest }: Overview['changes']): VNode {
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
            <Transition change={change} />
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
            <Link to={to} reveals>
              <b>{number(count)}</b> {label}
            </Link>
          </li>
        ))}
      </ul>
    </>
  );
}
