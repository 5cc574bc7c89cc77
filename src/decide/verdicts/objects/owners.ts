import type { V1OwnerReference } from '@kubernetes/client-node';
import type { KubeObject } from '../../../core/kube/api.js';
import type { ObjectId } from '../../rules/rule.js';

/** An object's word on who controls it. Anyone who makes an object may write anything there. */
export interface OwnerClaim extends Pick<V1OwnerReference, 'kind' | 'name' | 'uid'> {
  readonly group: string;
  /** For a pod that has the label of our scans: their template. */
  readonly scanOf?: string | undefined;
}

/** The kinds that have a pod template, with their API group and the kinds that they make. */
export const controllerKinds = {
  Deployment: { group: 'apps', makes: ['ReplicaSet'] },
  ReplicaSet: { group: 'apps', makes: ['Pod'] },
  StatefulSet: { group: 'apps', makes: ['Pod'] },
  DaemonSet: { group: 'apps', makes: ['Pod'] },
  // The strategy `pod` makes its scans straight from their template.
  CronJob: { group: 'batch', makes: ['Job', 'Pod'] },
  Job: { group: 'batch', makes: ['Pod'] },
  ReplicationController: { group: '', makes: ['Pod'] },
};
export type ControllerKind = keyof typeof controllerKinds;

const otherKnownKinds =
  /^(?:(?:Static)?Pod|Namespace|Service(?:Account)?|ConfigMap|CertificateSigningRequest|(?:Cluster)?Role(?:Binding)?)$/;

/** Whether the deletion of such an object is seen. */
export function isWatchedKind(kind: string): boolean {
  return Object.hasOwn(controllerKinds, kind) || (kind !== 'StaticPod' && otherKnownKinds.test(kind));
}

/** The claim of a pod, a ReplicaSet or a Job, if such an owner can have made it. Other kinds are edited themselves. */
export function findClaim(
  { metadata }: KubeObject,
  ownKind: string,
  nodeName?: string,
): OwnerClaim | undefined {
  const owners = ['Pod', 'ReplicaSet', 'Job'].includes(ownKind) ? (metadata.ownerReferences ?? []) : [];
  // Our own scans have no controller, and are owned by their template.
  const owner = owners.find(({ controller }) => controller) ?? owners.find(({ kind }) => kind === 'CronJob');
  if (!owner) return undefined;
  const { apiVersion, kind, name, uid } = owner;
  const claim = { group: apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/'))), kind, name, uid };
  if (isControllerClaim(claim))
    return controllerKinds[kind as ControllerKind].makes.includes(ownKind) ? claim : undefined;
  // No kubelet runs a pod that has this annotation, so only the mirror of a static pod gains by it.
  const isMirror =
    kind === 'Node' && name === nodeName && metadata.annotations?.['kubernetes.io/config.mirror'];
  return claim.group !== '' || isMirror ? claim : undefined;
}

export function isControllerClaim({ group, kind }: OwnerClaim): boolean {
  return Object.hasOwn(controllerKinds, kind) && controllerKinds[kind as ControllerKind].group === group;
}

/** The offender for an owner that is not watched: a static pod on all its nodes, or a custom resource. */
export function nameOtherOwner(
  { group, kind, name }: OwnerClaim,
  { namespace, name: pod }: ObjectId,
): ObjectId {
  if (group === '')
    return {
      namespace,
      kind: 'StaticPod',
      name: pod.endsWith(`-${name}`) ? pod.slice(0, -name.length - 1) : pod,
    };
  // Another group's StatefulSet must not pass for Kubernetes' own.
  return { namespace, kind: isWatchedKind(kind) || kind === 'StaticPod' ? `${kind}.${group}` : kind, name };
}

/** Pods and Jobs with one `generateName` are one offender, such as `Pod/runner-*`. */
export function nameOwnerless(
  { metadata: { namespace = '', name, generateName } }: KubeObject,
  kind: string,
): ObjectId {
  // The API server cuts a long prefix. A manifest has no name yet.
  const isGenerated =
    generateName &&
    (kind === 'Pod' || kind === 'Job') &&
    (!name || name.startsWith(generateName.slice(0, 58)));
  return { namespace, kind, name: isGenerated ? `${generateName}*` : name };
}
