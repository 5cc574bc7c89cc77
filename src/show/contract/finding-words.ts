// Phrases about a finding: where it is, and the waiver or review that decides it. Nothing here may need Node.
import { compareText } from '../../core/model/control.js';
import { groupBy } from '../../core/model/maps.js';
import type { ShownStatus } from '../../core/model/status.js';
import { formatFirstFew, formatNumber, pluralize } from '../../core/model/text.js';
import type { Scope } from '../../core/model/waiver.js';
import type { ControlJson, Correction, FindingJson } from './schemas.js';
import { formatNodes, formatUtc } from './words.js';

type FailingNode = Pick<FindingJson, 'failingSince'> & { node: string };

const maxNames = 10;
const maxTimes = 3;
const maxGroups = 6;
const maxSoundGroups = 3;

/** What a finding's status alone does not say. Where it stands for several nodes, give each one's time. */
export function listNotes(
  finding: FindingJson,
  nodes: readonly FailingNode[] = [{ node: '', failingSince: finding.failingSince }],
): string[] {
  const { status, reported, auditError, waiver, review } = finding;
  return [
    formatDecider(finding),
    review && formatReview(review),
    waiver && `${review ? 'FAIL' : (reported ?? 'Result')} ${formatWaiver(waiver)}`,
    status === 'FAIL' &&
      reported === 'WARN' &&
      !review &&
      `A ${auditError ? '' : 'measured '}WARN, enforced as FAIL`,
    auditError && 'The audit was refused or did not run, or looked in the wrong place',
    formatFailingSince(nodes),
  ].filter((note): note is string => Boolean(note));
}

const witnesses = {
  kubelet: 'the running kubelet',
  host: 'what runs on the host',
  objects: "the cluster's objects",
};

/** `Decided by the running kubelet; kube-bench said PASS`. A review has a note of its own. */
export function formatDecider({
  decidedBy,
  scannerStatus,
}: Pick<FindingJson, 'decidedBy' | 'scannerStatus'>): string | undefined {
  if (decidedBy === 'review') return undefined;
  if (decidedBy === 'kube-bench') return scannerStatus && `kube-bench said ${scannerStatus}`;
  return `Decided by ${witnesses[decidedBy]}${scannerStatus ? `; kube-bench said ${scannerStatus}` : ''}`;
}

/** `4.2.1 FAIL on worker-1. Decided by the running kubelet; kube-bench said PASS`. */
function formatCorrection(correction: Correction): string {
  return `${correction.control} ${correction.status} on ${formatNodes(correction.nodes, 5)}. ${formatDecider(correction)}.`;
}

/** Controls that were corrected alike on the same nodes share a line. */
export function formatCorrections(corrections: readonly Correction[]): string[] {
  const alike = groupBy(corrections, (one) => formatCorrection({ ...one, control: '' }));
  return [...alike.values()].map((members) =>
    formatCorrection({ ...members[0], control: members.map(({ control }) => control).join(', ') }),
  );
}

/** Nodes that are shown together may each have failed since a time of their own. Empty if none has. */
export function formatFailingSince(nodes: readonly FailingNode[]): string {
  const known = nodes.flatMap(({ node, failingSince }) =>
    failingSince ? { node, at: formatUtc(failingSince) } : [],
  );
  const times = [...groupBy(known, ({ at }) => at)].sort(([a], [b]) => compareText(a, b));
  const [first] = times;
  if (!first) return '';
  if (first[1].length === nodes.length) return `Failing since ${first[0]}`;
  const parts = times.map(([at, alike]) => `since ${at} on ${formatFirstFew(alike.map(({ node }) => node))}`);
  const between = times.slice(1, -1).reduce((count, [, alike]) => count + alike.length, 0);
  const shown =
    times.length > maxTimes ? [parts[0], parts.at(-1), `${pluralize(between, 'node')} in between`] : parts;
  return `Failing ${shown.join('; ')}`;
}

