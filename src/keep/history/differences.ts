import { groupBy } from '../../core/model/maps.js';
import type { Change, Scan } from '../../core/model/record.js';
import { indexOutcomes, toControlRef } from '../../core/model/same-control.js';
import { isFailing } from '../../core/model/status.js';
import { formatFirstFew } from '../../core/model/text.js';
import type { ChangeView, ControlChangeView } from '../../decide/view/changes.js';
import type { WaiverLookup } from '../../decide/waivers/resolve.js';
import { findBenchmarkChange, listControlChanges, noteWaivers } from './changes.js';

export interface Pair {
  /** The node's name in the new output. */
  readonly node: string;
  readonly before: Scan;
  readonly after: Scan;
}

/**
 * Nodes meet by name, but an old output of one node is the measure of every new one. What cannot be compared
 * is a problem, since it would otherwise pass a gate unseen.
 */
export function pairScans(
  before: ReadonlyMap<string, Scan>,
  after: ReadonlyMap<string, Scan>,
): { pairs: Pair[]; problems: string[] } {
  const [only] = before.size === 1 ? before.values() : [];
  const pairs = [...after].flatMap(([node, scan]) => {
    const earlier = only ?? before.get(node);
    return earlier ? [{ node, before: earlier, after: scan }] : [];
  });
  const unpaired = only ? [] : [...after.keys()].filter((node) => !before.has(node));
  const missing = only ? [] : [...before.keys()].filter((node) => !after.has(node));
  const problems: string[] = [];
  const note = (nodes: string[], text: string): void => {
    if (nodes.length > 0) problems.push(`${formatFirstFew(nodes)}: ${text}`);
  };
  const where = (test: (pair: Pair) => boolean): string[] => pairs.filter(test).map(({ node }) => node);
  note(unpaired, 'not in the old output. Name the nodes alike in both, or give one old node.');
  note(missing, 'not in the new output. Name the nodes alike in both, or give one old node.');
  note(
    where(lacksTarget),
    'the new output has nothing to compare with a target of the old. Run the same targets of the same kind of benchmark.',
  );
  for (const pair of pairs.filter((one) => !lacksTarget(one))) {
    const ids = formatFirstFew(listMissingPasses(pair));
    if (ids) note([pair.node], `the new output lacks ${ids}, which passed. Run the same checks in both.`);
  }
  for (const [source, text] of Object.entries(lostSourceWords)) {
    const has = ({ answers }: Scan): boolean => answers?.[source] === 'confirmed';
    const lacking = where((pair) => has(pair.before) && !has(pair.after));
    note(lacking, `only the old output has ${text}`);
  }
  return { pairs, problems };
}

const lostSourceWords = {
  kubelet: "the kubelet's own settings. Add its /configz reply to the new one.",
  host: "the host's facts. Add what the probe prints to the new one.",
};

/** Unlike a node's history, this list names each control that came or went with a new benchmark. */
export function listDifferences({ before, after }: Pair, waivers: WaiverLookup): Change[] {
  const context = { waivers, before: before.outcomes.map(toControlRef), after: after.outcomes };
  const switched = findBenchmarkChange(context.before, after.outcomes.map(toControlRef), after.at);
  const changes = listControlChanges(before.outcomes, after.outcomes, after.at);
  return (switched ? [switched, ...changes] : changes).map((change) => noteWaivers(change, context));
}

/** The differences that may hide a regression, as a line for each cause. A waiver excuses them as it would the regression. */
export function listIncomparable(differences: readonly { pair: Pair; change: ChangeView }[]): string[] {
  const found = differences.flatMap(({ pair, change }) => {
    if (change.kind !== 'changed' || change.to === 'WAIVED') return [];
    const cause = explainIncomparable(pair.before, change);
    return cause ? { id: change.control.id, cause } : [];
  });
  return [...groupBy(found, ({ cause }) => cause)].map(
    ([cause, some]) => `${formatFirstFew([...new Set(some.map(({ id }) => id))])}: ${cause}`,
  );
}

function explainIncomparable({ outcomes }: Scan, { control, to }: ControlChangeView): string | undefined {
  const was = indexOutcomes(outcomes)(control);
  if (isFailing(to, control)) {
    const failedBefore = was && was.status !== 'ERROR' && isFailing(was.status, was.control);
    const lack = was ? 'no like measurement' : 'no like control';
    return failedBefore
      ? undefined
      : `${to}, with ${lack} in the old output. Scan the old image as you did the new one, or waive it.`;
  }
  // A control that a new benchmark rewords has only its id in common with the old one.
  const earlier = was ?? outcomes.find((one) => one.control.id === control.id);
  return earlier?.status === 'PASS' && to !== 'PASS' && to !== 'ABSENT'
    ? 'passed in the old output, and is not measured in the new. Run the same checks in both.'
    : undefined;
}

function lacksTarget({ before, after }: Pair): boolean {
  const compared = before.outcomes.filter((outcome) => indexOutcomes(after.outcomes)(toControlRef(outcome)));
  const targets = new Set(compared.map(({ control }) => control.target));
  return before.outcomes.some(({ control }) => !targets.has(control.target));
}

/** Another benchmark may drop a control. The same one was run in part. */
function listMissingPasses({ before, after }: Pair): string[] {
  const benchmarks = new Set(after.outcomes.map(({ control }) => control.benchmark));
  return before.outcomes
    .filter(({ status, control }) => status === 'PASS' && benchmarks.has(control.benchmark))
    .filter((outcome) => !indexOutcomes(after.outcomes)(toControlRef(outcome)))
    .map(({ control }) => control.id);
}
