import type { Collection } from '../../core/kube/api.js';

export const namespaces: Collection = { apiVersion: 'v1', plural: 'namespaces' };

/** hostPID and hostPath need the level `privileged`. */
export const podSecurityLabel = 'pod-security.kubernetes.io/enforce';

export function admitCommand(namespace: string): string {
  return `kubectl label namespace ${namespace} ${podSecurityLabel}=privileged --overwrite`;
}
