// What runs in the demo's cluster, besides the scans.
import type { AdminClient } from '../sandbox/admin-client.js';
import { waitFor } from '../sandbox/wait.js';
import { intruder } from './story.js';

const restricted = {
  allowPrivilegeEscalation: false,
  runAsNonRoot: true,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};

/** A network plugin that needs the host, and a team that may read every Secret. */
export async function createWorkloads(admin: AdminClient): Promise<void> {
  await admin.create('/api/v1/namespaces', { metadata: { name: intruder.namespace } });
  const labels = { app: 'cni' };
  await admin.create('/apis/apps/v1/namespaces/kube-system/daemonsets', {
    metadata: { name: 'cni' },
    spec: {
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: { ...privilegedPod('agent'), hostNetwork: true, nodeSelector: { 'kubernetes.io/os': 'linux' } },
      },
    },
  });
  const rbac = '/apis/rbac.authorization.k8s.io/v1';
  await admin.create(`${rbac}/clusterroles`, {
    metadata: { name: 'secret-reader' },
    rules: [{ apiGroups: [''], resources: ['secrets'], verbs: ['get', 'list'] }],
  });
  await admin.create(`${rbac}/clusterrolebindings`, {
    metadata: { name: 'shop-team' },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'secret-reader' },
    subjects: [{ kind: 'Group', name: 'shop-team' }],
  });
}

export async function startIntruder(admin: AdminClient): Promise<void> {
  const inNamespace = `/api/v1/namespaces/${intruder.namespace}`;
  await waitFor(() => admin.get(`${inNamespace}/serviceaccounts/default`));
  await admin.create(`${inNamespace}/pods`, {
    metadata: { name: intruder.name },
    spec: { ...privilegedPod('shell'), nodeName: intruder.node },
  });
}

/** Sound in every other way, so that the story has one fault to follow. */
function privilegedPod(name: string): object {
  const securityContext = { ...restricted, privileged: true, allowPrivilegeEscalation: true };
  return {
    automountServiceAccountToken: false,
    containers: [{ name, image: `registry.example.com/${name}:1`, securityContext }],
  };
}
