import { memoize } from '../../core/model/memoize.js';
import type { ScanNode } from '../../core/model/node.js';
import type { ControlRef } from '../../core/model/record.js';
import type { Decision, Review, Waiver } from '../../core/model/waiver.js';
import { coversCluster, coversControl, coversNode } from '../waivers/covers.js';
import type { Policy } from './policy.js';

/** The waivers and reviews that hold on one node at one time, by control. */
export interface InForce {
  /** The one that lasts longest comes first. */
  waivers(control: ControlRef): Waiver[];
  /** The latest comes first, and of one day's, a failing one. */
  reviews(control: ControlRef): Review[];
}

export function inForceOn(
  node: ScanNode,
  policy: Pick<Policy, 'cluster' | 'waivers' | 'reviews'>,
  now: number,
): InForce {
  const holds = (decision: Decision): boolean =>
    now < decision.endsAt && coversNode(decision, node) && coversCluster(decision, policy.cluster);
  const waivers = byControl(policy.waivers, holds);
  const reviews = byControl(policy.reviews, holds);
  const rank = ({ reviewed, verdict }: Review): number => Date.parse(reviewed) + Number(verdict === 'fail');
  return {
    waivers: (control) => waivers(control).sort((a, b) => b.endsAt - a.endsAt),
    reviews: (control) => reviews(control).sort((a, b) => rank(b) - rank(a)),
  };
}

/** Nodes share their controls, so each pattern meets each control once, however many nodes there are. */
const coveringIn = memoize((all: readonly Decision[]) =>
  memoize((control: ControlRef) => all.filter((decision) => coversControl(decision, control))),
);

function byControl<D extends Decision>(
  all: readonly D[],
  holds: (decision: D) => boolean,
): (control: ControlRef) => D[] {
  const holdsHere = memoize(holds);
  return (control) => (all.length === 0 ? [] : (coveringIn(all)(control) as D[]).filter(holdsHere));
}
