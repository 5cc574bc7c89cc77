import type { KubeObject } from '../../core/kube/api.js';
import { pickCheck, type Control } from '../../core/model/control.js';
import { countBy } from '../../core/model/maps.js';
import { nodeAnnotation, productName } from '../../core/model/names.js';
import type { Severity } from '../../core/model/offender.js';
import type { Status } from '../../core/model/status.js';
import { cut, toOneLine } from '../../core/model/text.js';
import { keepMostUrgent } from '../../core/model/urgency.js';
import { findRule } from '../../decide/rules/rules.js';
import type { Finding } from '../../decide/view/finding.js';
import { findKubeletAnswer, isStalePass, type NodeView } from '../../decide/view/node-view.js';
import { listOffenders, openStatuses } from '../analysis/offenders.js';
import { countOffenders, findSeverity, getFindingMark, toOpenUrgency } from '../contract/describe.js';
import { formatOffenderCounts, formatOffense } from '../contract/offender-words.js';
import { digest, toNodeReference, toObjectName } from './objects.js';

export const reportLabel = `${productName}/report`;
/** A digest of all that a report says but its times, so that a scan which changes nothing writes nothing. */
export const contentAnnotation = `${productName}/content`;

/** A node's report, less its kind, which the two APIs name differently. None while it waits for its first scan. */
export function buildPolicyReport(view: NodeView, instance: string): KubeObject | undefined {
  // An error for each node that joins would page whoever forwards these results.
  if (view.state === 'unscanned' && view.reason === '') return undefined;

  const kubelet = findKubeletAnswer(view);
  const results = [
    ...listCoverageResults(view),
    ...view.findings.map((finding) => buildControlResult(view, finding, kubelet)),
    ...listOffenderResults(view),
  ];
  const summary = countBy(resultKinds, results, ({ result }) => result);
  const scope = view.node.uid ? toNodeReference(view.node) : undefined;
  const timestamp = view.scan && { seconds: Math.floor(view.scan.at / 1000), nanos: 0 };
  const metadata = {
    name: toReportName(view.name, instance),
    labels: { 'app.kubernetes.io/managed-by': productName, [reportLabel]: toInstanceLabel(instance) },
    annotations: {
      [nodeAnnotation]: view.name,
      [contentAnnotation]: digest(JSON.stringify([scope, results])),
    },
    ownerReferences: scope && [scope],
  };
  const content = { scope, summary, results: results.map((result) => ({ ...result, timestamp })) };
  return { metadata, ...content };
}

export function toReportName(node: string, instance: string): string {
  return `kube-bench-${toObjectName(node)}-${digest(instance, node)}`;
}

export function toInstanceLabel(instance: string): string {
  return /^[a-z0-9]([\w.-]{0,61}[a-z0-9])?$/i.test(instance) ? instance : digest(instance);
}

const resultKinds = ['pass', 'fail', 'warn', 'error', 'skip'] as const;
type PolicyResult = (typeof resultKinds)[number];

interface ReportResult {
  source: string;
  category: string;
  policy: string;
  rule: string;
  message: string;
  result: PolicyResult;
  /** Policy Reporter drops a result that has none wherever a target sets a minimum. */
  severity: Severity | 'info';
  scored: boolean;
  resources?: { kind: string; name: string; namespace?: string }[];
  properties: Record<string, string>;
}

const policyResults: Record<Status, PolicyResult> = {
  PASS: 'pass',
  FAIL: 'fail',
  WARN: 'warn',
  INFO: 'skip',
  ERROR: 'error',
  WAIVED: 'skip',
};
const source = 'kube-bench';

/** Keeps a report well below the size that etcd takes. */
const maxOffenders = 500;

function buildControlResult(view: NodeView, finding: Finding, kubelet: string | undefined): ReportResult {
  const { control, status, decidedBy, scannerStatus, rule, waiver, review, offenders } = finding;
  const title = toOneLine(control.title);
  const fix = findRule(rule)?.fix;
  const stalePass = isStalePass(view, finding);
  const result = stalePass ? 'skip' : policyResults[status];
  return {
    ...describePolicy(control),
    message: stalePass ? `Passed in a scan that is now stale: ${title}` : title,
    result,
    severity:
      result === 'pass' || result === 'skip' ? 'info' : findSeverity(rule, getFindingMark(view, finding)),
    properties: {
      control: control.id,
      status,
      check: pickCheck(control),
      decidedBy: decidedBy ?? 'kube-bench',
      ...(scannerStatus && { scannerStatus }),
      ...(rule && kubelet && control.target === 'node' && { kubelet }),
      ...(view.node.group && { group: view.node.group }),
      ...(offenders && { offenders: formatOffenderCounts(countOffenders(offenders)) }),
      ...(status !== 'PASS' && fix && { fix }),
      ...(status !== 'PASS' && { remediation: cut(toOneLine(control.remediation), 1000) }),
      ...(waiver && { waiver: waiver.id, waiverOwner: waiver.owner, waiverExpires: waiver.expires }),
      ...(review && {
        review: review.id,
        reviewer: review.reviewer,
        reviewed: review.reviewed,
        reviewExpires: review.expires,
      }),
    },
  };
}

/** An offender's result has no count of pods and no age, so that a rollout writes nothing. */
function listOffenderResults(view: NodeView): ReportResult[] {
  const { offenders } = listOffenders({ nodes: [view] }, { status: openStatuses });
  const { kept } = keepMostUrgent(offenders, maxOffenders, toOpenUrgency);
  return kept.flatMap((offender) => {
    const { kind, name, namespace, subject, severity, status } = offender;
    const finding = view.findings.find(
      ({ control }) => control.id === offender.control && control.target === offender.target,
    );
    if (!finding) return [];
    return {
      ...describePolicy(finding.control),
      message: cut(toOneLine(formatOffense(offender)), 500),
      result: status === 'FAIL' ? 'fail' : 'warn',
      severity,
      resources: [{ kind, name, ...(namespace && { namespace }) }],
      properties: { control: offender.control, status, decidedBy: 'objects', ...(subject && { subject }) },
    };
  });
}

function describePolicy(
  control: Control,
): Pick<ReportResult, 'source' | 'category' | 'policy' | 'rule' | 'scored'> {
  const { benchmark, target, id, title, scored } = control;
  return {
    source,
    category: benchmark,
    policy: `${id} ${toOneLine(title)}`,
    rule: `${target}/${id}`,
    scored,
  };
}

/** A node with no fresh result gets a result that says so: a report with nothing failing would look like a pass. */
function listCoverageResults({ state, reason }: NodeView): ReportResult[] {
  if (state === 'fresh') return [];
  return [
    {
      source,
      category: 'coverage',
      policy: 'Every node has a fresh scan',
      rule: 'fresh-scan',
      message: `This node is ${state}${reason && ` (${reason})`}.`,
      result: state === 'skipped' ? 'skip' : 'error',
      severity: state === 'skipped' ? 'info' : 'high',
      scored: true,
      properties: { state, ...(reason && { reason }) },
    },
  ];
}
