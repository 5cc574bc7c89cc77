import type { KubeObject } from '../../core/kube/api.js';
import { productName } from '../../core/model/names.js';

export const managedBy = 'app.kubernetes.io/managed-by';
/** hostPID and hostPath need the level `privileged`. */
export const podSecurityLabel = 'pod-security.kubernetes.io/enforce';

/** Marks what `bootstrap` and `kubeconfig` make. They change and remove nothing else. */
export function buildOwnLabels(component: string): Record<string, string> {
  return {
    'app.kubernetes.io/name': productName,
    'app.kubernetes.io/component': component,
    [managedBy]: productName,
  };
}

export function isOurs({ metadata }: KubeObject): boolean {
  return metadata.labels?.[managedBy] === productName;
}

export function formatAdmitCommand(namespace: string): string {
  return `kubectl label namespace ${namespace} ${podSecurityLabel}=privileged --overwrite`;
}
