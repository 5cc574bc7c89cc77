import { pickCheck, type ControlId } from '../../core/model/control.js';
import { countBy } from '../../core/model/maps.js';
import { isScannable } from '../../core/model/node.js';
import { offenderStatuses, type OffenderStatus, type Severity } from '../../core/model/offender.js';
import {
  marks,
  pickWorstMark,
  toMark,
  toStatus,
  type Mark,
  type ShownStatus,
} from '../../core/model/status.js';
import type { Urgency } from '../../core/model/urgency.js';
import type { Review, Waiver } from '../../core/model/waiver.js';
import { findRule } from '../../decide/rules/rules.js';
import type { ChangeView } from '../../decide/view/changes.js';
import type { ReviewView, WaiverView } from '../../decide/view/cluster-view.js';
import type { Finding } from '../../decide/view/finding.js';
import { findKubeletAnswer, isStalePass, type NodeView } from '../../decide/view/node-view.js';
import type { NodeChange } from '../../decide/view/past.js';
import type { ControlView } from '../../decide/view/tally.js';
import { formatScope } from './finding-words.js';
import type {
  ChangeJson,
  ControlIdJson,
  ControlJson,
  FindingJson,
  NodeJson,
  OffenderCounts,
  ReviewJson,
  SomeNodes,
  TitledControl,
  WaiverJson,
} from './schemas.js';

export function describeControl(view: ControlView): ControlJson {
  const { control, counts, stalePasses, unrunWarnings, manualWarnings, groups } = view;
  const shown = { ...counts, STALE: stalePasses };
  const isUnrun = unrunWarnings > 0 && unrunWarnings + manualWarnings === counts.WARN;
  const worst = pickWorstMark(shown, control.manual, isUnrun);
  return {
    ...describeId(control),
    rule: view.rule,
    title: control.title,
    section: control.section,
    sectionTitle: control.sectionTitle,
    scored: control.scored,
    check: pickCheck(control),
    fix: findRule(view.rule)?.fix,
    remediation: control.remediation,
    status: toStatus(worst),
    auditError: worst === 'UNRUN',
    counts: shown,
    groups: [...groups].map(([name, counts]) => ({ name, counts })),
  };
}

export function describeId({ benchmark, target, id }: ControlId): ControlIdJson {
  return { benchmark, target, control: id };
}

export function describeTitle(control: ControlId & { title: string }): TitledControl {
  return { ...describeId(control), title: control.title };
}

export function describeFinding(node: NodeView, finding: Finding): FindingJson {
  const { waiver, review, offenders, failingSince } = finding;
  return {
    status: getShownStatus(node, finding),
    check: pickCheck(finding.control),
    reported: isStalePass(node, finding) ? 'PASS' : finding.reported,
    auditError: finding.auditError,
    failingSince: failingSince === undefined ? undefined : toIso(failingSince),
    waiver: waiver && describeWaiverTerms(waiver),
    decidedBy: finding.decidedBy ?? 'kube-bench',
    scannerStatus: finding.scannerStatus,
    rule: finding.rule,
    review: review && describeReviewTerms(review),
    offenderCounts: offenders && countOffenders(offenders),
  };
}

interface Counted {
  readonly present: readonly { status: OffenderStatus }[];
  readonly omitted: readonly { status: OffenderStatus; count: number }[];
}

/** The counts are exact, as offenders that were not kept count too. */
export function countOffenders({ present, omitted }: Counted): OffenderCounts {
  const counts = countBy(offenderStatuses, present, ({ status }) => status);
  for (const { status, count } of omitted) counts[status] += count;
  return counts;
}

export function describeNode(view: NodeView): NodeJson {
  const { name, state, reason, node, scan, error } = view;
  const counts = countBy(marks, view.findings, (finding) => getFindingMark(view, finding));
  return {
    name,
    state,
    reason,
    group: node.group,
    osImage: node.osImage,
    kubeletVersion: node.kubeletVersion,
    scannable: isScannable(node),
    scannedAt: scan && toIso(scan.at),
    scannerImage: scan?.image,
    kubelet: findKubeletAnswer(view),
    error: error && { ...error, at: toIso(error.at) },
    counts,
  };
}

export function describeChange(node: string, change: ChangeView, group = ''): ChangeJson {
  const origin = { at: toIso(change.at), node, group };
  if (change.kind === 'benchmark') {
    const { kind, from, to, gained, lost, lapsed = [] } = change;
    return { kind, ...origin, from, to, gained: [...gained], lost: [...lost], lapsed: [...lapsed] };
  }
  const { control, from, to, waiver } = change;
  const common = { ...origin, ...describeTitle(control), check: pickCheck(control), from, to, waiver };
  if (change.kind !== 'offender') return { kind: change.kind, ...common, newNode: change.newNode ?? false };
  const { namespace, kind, name, subject, severity, detail, firstSeen } = change.offender;
  const offender = { namespace, kind, name, subject, severity, detail, firstSeen: toIso(firstSeen) };
  return { kind: change.kind, ...common, offender };
}

export function describeNodeChange({ node, group, change }: NodeChange): ChangeJson {
  return describeChange(node, change, group);
}

export function describeWaiver({ waiver, expired, matches }: WaiverView): WaiverJson {
  const { scope } = waiver;
  return { ...describeWaiverTerms(waiver), expired, matches, scope, covers: formatScope(scope) };
}

export function describeReview({ review, ...standing }: ReviewView): ReviewJson {
  const { scope } = review;
  return { ...describeReviewTerms(review), ...standing, scope, covers: formatScope(scope) };
}

export function describeWaiverTerms({ id, reason, owner, expires }: Waiver): FindingJson['waiver'] & object {
  return { id, reason, owner, expires };
}

function describeReviewTerms(review: Review): FindingJson['review'] & object {
  const { id, verdict, reason, evidence, reviewer, reviewed, expires } = review;
  return { id, verdict, reason, evidence, reviewer, reviewed, expires };
}

export function describeNames(nodes: readonly { name: string }[], maxNames = Infinity): SomeNodes {
  return { count: nodes.length, names: nodes.slice(0, maxNames).map(({ name }) => name) };
}

export function getShownStatus(node: NodeView, finding: Finding): ShownStatus {
  return isStalePass(node, finding) ? 'STALE' : finding.status;
}

export function getFindingMark(node: NodeView, finding: Finding): Mark {
  return toMark(getShownStatus(node, finding), finding.control.manual, finding.auditError);
}

export function toIso(time: number): string {
  return new Date(time).toISOString();
}

/** `2027-01-31`. */
export function formatDay(time: number): string {
  return toIso(time).slice(0, 10);
}

/** The benchmark gives no severities, so a control that has no rule is graded by whether it is scored. */
export function findSeverity(rule: string | undefined, mark: Mark): Severity {
  return findRule(rule)?.severity ?? (mark === 'FAIL' || mark === 'ERROR' ? 'medium' : 'low');
}

/** For a list of open offenders that is cut to a limit. */
export function toOpenUrgency({
  namespace,
  rule,
  severity,
}: Omit<Urgency, 'standing' | 'isRecent'>): Urgency {
  return { namespace, rule, severity, standing: 'open', isRecent: false };
}
