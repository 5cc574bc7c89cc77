import type { VNode } from 'preact';
import type { Overview } from '../../api/schemas.js';
import { marks, nodeStates } from '../../../core/model/status.js';
import { number, plural } from '../../../core/model/text.js';
import { toneOf } from '../../contract/words.js';
import { Ago } from '../parts/ago.js';
import { Link } from '../parts/link.js';
import { Card, Shares } from './card.js';
import { ChangesCard } from './changes-card.js';
import { OffendersCard } from './offenders-card.js';

/** The answer: what fails, whether all is known, what changed. */
export function Cards({ overview }: { overview: Overview }): VNode {
  const { headline, controlCounts, coverage, manual, kubelets } = overview;
  const { fresh, stale, unscanned } = coverage.states;
  const wanted = fresh + stale + unscanned;
  const covered = coverage.known && wanted > 0 && (coverage.whole || fresh < wanted);
  return (
    <div class="cards">
      <Card label="Controls" tone={toneOf(overview)} headline={headline}>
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
      <OffendersCard {...overview} />
      <Card
        label={coverage.whole ? 'Coverage is whole' : 'Coverage is not whole'}
        tone={coverage.whole ? 'passing' : 'inconclusive'}
        headline={covered ? `${number(fresh)} of ${plural(wanted, 'node')} fresh` : coverage.headline}
      >
        <Shares
          shares={nodeStates.map((state) => ({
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
