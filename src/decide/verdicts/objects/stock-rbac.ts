// The RBAC that Kubernetes, kubeadm and EKS make for themselves. Anyone can copy a label or a prefix, so the name,
// the role, the subject and the rule that is broken must all match.
import type { KubeObject } from '../../../core/kube/api.js';
import type { Binding, Fault, ObjectId, ObjectRule } from '../../rules/rule.js';

const controllerPrefix = 'system:controller:';

/** The rules that each role breaks, by itself or through its stock binding, in Kubernetes 1.25 to 1.36. */
export const stockRoles = new Map(
  Object.entries({
    'cluster-admin':
      'admin create-pods csr-approve escalate node-proxy pv sa-token secrets webhooks wildcard',
    'system:kube-controller-manager': 'node-proxy sa-token secrets wildcard',
    'system:kubelet-api-admin': 'node-proxy wildcard',
    'system:controller:certificate-controller': 'csr-approve',
    'system:controller:clusterrole-aggregation-controller': 'escalate',
    'system:controller:daemon-set-controller': 'create-pods',
    'system:controller:disruption-controller': 'wildcard',
    'system:controller:expand-controller': 'secrets',
    'system:controller:generic-garbage-collector': 'csr-approve node-proxy secrets webhooks wildcard',
    'system:controller:horizontal-pod-autoscaler': 'wildcard',
    'system:controller:job-controller': 'create-pods',
    'system:controller:namespace-controller': 'node-proxy secrets webhooks wildcard',
    'system:controller:persistent-volume-binder': 'create-pods pv secrets',
    'system:controller:replicaset-controller': 'create-pods',
    'system:controller:replication-controller': 'create-pods',
    'system:controller:resourcequota-controller': 'node-proxy secrets wildcard',
    'system:controller:statefulset-controller': 'create-pods',
    'system:controller:storage-version-migrator-controller':
      'csr-approve node-proxy secrets webhooks wildcard',
    'kube-system/system:controller:bootstrap-signer': 'secrets',
    'kube-system/system:controller:token-cleaner': 'secrets',
  }).map(([name, rules]) => [name, rules.split(' ')]),
);

/** By binding, each of which has its role's name and the stock label. A controller's has the account of its name. */
const stockSubjects = new Map([
  ['cluster-admin', ['Group:system:masters']],
  ['system:basic-user', ['Group:system:authenticated']],
  ['system:discovery', ['Group:system:authenticated']],
  ['system:public-info-viewer', ['Group:system:authenticated', 'Group:system:unauthenticated']],
  ['system:kube-controller-manager', ['User:system:kube-controller-manager']],
]);

/** Each as binding, role and subject. They have no label. */
const installerBindings = new Set([
  'kubeadm:cluster-admins cluster-admin Group:kubeadm:cluster-admins',
  'kubeadm:apiserver-kubelet-client system:kubelet-api-admin User:kube-apiserver-kubelet-client',
  'kube-public/kubeadm:bootstrap-signer-clusterinfo kube-public/kubeadm:bootstrap-signer-clusterinfo User:system:anonymous',
  'eks:addon-cluster-admin cluster-admin User:eks:addon-manager',
]);

export function hasStockLabel({ metadata }: KubeObject): boolean {
  return metadata.labels?.['kubernetes.io/bootstrapping'] === 'rbac-defaults';
}

export function isStockSubject(binding: Binding, subject: string): boolean {
  const [name, role] = [qualify(binding), qualify({ ...binding, ...binding.role })];
  if (installerBindings.has(`${name} ${role} ${subject}`)) return true;
  if (!binding.hasStockLabel || role !== name) return false;
  const isControllers = stockRoles.has(role) && binding.name.startsWith(controllerPrefix);
  return isControllers
    ? subject === `ServiceAccount:kube-system/${binding.name.slice(controllerPrefix.length)}`
    : (stockSubjects.get(name)?.includes(subject) ?? false);
}

/** Whether a role of this name breaks the rule as Kubernetes ships it. Of the bound ones, only cluster-admin may impersonate or bind. */
export function isStockFault(role: ObjectId, rule: ObjectRule, faults: readonly Fault[]): boolean {
  const name = qualify(role);
  if (!stockRoles.get(name)?.includes(rule.name)) return false;
  if (rule.name !== 'escalate' || name === 'cluster-admin') return true;
  return faults.every(({ holds }) => holds.every((held) => held.startsWith('escalate clusterroles ')));
}

function qualify({ namespace, kind, name }: ObjectId): string {
  return kind.startsWith('Cluster') ? name : `${namespace}/${name}`;
}