/** `4.1.9 of cis-1.12, in group pci`. A scope that nothing narrows says so. */
export function formatScope(scope: Scope): string {
  const named = (before: string, noun: string, names: readonly string[] | undefined): string | undefined =>
    names && `${before} ${noun}${names.length > 1 ? 's' : ''} ${formatFirstFew(names, maxNames)}`;
  const what = [
    scope.controls && formatFirstFew(scope.controls, maxNames),
    named('', 'rule', scope.rules)?.trim(),
    scope.benchmark && `of ${formatFirstFew(scope.benchmark, maxNames)}`,
    named('in', 'target', scope.target),
    scope.title && `titled "${scope.title}"`,
  ];
  const where = [
    scope.objects && `for ${formatFirstFew(scope.objects, maxNames)}`,
    named('for', 'subject', scope.subjects),
    named('in', 'namespace', scope.namespaces),
    named('on', 'node', scope.nodes),
    scope.nodeSelector && `on nodes labelled ${scope.nodeSelector}`,
    named('in', 'group', scope.groups),
    named('in', 'cluster', scope.clusters),
  ];
  return `${what.filter(Boolean).join(' ')}, ${where.filter(Boolean).join(' ') || 'everywhere'}`;
}

export function formatWaiver({ id, owner, expires, reason }: FindingJson['waiver'] & object): string {
  return `waived by ${id} (${owner}) through ${expires}: ${reason}`;
}

export function formatReview(review: FindingJson['review'] & object): string {
  const { id, verdict, reviewer, reviewed, expires, reason, evidence } = review;
  const proof = evidence ? ` (${evidence})` : '';
  return `Reviewed by ${reviewer} on ${reviewed} as ${verdict} (${id}, through ${expires}): ${reason}${proof}`;
}

/** A line for each status that is a finding: `FAIL on all 3 of pci, none of general`. None without node groups. */
export function listGroupShares({ groups, check }: Pick<ControlJson, 'groups' | 'check'>): string[] {
  if (groups.every(({ name }) => name === '')) return [];
  return (['FAIL', 'ERROR', 'WARN', 'WAIVED'] as const)
    .filter((status) => status !== 'WARN' || check === 'automated')
    .filter((status) => groups.some(({ counts }) => counts[status] > 0))
    .map((status, index) => `${status} on ${formatShares(groups, status, index === 0)}`);
}

/** `all 3 of pci, 1 of 4 in batch, none of general`, of the nodes that report the control. */
export function formatShares(groups: ControlJson['groups'], status: ShownStatus, withOthers = true): string {
  const shares = groups.map(({ name, counts }) => ({
    name: name || 'no group',
    some: counts[status],
    all: Object.values(counts).reduce((sum, count) => sum + count),
    stale: counts.STALE,
  }));
  const having = shares.filter(({ some }) => some > 0).sort((a, b) => b.some / b.all - a.some / a.all);
  const others = withOthers ? shares.filter(({ some }) => some === 0) : [];
  const rest = having.slice(maxGroups);
  const sum = (list: typeof shares, key: 'some' | 'stale'): number =>
    list.reduce((total, one) => total + one[key], 0);
  // A pass that is too old does not show that a group is sound.
  const doubt = (stale: number): string => (stale > 0 ? ` (${formatNumber(stale)} stale)` : '');
  const parts = having.slice(0, maxGroups).map(({ name, some, all }) => {
    if (some < all || name === 'no group') return `${formatNumber(some)} of ${formatNumber(all)} in ${name}`;
    return all > 1 ? `all ${formatNumber(all)} of ${name}` : `the one node of ${name}`;
  });
  if (rest.length > 0)
    parts.push(`${formatNumber(sum(rest, 'some'))} in ${pluralize(rest.length, 'more group')}`);
  if (others.length > maxSoundGroups)
    parts.push(`none of ${pluralize(others.length, 'other group')}${doubt(sum(others, 'stale'))}`);
  else
    for (const { name, stale } of others)
      parts.push(`none ${name === 'no group' ? 'outside a group' : `of ${name}`}${doubt(stale)}`);
  return parts.join(', ');
}
