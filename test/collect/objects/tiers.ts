// What each tier of the shared offenders.yaml adds, worked out from the table of rules. Model-labelled.

const under = (rules: string, ...offenders: string[]) =>
  rules.split(' ').flatMap((rule) => offenders.map((offender) => `${rule} ${offender}`));
const namespaces = (names: string) => names.split(' ').map((name) => `${name}/Namespace/${name}`);

const unconfined = 'escalation root net-raw caps-kept seccomp';
const everyRight = 'admin secrets create-pods escalate pv node-proxy csr-approve webhooks sa-token';

export const tiers = {
  clean: [
    ...under('netpol', ...namespaces('default')),
    ...under('pss', ...namespaces('bench default kube-node-lease kube-public kube-system team-a team-b')),
  ],
  hidden: [
    ...under(`privileged caps-added ${unconfined}`, 'team-a/Pod/privileged-init'),
    ...under(unconfined, 'team-a/Pod/escalation-unset'),
    ...under('secret-env', 'team-b/Pod/env-from-secret'),
    ...under(
      'secrets authenticated',
      '/ClusterRoleBinding/everyone-reads-secrets Group:system:authenticated',
    ),
    ...under(
      'secrets create-pods escalate sa-token authenticated',
      'team-a/RoleBinding/everyone-edits Group:system:authenticated',
    ),
    ...under(everyRight, '/ClusterRoleBinding/cluster-admin User:mallory'),
    ...under('wildcard', 'team-b/Role/mixed-wildcard'),
    // The Secret beside it is never read.
    ...under('default-ns', 'default/ConfigMap/in-default'),
    ...under('masters', '/CertificateSigningRequest/masters'),
  ],
  plain: [
    ...under('netpol pss', ...namespaces('team-c')),
    ...under('default-sa', 'team-c/ServiceAccount/default'),
    ...under(`privileged caps-added ${unconfined}`, 'team-a/Pod/privileged', 'team-b/Pod/privileged'),
    ...under('hostPID hostIPC', 'team-a/Pod/host-pid'),
    ...under('hostPID hostNetwork hostPath hostPort', 'team-b/Pod/host-network'),
    ...under('token secret-env default-ns', 'default/Pod/default-account'),
    ...under('wildcard', 'team-a/Role/wildcard'),
    ...under(
      everyRight,
      '/ClusterRoleBinding/ops-admin User:alice',
      '/ClusterRoleBinding/ops-admin Group:ops',
      '/ClusterRoleBinding/ci-admin User:ci',
    ),
    ...under(
      'create-pods authenticated',
      '/ClusterRoleBinding/everyone-makes-pods Group:system:authenticated',
    ),
    'anonymous team-a/RoleBinding/anonymous-view User:system:anonymous',
    'anonymous team-b/RoleBinding/anonymous-view User:system:anonymous',
    'unauthenticated team-a/RoleBinding/anonymous-view Group:system:unauthenticated',
  ],
};
