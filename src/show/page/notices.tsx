import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Overview } from '../api/schemas.js';
import { gapLabel, oddPredicate } from '../contract/words.js';
import { NodeLinks } from './parts/link.js';
import { plural } from '../../core/model/text.js';

const mostShown = 4;

/** Nodes that need a person: those without a good scan, and those that fail what their peers pass. */
export function Notices({ overview: { coverage, oddNodes } }: { overview: Overview }): VNode | null {
  const [all, showAll] = useState(false);
  const gaps = coverage.gaps
    .filter(({ state }) => state !== 'skipped')
    .map((gap) => (
      <li>
        <span class={`badge ${gap.state === 'fresh' ? 'WARN' : gap.state}`}>
          {gap.state === 'fresh' ? 'scan failed' : gap.state}
        </span>
        <p>
          <NodeLinks nodes={gap.nodes} /> {gap.nodes.count > 1 ? 'are' : 'is'} {gapLabel(gap)}.{' '}
          <span class="muted">{gap.message}</span>
        </p>
      </li>
    ));
  const odd = oddNodes.map((one) => (
    <li>
      <span class="badge odd">{one.nodes.count > 1 ? 'odd nodes' : 'odd node'}</span>
      <p>
        <NodeLinks nodes={one.nodes} /> {oddPredicate(one)}.
      </p>
    </li>
  ));
  const notices = [...gaps, ...odd];
  if (notices.length === 0) return null;
  const hidden = all ? 0 : notices.length - mostShown;
  return (
    <section class="notices" aria-label="Nodes that need attention">
      <ul>{hidden > 0 ? notices.slice(0, mostShown) : notices}</ul>
      {hidden > 0 && (
        <button class="plain" onClick={() => showAll(true)}>
          Show {plural(hidden, 'more notice')}
        </button>
      )}
    </section>
  );
}
