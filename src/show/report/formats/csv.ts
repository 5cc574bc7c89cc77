import type { Control } from '../../../core/model/control.js';
import { memoize } from '../../../core/model/maps.js';
import type { Evidence } from '../../../core/model/result.js';
import { findRule } from '../../../decide/rules/rules.js';
import type { Finding } from '../../../decide/view/finding.js';
import { findKubeletAnswer, type NodeView } from '../../../decide/view/node-view.js';
import { countListed, describeOffenders } from '../../analysis/offenders.js';
import { describeFinding, describeId, toIso } from '../../contract/describe.js';
import { formatOffender, formatOffenderCounts } from '../../contract/offender-words.js';
import type { ControlIdJson } from '../../contract/schemas.js';
import { toReference } from '../../contract/words.js';
import { formatCsvHeader, formatCsvRows, type CsvRow } from '../../document/csv.js';
import type { Report } from '../report.js';

// prettier-ignore
const columns = [
  'cluster', 'node', 'node_state', 'benchmark', 'target', 'control', 'status', 'check', 'scored', 'title',
  'expected', 'actual', 'reason', 'audit', 'audit_error', 'remediation', 'failing_since', 'reported',
  'waiver', 'waiver_owner', 'waiver_expires', 'waiver_reason',
  'reference', 'node_group', 'node_reason', 'scan_error', 'scanned_at', 'scanner_image', 'generated_at',
  'decided_by', 'scanner_status', 'rule', 'kubelet_config', 'offenders',
  'review', 'review_verdict', 'reviewer', 'reviewed', 'review_expires', 'review_reason', 'review_evidence',
  'requirements', 'severity', 'fix',
] as const;
type ReportRow = CsvRow<(typeof columns)[number]>;

/** A row for each node and control, and one for each node that has no result to show but is not in order. */
export async function* write({ view, summary, evidence, requirements = [] }: Report): AsyncIterable<string> {
  const context = { cluster: view.cluster, generated_at: summary.generatedAt };
  yield formatCsvHeader(columns);
  if (!view.nodesKnown)
    yield formatCsvRows(columns, [{ status: 'UNKNOWN', reason: summary.coverage.headline }], context);
  const listIds = memoize((control: Control) => {
    const isSame = (other: ControlIdJson): boolean => toReference(other) === toReference(describeId(control));
    return requirements.filter(({ controls }) => controls.some(isSame)).map(({ id }) => id);
  });
  for (const { id, title } of requirements.filter(({ covered }) => !covered))
    yield formatCsvRows(columns, [{ status: 'NOT_COVERED', requirements: id, title }], context);
  for (const node of view.nodes) {
    const common = { ...context, ...buildNodeCells(node) };
    if (node.findings.length > 0) {
      const getEvidence = await evidence(node);
      const rows = node.findings.map((finding) =>
        buildFindingCells(node, finding, getEvidence(finding.control), listIds(finding.control)),
      );
      yield formatCsvRows(columns, rows, common);
    } else if (node.state !== 'fresh')
      yield formatCsvRows(columns, [{ status: node.state.toUpperCase() }], common);
  }
}

function buildNodeCells(view: NodeView): ReportRow {
  const { name, node, state, reason, error, scan } = view;
  return {
    node: name,
    node_state: state,
    node_group: node.group,
    node_reason: reason,
    scan_error: error && `${error.reason}: ${error.message}`,
    scanned_at: scan && toIso(scan.at),
    scanner_image: scan?.image,
    kubelet_config: findKubeletAnswer(view),
  };
}

function buildFindingCells(node: NodeView, finding: Finding, evidence: Evidence, ids: string[]): ReportRow {
  const { control, scannerStatus, rule, review } = finding;
  const described = describeFinding(node, finding);
  const { status, check, reported, auditError, failingSince, waiver, decidedBy } = described;
  return {
    benchmark: control.benchmark,
    target: control.target,
    control: control.id,
    title: control.title,
    // A spreadsheet may take the id 2.10 for a number, or 4.1.1 for a date. It leaves this alone.
    reference: toReference(describeId(control)),
    status,
    check,
    scored: control.scored,
    audit_error: auditError,
    remediation: control.remediation,
    failing_since: failingSince,
    reported,
    waiver: waiver?.id,
    waiver_owner: waiver?.owner,
    waiver_expires: waiver?.expires,
    waiver_reason: waiver?.reason,
    decided_by: decidedBy,
    scanner_status: scannerStatus,
    rule,
    severity: findRule(rule)?.severity,
    fix: findRule(rule)?.fix,
    offenders: finding.offenders && formatOffenders(finding),
    review: review?.id,
    review_verdict: review?.verdict,
    reviewer: review?.reviewer,
    reviewed: review?.reviewed,
    review_expires: review?.expires,
    review_reason: review?.reason,
    review_evidence: review?.evidence,
    requirements: ids.join('\n'),
    ...evidence,
  };
}

/** The totals come first, so that they are there however much of a long list is cut. */
function formatOffenders(finding: Finding): string {
  const list = describeOffenders(finding);
  return [formatOffenderCounts(countListed(list)), ...list.offenders.map(formatOffender)].join('\n');
}
