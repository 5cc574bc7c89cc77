export interface KubeconfigParts {
  /** Of the cluster, as reports will show it. */
  readonly clusterName: string;
  readonly cluster: object;
  /** Of the user, and of the context. */
  readonly userName: string;
  readonly user: object;
  readonly namespace?: string;
}

/** A kubeconfig with one context. */
export function kubeconfigOf({ clusterName, cluster, userName, user, namespace }: KubeconfigParts): object {
  return {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': userName,
    contexts: [{ name: userName, context: { cluster: clusterName, user: userName, namespace } }],
    clusters: [{ name: clusterName, cluster }],
    users: [{ name: userName, user }],
  };
}
