import type { KubeObject } from '../../core/kube/api.js';
import type { Workload } from '../../decide/verdicts/objects/cluster-objects.js';

export interface Owner {
  readonly kind: string;
  readonly name: string;
}

/** Its controller. Our own scans have none, and are owned by their template. */
function ownerOf({ metadata }: KubeObject): (Owner & { uid: string }) | undefined {
  const owners = metadata.ownerReferences ?? [];
  return owners.find(({ controller }) => controller) ?? owners.find(({ kind }) => kind === 'CronJob');
}

/** Of a ReplicaSet or a Job: what made it, else itself. */
export function topOf(object: KubeObject, kind: string): Workload {
  const top = ownerOf(object) ?? { kind, name: object.metadata.name };
  return { namespace: object.metadata.namespace ?? '', kind: top.kind, name: top.name };
}

/** What a pod's own fields say of its top controller. Where they give `via`, that object knows better. */
export function podOwner(pod: KubeObject, nodeName: string | undefined): Owner & { via?: string } {
  const { name, labels } = pod.metadata;
  const owner = ownerOf(pod);
  if (!owner) return { kind: 'Pod', name };
  if (owner.kind === 'Node') return { kind: 'StaticPod', name: withoutSuffix(name, nodeName) };
  if (owner.kind !== 'ReplicaSet' && owner.kind !== 'Job') return { kind: owner.kind, name: owner.name };
  // A deleted Deployment's pods outlive their ReplicaSet.
  const deployment = withoutSuffix(owner.name, labels?.['pod-template-hash']);
  return { kind: deployment === owner.name ? owner.kind : 'Deployment', name: deployment, via: owner.uid };
}

function withoutSuffix(name: string, suffix: string | undefined): string {
  return suffix && name.endsWith(`-${suffix}`) ? name.slice(0, -suffix.length - 1) : name;
}
