import { productName } from '../../core/model/names.js';
import { clusterNodeName } from '../../core/model/node.js';
import { severities, type Severity } from '../../core/model/offender.js';
import { isFinding, legend, type Mark } from '../../core/model/status.js';
import { cut, formatNumber, pluralize, toPrintable } from '../../core/model/text.js';
import type { Finding } from '../../decide/view/finding.js';
import { isOpen } from '../../decide/view/offenders.js';
import { groupFindings, type FindingGroup, type GroupedControl } from '../analysis/group-findings.js';
import { findSeverity } from '../contract/describe.js';
import { listNotes } from '../contract/finding-words.js';
import { formatOffenderCounts } from '../contract/offender-words.js';
import type { OffenderJson } from '../contract/schemas.js';
import { formatNodes, getMark, sortWorstFirst } from '../contract/words.js';
import { cutExcerpt } from './excerpt.js';
import type { Report } from './report.js';

/** Nodes on which a control came out the same, in words. */
export interface ExplainedFinding {
  readonly mark: Mark;
  /** `FAIL on 3 nodes`. */
  readonly label: string;
  /** The nodes by name, or the offenders by number. */
  readonly where: string;
  readonly notes: string[];
  /** The open offenders, then the waived ones. */
  readonly offenders: OffenderJson[];
  /** Says how many offenders are not listed, or is empty. */
  readonly moreOffenders: string;
  readonly evidence: [label: string, text: string][];
}

export interface FindingLimits {
  readonly evidenceLength: number;
  readonly offenders: number;
  /** A terminal leaves out what is said elsewhere, such as an audit's command where there is output. */
  readonly terse?: boolean;
}

export const maxNames = 20;

/** A report's controls, worst first, with the evidence of whatever was found. */
export async function listExplainedControls({ view, evidence }: Report): Promise<GroupedControl[]> {
  const isExplained = (mark: Mark, { offenders }: Finding): boolean =>
    isFinding(mark) || (mark === 'MANUAL' && offenders !== undefined);
  return sortWorstFirst(await groupFindings(view, evidence, { of: isExplained, variants: 5 }));
}

/** What fails without a waiver comes first, by severity. The order is otherwise kept. */
export function sortUrgentFirst(controls: readonly GroupedControl[]): GroupedControl[] {
  const rank = (control: GroupedControl): number =>
    control.findings.some(isOpenFailure)
      ? severities.indexOf(findControlSeverity(control))
      : severities.length;
  return controls.toSorted((a, b) => rank(a) - rank(b));
}

export function isOpenFailure(group: FindingGroup): boolean {
  return getMark(group) === 'FAIL' || getMark(group) === 'WARN';
}

/** A control that has open offenders has the highest severity among them. */
export function findControlSeverity(control: GroupedControl): Severity {
  const open = control.findings.flatMap(({ offenders = [], omittedOffenders = [] }) =>
    [...offenders, ...omittedOffenders].filter(isOpen).map(({ severity }) => severity),
  );
  return severities.find((one) => open.includes(one)) ?? findSeverity(control.rule, getMark(control));
}

export function explainFinding(group: FindingGroup, limits: FindingLimits): ExplainedFinding {
  const { nodes, offenderCounts, failingSinceByNode } = group;
  const mark = getMark(group);
  const offenders = (group.offenders ?? []).filter(({ status }) => status !== 'EXPECTED');
  const isCluster = nodes.length === 1 && nodes[0] === clusterNodeName;
  const times = failingSinceByNode && nodes.map((node) => ({ node, failingSince: failingSinceByNode[node] }));
  return {
    mark,
    label: `${legend[mark].label} ${isCluster ? 'in the cluster' : `on ${pluralize(nodes.length, 'node')}`}`,
    where:
      offenderCounts && offenders.length > 0
        ? formatOffenderCounts(offenderCounts)
        : formatNodes({ count: nodes.length, names: nodes }, maxNames),
    notes: [
      ...listNotes(group, times),
      ...(group.evidenceOmitted ? ['Their evidence varies; the csv format has all of it'] : []),
    ],
    offenders: offenders.slice(0, limits.offenders),
    moreOffenders: formatUnlisted(group, offenders.length - limits.offenders),
    // The list of offenders says what was found, and unlike the evidence it knows of the waivers.
    evidence: listEvidence(group, limits, offenders.length > 0 && group.decidedBy === 'objects'),
  };
}

function formatUnlisted({ omittedOffenders = [] }: FindingGroup, unlisted: number): string {
  const notKept = omittedOffenders
    .filter(({ status }) => status !== 'EXPECTED')
    .reduce((sum, { count }) => sum + count, 0);
  return [
    unlisted > 0 && `And ${formatNumber(unlisted)} more, which ${productName} offenders lists.`,
    notKept > 0 && `${formatNumber(notKept)} more were counted, but are past the limit of what is kept.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function listEvidence(
  { evidence, auditError, check }: FindingGroup,
  { evidenceLength, terse }: FindingLimits,
  hidesOutput: boolean,
): ExplainedFinding['evidence'] {
  if (!evidence) return [];
  const ran = evidence.audit !== '' && !auditError && check === 'automated';
  const output = hidesOutput ? '' : cutExcerpt(evidence, evidenceLength).trim();
  const parts = {
    Expected: evidence.expected,
    Actual: ran && !hidesOutput && evidence.actual.trim() === '' ? 'The audit printed nothing.' : output,
    Reason: evidence.reason,
    Audit: terse && output ? '' : evidence.audit,
  };
  return Object.entries(parts)
    .map(([label, text]): [string, string] => [label, cut(toPrintable(text).trim(), evidenceLength)])
    .filter(([, text]) => text !== '');
}
