import { staticPodsAnnotation } from '../../core/model/names.js';
import { leftToObjectsAnnotation } from '../../core/model/offender.js';
import { buildNodeCommand, kubeletAddress } from './node-command.js';
import type { Platform } from './platforms.js';

/** What the pods of the two templates differ in. chart/values.yaml gives the reasons for each setting. */
export interface ScannerPod {
  readonly args: readonly string[];
  readonly annotations?: Record<string, string>;
  readonly pod: object;
  readonly container: object;
  readonly volumes: readonly object[];
  readonly mounts: readonly object[];
}

const seccompProfile = { type: 'RuntimeDefault' };
const confined = { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true };
/** What Pod Security's `restricted` level asks of a pod and of its container. */
const restricted = {
  pod: { runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, seccompProfile },
  container: { ...confined, capabilities: { drop: ['ALL'] } },
};

export interface NodePodChoices {
  /** False keeps the pod from asking its kubelet. */
  readonly kubeletConfig?: boolean | undefined;
  /** False keeps it from printing the host's facts. */
  readonly hostFacts?: boolean | undefined;
  /** False takes away `hostPID`, the host's files and root. */
  readonly hostAccess?: boolean | undefined;
  /** The cluster's, such as `v1.34.3`. Left out, a current one. */
  readonly version?: string | undefined;
}

export function buildNodePod(
  platform: Platform,
  { kubeletConfig = true, hostFacts = true, hostAccess = true, version = '' }: NodePodChoices,
): ScannerPod {
  const predatesRecursiveReadOnly = Number(/^v1\.(\d+)/.exec(version)?.[1]) < 31;
  const hostPaths = hostAccess ? platform.hostPaths : [];
  const args = addSkips(platform.nodeArgs, platform.nodeSkips);
  return {
    args,
    ...(!hostAccess &&
      platform.hasStaticPods && { args: ['run', ...args], annotations: { [staticPodsAnnotation]: 'true' } }),
    pod: {
      ...(hostAccess && { hostPID: true }),
      tolerations: [{ operator: 'Exists' }],
      securityContext: hostAccess ? { runAsUser: 0, seccompProfile } : restricted.pod,
    },
    container: {
      command: buildNodeCommand({ kubeletConfig, hostFacts }, hostAccess),
      ...(kubeletConfig && { env: kubeletAddress }),
      resources: { requests: { cpu: '10m', memory: '32Mi' }, limits: { memory: '256Mi' } },
      securityContext: hostAccess ? confined : restricted.container,
    },
    volumes: hostPaths.map((path, index) => ({ name: `host-${index}`, hostPath: { path } })),
    mounts: hostPaths.map((path, index) => ({
      name: `host-${index}`,
      // The host's programs must not hide the image's own.
      mountPath: path === '/usr/bin' ? '/usr/local/mount-from-host/bin' : path,
      readOnly: true,
      // Else what is mounted below the path, other pods' volumes among it, stays writable.
      ...(!predatesRecursiveReadOnly && { recursiveReadOnly: 'IfPossible' }),
    })),
  };
}

/** `configMap` holds kubectl's kubeconfig. `skips` are the controls that are left to object checks. */
export function buildClusterPod(platform: Platform, configMap: string, skips: readonly string[]): ScannerPod {
  return {
    args: addSkips(platform.clusterArgs, skips),
    ...(skips.length > 0 && { annotations: { [leftToObjectsAnnotation]: skips.join(',') } }),
    pod: { nodeSelector: { 'kubernetes.io/os': 'linux' }, securityContext: restricted.pod },
    container: {
      env: [
        { name: 'HOME', value: '/tmp' },
        { name: 'KUBECONFIG', value: '/etc/kubectl/config' },
      ],
      resources: { requests: { cpu: '50m', memory: '128Mi' }, limits: { memory: '1Gi' } },
      securityContext: restricted.container,
    },
    volumes: [{ name: 'kubectl', configMap: { name: configMap } }],
    mounts: [{ name: 'kubectl', mountPath: '/etc/kubectl', readOnly: true }],
  };
}

function addSkips(args: readonly string[], ids: readonly string[]): readonly string[] {
  return ids.length > 0 ? [...args, '--skip', ids.join(',')] : args;
}
