import { checkOf } from '../../core/model/control.js';
import { productName, nodeAnnotation } from '../../core/model/names.js';
import type { Status } from '../../core/model/status.js';
import { cut, oneLine } from '../../core/model/text.js';
import { isStalePass, type NodeView } from '../../decide/view/node-view.js';
import type { KubeObject } from '../../core/kube/api.js';
import { digest, nodeReference, objectName } from './objects.js';
import type { Finding } from '../../decide/view/finding.js';

export const reportLabel = `${productName}/report`;
/** A digest of all that a report says but its times, so that a scan which changes nothing writes nothing. */
export const contentAnnotation = `${productName}/content`;

type Verdict = 'pass' | 'fail' | 'warn' | 'error' | 'skip';

interface ReportResult {
  source: string;
  category: string;
  policy: string;
  rule: string;
  message: string;
  result: Verdict;
  scored: boolean;
  properties: Record<string, string>;
}

const verdicts: Record<Status, Verdict> = {
  PASS: 'pass',
  FAIL: 'fail',
  WARN: 'warn',
  INFO: 'skip',
  ERROR: 'error',
  WAIVED: 'skip',
};
const source = 'kube-bench';

/** A node's report, less its kind, which the two APIs name differently. None while it waits for its first scan. */
export function policyReport(view: NodeView, instance: string): KubeObject | undefined {
  // An error for each node that joins would page whoever forwards these results.
  if (view.state === 'unscanned' && view.reason === '') return undefined;

  const results = [...coverageResults(view), ...view.findings.map((finding) => resultOf(view, finding))];
  const summary: Record<Verdict, number> = { pass: 0, fail: 0, warn: 0, error: 0, skip: 0 };
  for (const { result } of results) summary[result] += 1;
  const scope = view.node.uid ? nodeReference(view.node) : undefined;
  const timestamp = view.scan && { seconds: Math.floor(view.scan.at / 1000), nanos: 0 };
  const metadata = {
    name: reportName(view.name, instance),
    labels: { 'app.kubernetes.io/managed-by': productName, [reportLabel]: instanceLabel(instance) },
    annotations: {
      [nodeAnnotation]: view.name,
      [contentAnnotation]: digest(JSON.stringify([scope, results])),
    },
    ownerReferences: scope && [scope],
  };
  const content = { scope, summary, results: results.map((result) => ({ ...result, timestamp })) };
  return { metadata, ...content };
}

export function reportName(node: string, instance: string): string {
  return `kube-bench-${objectName(node)}-${digest(instance, node)}`;
}

export function instanceLabel(instance: string): string {
  return /^[a-z0-9]([\w.-]{0,61}[a-z0-9])?$/i.test(instance) ? instance : digest(instance);
}

function resultOf(view: NodeView, finding: Finding): ReportResult {
  const { control, status, waiver } = finding;
  const title = oneLine(control.title);
  const stalePass = isStalePass(view, finding);
  return {
    source,
    category: control.benchmark,
    policy: `${control.id} ${title}`,
    rule: `${control.target}/${control.id}`,
    message: stalePass ? `Passed in a scan that is now stale: ${title}` : title,
    result: stalePass ? 'skip' : verdicts[status],
    scored: control.scored,
    properties: {
      control: control.id,
      status,
      check: checkOf(control),
      ...(status !== 'PASS' && { remediation: cut(oneLine(control.remediation), 1000) }),
      ...(waiver && { waiver: waiver.id, waiverOwner: waiver.owner, waiverExpires: waiver.expires }),
    },
  };
}

/** Says so where a node has no fresh result: a report with nothing failing would look like a pass. */
function coverageResults({ state, reason }: NodeView): ReportResult[] {
  if (state === 'fresh') return [];
  return [
    {
      source,
      category: 'coverage',
      policy: 'Every node has a fresh scan',
      rule: 'fresh-scan',
      message: `This node is ${state}${reason && ` (${reason})`}.`,
      result: state === 'skipped' ? 'skip' : 'error',
      scored: true,
      properties: { state, ...(reason && { reason }) },
    },
  ];
}
