import type { ComponentChildren, VNode } from 'preact';
import { number } from '../../../core/model/text.js';
import { Link } from '../parts/link.js';
import type { Route } from '../route.js';

export function Card(props: {
  label: string;
  tone: string;
  headline: string;
  children: ComponentChildren;
}): VNode {
  return (
    <section class={`card ${props.tone}`}>
      <h2>{props.label}</h2>
      <p class="headline">{props.headline}</p>
      {props.children}
    </section>
  );
}

export function Shares({
  shares,
}: {
  shares: { tone: string; label: string; count: number; to: Route }[];
}): VNode {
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
