import { getOrInsert, memoize } from '../../core/model/maps.js';
import type { ScanNode } from '../../core/model/node.js';
import type { ObjectChecks, OffenderId, OmittedOffenders } from '../../core/model/offender.js';
import type { ControlRef } from '../../core/model/record.js';
import { isFailing } from '../../core/model/status.js';
import type { Decision, Decisions, Review, Waiver } from '../../core/model/waiver.js';
import { coversCluster, coversControl, coversNode, coversOffender, namesOffenders } from './covers.js';

/** The waivers that hold on one node at one time, for a control. The longest lasting comes first. */
export type WaiverLookup = (control: ControlRef) => readonly Waiver[];

export const noWaivers: WaiverLookup = () => [];

/** A control's result, or with `offender`, that offender of it. */
export interface Waivable {
  readonly control: ControlRef;
  readonly status: string;
  readonly offender?: OffenderId | OmittedOffenders;
  /** Without the cluster's objects, only a waiver of the whole control can cover a result. */
  readonly objects?: ObjectChecks | undefined;
}

/**
 * The one place that says whether something is waived. Where waivers of single offenders cover a result between
 * them, the answer is the one that ends first, since the control then fails again.
 */
export function findWaiver(
  lookUp: WaiverLookup,
  { control, status, offender, objects }: Waivable,
): Waiver | undefined {
  if (!offender && !isWaivable(status, control)) return undefined;
  const waivers = lookUp(control);
  const findFor = (one: OffenderId | OmittedOffenders): Waiver | undefined =>
    waivers.find((waiver) => coversOffender(waiver, one));
  if (offender) return findFor(offender);

  const whole = waivers.find((waiver) => !namesOffenders(waiver));
  if (whole || waivers.length === 0 || !objects || status === 'ERROR') return whole;
  const counts = (one: { rule: string; expected?: true }): boolean =>
    one.rule === control.rule && !one.expected;
  const each = [...objects.offenders, ...objects.omitted].filter(counts).map(findFor);
  return each.every((one) => one !== undefined) ? each.sort((a, b) => a.endsAt - b.endsAt)[0] : undefined;
}

export function isWaivable(status: string, control: ControlRef): boolean {
  return status === 'WARN' || isFailing(status, control);
}

type WaiverPolicy = Decisions & { readonly cluster: string };

export function createWaiverLookup(
  node: ScanNode,
  { waivers, cluster }: WaiverPolicy,
  now: number,
): WaiverLookup {
  const inScope = selectForNode(waivers, node);
  return (control) =>
    inScope(control)
      .filter((one) => now < one.endsAt && coversCluster(one, cluster))
      .sort((a, b) => b.endsAt - a.endsAt);
}

/**
 * The reviews of a control whose day has come. The first supersedes the others, even once it has expired:
 * it is the latest, and of one day's, the least favourable.
 */
export function listReviews(
  node: ScanNode,
  control: ControlRef,
  policy: WaiverPolicy,
  now: number,
): Review[] {
  const rank = (review: Review): number =>
    findReviewStart(review) + leastFavourableLast.indexOf(review.verdict);
  const inScope = selectForNode(policy.reviews, node);
  return inScope(control)
    .filter((review) => findReviewStart(review) <= now && coversCluster(review, policy.cluster))
    .sort((a, b) => rank(b) - rank(a) || b.endsAt - a.endsAt);
}

const leastFavourableLast: Review['verdict'][] = ['pass', 'not-applicable', 'fail'];

/** The first moment of the day of a review, UTC. */
export const findReviewStart = memoize(({ reviewed }: Review) => Date.parse(reviewed));

type ByControl<Entry> = (control: ControlRef) => readonly Entry[];

/** The entries that name a node, by control. Nodes that the same entries name get the same function. */
export function selectForNode<Entry extends Decision>(
  all: readonly Entry[],
  node: ScanNode,
): ByControl<Entry> {
  return (all.length === 0 ? noWaivers : indexByNode(all)(node)) as ByControl<Entry>;
}

/** Each pattern meets each node and each control once, however often they are viewed. */
const indexByNode = memoize((all: readonly Decision[]) => {
  const byControl = memoize((control: ControlRef) => all.filter((entry) => coversControl(entry, control)));
  const isNarrow = ({ scope }: Decision): boolean =>
    Boolean(scope.nodes ?? scope.nodeSelector ?? scope.groups);
  const narrow = all.filter(isNarrow);
  const selections = new Map<string, ByControl<Decision>>();
  return memoize((node: ScanNode) => {
    const own = new Set(narrow.filter((entry) => coversNode(entry, node)));
    return getOrInsert(selections, [...own].map(({ id }) => id).join('\0'), () =>
      memoize((control) => byControl(control).filter((entry) => !isNarrow(entry) || own.has(entry))),
    );
  });
});
