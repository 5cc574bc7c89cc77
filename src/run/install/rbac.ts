import type { V1PolicyRule } from '@kubernetes/client-node';
import type { KubeObject } from '../../core/kube/api.js';

export type RbacRule = V1PolicyRule & { apiGroups: string[]; resources: string[] };

/** An object as it is sent to the API server. */
export type Manifest = KubeObject & { apiVersion: string; kind: string; [field: string]: unknown };

interface AccountSpec {
  readonly name: string;
  readonly namespace: string;
  readonly labels: Record<string, string>;
  /** In its own namespace. */
  readonly rules?: readonly RbacRule[];
  readonly clusterRules?: readonly RbacRule[];
  /** In the namespace `default`. */
  readonly defaultRules?: readonly RbacRule[];
}

/** A service account, with a role and a binding for each scope in which it has rules. */
export function buildAccountObjects(account: AccountSpec): Manifest[] {
  const { name, namespace, labels, rules, clusterRules, defaultRules } = account;
  const apiGroup = 'rbac.authorization.k8s.io';
  const apiVersion = `${apiGroup}/v1`;
  const subjects = [{ kind: 'ServiceAccount', name, namespace }];

  function grant(kind: string, metadata: Manifest['metadata'], rules: readonly RbacRule[] = []): Manifest[] {
    if (rules.length === 0) return [];
    const roleRef = { apiGroup, kind, name: metadata.name };
    return [
      { apiVersion, kind, metadata, rules },
      { apiVersion, kind: `${kind}Binding`, metadata, roleRef, subjects },
    ];
  }

  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace, labels } },
    ...grant('Role', { name, namespace, labels }, rules),
    // The namespace in the name lets installations in several namespaces coexist.
    ...grant('ClusterRole', { name: `${name}:${namespace}`, labels }, clusterRules),
    ...grant('Role', { name: `${name}:${namespace}`, namespace: 'default', labels }, defaultRules),
  ];
}

export function rule(
  group: string,
  resources: string[],
  verbs: string[],
  resourceNames?: string[],
): RbacRule {
  return { apiGroups: [group], resources, verbs, ...(resourceNames && { resourceNames }) };
}
