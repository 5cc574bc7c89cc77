import type { KubeObject } from '../../core/kube/api.js';
import { productName, nodeAnnotation } from '../../core/model/names.js';
import type { NodeView } from '../../decide/view/node-view.js';
import { digest, nodeReference, objectName } from './objects.js';
import { resultsOf, type Verdict } from './policy-results.js';

export const reportLabel = `${productName}/report`;
/** A digest of all that a report says but its times, so that a scan which changes nothing writes nothing. */
export const contentAnnotation = `${productName}/content`;

/** A node's report, less its kind, which the two APIs name differently. None while it waits for its first scan. */
export function policyReport(view: NodeView, instance: string): KubeObject | undefined {
  // An error for each node that joins would page whoever forwards these results.
  if (view.state === 'unscanned' && view.reason === '') return undefined;

  const results = resultsOf(view);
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
