import type { Collection } from '../../core/kube/api.js';

const rbac = 'rbac.authorization.k8s.io/v1';

/** All that the rules read, and so the rights that they need. Secrets are not among them. */
export const watchedKinds = {
  Pod: { apiVersion: 'v1', plural: 'pods' },
  ServiceAccount: { apiVersion: 'v1', plural: 'serviceaccounts' },
  Namespace: { apiVersion: 'v1', plural: 'namespaces' },
  NetworkPolicy: { apiVersion: 'networking.k8s.io/v1', plural: 'networkpolicies' },
  Role: { apiVersion: rbac, plural: 'roles' },
  ClusterRole: { apiVersion: rbac, plural: 'clusterroles' },
  RoleBinding: { apiVersion: rbac, plural: 'rolebindings' },
  ClusterRoleBinding: { apiVersion: rbac, plural: 'clusterrolebindings' },
  CertificateSigningRequest: { apiVersion: 'certificates.k8s.io/v1', plural: 'certificatesigningrequests' },
  // These two lead from a pod to its Deployment or CronJob.
  ReplicaSet: { apiVersion: 'apps/v1', plural: 'replicasets' },
  Job: { apiVersion: 'batch/v1', plural: 'jobs' },
  // These tell a workload that rests from one that is deleted. For a Deployment, its ReplicaSets do.
  DaemonSet: { apiVersion: 'apps/v1', plural: 'daemonsets' },
  StatefulSet: { apiVersion: 'apps/v1', plural: 'statefulsets' },
  CronJob: { apiVersion: 'batch/v1', plural: 'cronjobs' },
  Deployment: { apiVersion: 'apps/v1', plural: 'deployments', namespace: 'default' },
  Service: { apiVersion: 'v1', plural: 'services', namespace: 'default' },
  ConfigMap: { apiVersion: 'v1', plural: 'configmaps', namespace: 'default' },
} satisfies Record<string, Collection>;

export type WatchedKind = keyof typeof watchedKinds;

export function groupOf({ apiVersion }: Collection): string {
  return apiVersion.includes('/') ? apiVersion.slice(0, apiVersion.indexOf('/')) : '';
}
