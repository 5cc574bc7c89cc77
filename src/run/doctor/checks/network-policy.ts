import type { V1LabelSelector, V1NetworkPolicyPeer } from '@kubernetes/client-node';
import type { CronJob } from '../../../collect/cluster/workloads.js';
import type { KubeObject } from '../../../core/kube/api.js';
import { pods } from '../../../core/kube/collections.js';
import { productName } from '../../../core/model/names.js';
import type { Labels } from '../../../core/model/node.js';
import { listRequirements, meets } from '../../../core/model/selector.js';
import { ok, warn, type DoctorContext, type Findings } from '../diagnosis.js';
import { listIfAllowed } from './access.js';

interface NetworkPolicy extends KubeObject {
  spec: { podSelector: V1LabelSelector; policyTypes: string[]; ingress?: { from?: V1NetworkPolicyPeer[] }[] };
}

const component = 'app.kubernetes.io/component';

/** Says who may reach the chart's exporter, whose metrics name each weak spot. */
export async function checkNetworkPolicy(context: DoctorContext, cronJob?: CronJob): Promise<Findings> {
  const { namespace, options } = context;
  const collection = { apiVersion: 'networking.k8s.io/v1', plural: 'networkpolicies', namespace };
  const all = await listIfAllowed<NetworkPolicy>(context, collection);
  const labels = all && (await findExporterLabels(context, cronJob));
  if (!labels) return undefined;

  const policies = all.filter(
    ({ spec }) =>
      spec.policyTypes.includes('Ingress') &&
      listRequirements(spec.podSelector).every((term) => meets(labels, term)),
  );
  const rules = policies.flatMap(({ spec }) => spec.ingress ?? []);
  if (policies.length === 0 || rules.some(({ from = [] }) => from.length === 0)) {
    if (options.auth === 'kubernetes') return ok('Any pod may reach the exporter, and needs a token.');
    const hint = "Set the chart's networkPolicy.enabled or secure.enabled, and let no policy admit everyone.";
    return warn('Any pod may read /metrics, which tells it which kubelets are open.', hint);
  }
  const peers = rules.flatMap(({ from = [] }) => from).map((peer) => describePeer(peer, namespace));
  const names = policies.map(({ metadata }) => `"${metadata.name}"`).join(' and ');
  return ok(`NetworkPolicy ${names} admits only: ${peers.join('; ') || 'nobody'}.`);
}

/** Before the exporter has a pod, the chart's template tells its labels. `bootstrap` deploys no exporter. */
async function findExporterLabels(context: DoctorContext, cronJob?: CronJob): Promise<Labels | undefined> {
  const { api, namespace, options, signal } = context;
  const labelSelector = `app.kubernetes.io/name=${productName},${component}=exporter`;
  for await (const { metadata } of api.list<KubeObject>(pods(namespace), { labelSelector, signal }))
    if (metadata.name.startsWith(`${options.cronjob}-exporter-`)) return metadata.labels;
  const labels = cronJob?.metadata.labels;
  return labels?.['helm.sh/chart']?.startsWith(productName)
    ? { ...labels, [component]: 'exporter' }
    : undefined;
}

function describePeer({ ipBlock, podSelector, namespaceSelector }: V1NetworkPolicyPeer, own: string): string {
  if (ipBlock) return ipBlock.cidr;
  const [labels, places] = [podSelector, namespaceSelector].map((selector) =>
    listRequirements(selector)
      .map(
        ({ key, operator, values = [] }) =>
          `${key}${operator === 'In' ? '=' : ` ${operator} `}${values.join('|')}`,
      )
      .join(', '),
  );
  const place = namespaceSelector ? places?.replace('kubernetes.io/metadata.name=', '') : own;
  return `${labels ? `pods with ${labels}` : 'all pods'} in ${place ? `namespace ${place}` : 'any namespace'}`;
}
