// Kubernetes' own RBAC. Anyone can copy its label, so names and subjects must match too.

export const stockLabel = { key: 'kubernetes.io/bootstrapping', value: 'rbac-defaults' };

const controllerPrefix = 'system:controller:';
const systemAccount = (name: string): string => `ServiceAccount:kube-system/${name}`;

/** By binding, each of which has its role's name. A controller's has the account of its name. */
const stockSubjects = new Map([
  ['cluster-admin', ['Group:system:masters']],
  ['system:basic-user', ['Group:system:authenticated']],
  ['system:discovery', ['Group:system:authenticated']],
  ['system:public-info-viewer', ['Group:system:authenticated', 'Group:system:unauthenticated']],
  ['system:kube-controller-manager', ['User:system:kube-controller-manager']],
  ['system:kube-scheduler', ['User:system:kube-scheduler']],
  ['system:volume-scheduler', ['User:system:kube-scheduler']],
]);

const rolesWithWildcards = new Set([
  'cluster-admin',
  'system:kube-controller-manager',
  'system:kubelet-api-admin',
  ...[
    'disruption-controller',
    'generic-garbage-collector',
    'horizontal-pod-autoscaler',
    'namespace-controller',
    'resourcequota-controller',
    'storage-version-migrator-controller',
  ].map((name) => controllerPrefix + name),
]);

interface Labelled {
  readonly kind: string;
  readonly name: string;
  readonly hasStockLabel: boolean;
}

export function isStockSubject(binding: Labelled & { role: { name: string } }, subject: string): boolean {
  const { name, role, hasStockLabel } = binding;
  if (!hasStockLabel || role.name !== name) return false;
  return name.startsWith(controllerPrefix)
    ? name !== `${controllerPrefix}default` && subject === systemAccount(name.slice(controllerPrefix.length))
    : (stockSubjects.get(name)?.includes(subject) ?? false);
}

export function hasStockWildcards({ kind, name, hasStockLabel }: Labelled): boolean {
  return hasStockLabel && kind === 'ClusterRole' && rolesWithWildcards.has(name);
}
