// The little of a pod's spec that the rules read. A manifest may have null for any list or object.
import { posix } from 'node:path';
import type {
  V1Container,
  V1NodeSelectorTerm,
  V1PodSpec,
  V1Volume,
  V1VolumeMount,
} from '@kubernetes/client-node';

type HostPath = { name: string; path: string; isWritable: boolean };

/** A workload's pods have the same facts, so they are held once, as JSON. An empty list is left out. */
export interface PodFacts extends Pick<V1PodSpec, 'hostPID' | 'hostIPC' | 'hostNetwork' | 'hostUsers'> {
  containers: ContainerFacts[];
  isWindows?: boolean;
  hostPaths?: HostPath[];
  /** Empty for a static pod, which has none. */
  account: string;
  automount?: boolean;
  /** Undefined until admission has decided it. */
  hasAutomountedToken?: boolean;
  /** The other volumes that hold a token. */
  tokenVolumes?: string[];
}

/** A container's settings as they hold, whether it or its pod sets them. */
export interface ContainerFacts {
  name: string;
  type?: 'ephemeral' | 'init';
  privileged?: boolean;
  allowPrivilegeEscalation?: boolean;
  add?: string[];
  drop?: string[];
  runAsUser?: number;
  runAsNonRoot?: boolean;
  runAsUserName?: string;
  hostProcess?: boolean;
  seccomp?: string;
  hostPorts?: number[];
  secretEnv?: string[];
  secretEnvFrom?: boolean;
}

const tokenPath = '/var/run/secrets/kubernetes.io/serviceaccount';
/** A token for another audience, such as a cloud's, does not open the API server. */
const apiAudience = /^$|kubernetes|^https:|^(?:api|k3s|rke2)$/;
const osLabels = ['kubernetes.io/os', 'beta.kubernetes.io/os'];

/** `isAdmitted`: the API server has given the pod its account and its token, as it has not to a template or a manifest. */
export function describePod(pod: V1PodSpec, isAdmitted: boolean): PodFacts {
  // This runs for every pod, where `flat` and `flatMap` would take most of its time.
  const [ephemeral, main, init] = [
    pod.ephemeralContainers ?? [],
    pod.containers ?? [],
    pod.initContainers ?? [],
  ];
  const isMounted = (volume: string, isWanted: (mount: V1VolumeMount) => boolean): boolean =>
    [...ephemeral, ...main, ...init].some(({ volumeMounts }) =>
      volumeMounts?.some((mount) => mount.name === volume && isWanted(mount)),
    );
  const volumes = pod.volumes ?? [];
  const tokens = volumes.filter(({ name, projected, secret }) =>
    secret
      ? isMounted(name, ({ mountPath }) => posix.join(mountPath, '.') === tokenPath)
      : projected?.sources?.some(
          ({ serviceAccountToken: token }) => token && apiAudience.test(token.audience ?? ''),
        ),
  );
  const describeHostPath = ({ name, hostPath }: V1Volume): HostPath | undefined =>
    hostPath && { name, path: hostPath.path, isWritable: isMounted(name, ({ readOnly }) => !readOnly) };
  // Admission names its volume anew for each pod.
  const isAutomounted = ({ name }: V1Volume): boolean => name.startsWith('kube-api-access-');
  return {
    // A debug container comes first, so that no long detail hides it.
    containers: [
      ...ephemeral.map((container) => describeContainer(container, 'ephemeral', pod)),
      ...main.map((container) => describeContainer(container, undefined, pod)),
      ...init.map((container) => describeContainer(container, 'init', pod)),
    ],
    hostPID: pod.hostPID,
    hostIPC: pod.hostIPC,
    hostNetwork: pod.hostNetwork,
    hostUsers: pod.hostUsers,
    automount: pod.automountServiceAccountToken,
    isWindows: isHeldToWindows(pod) || undefined,
    hostPaths: dropEmpty(volumes.map(describeHostPath).filter((one) => !!one)),
    // `serviceAccount` is the older name.
    account: pod.serviceAccountName || pod.serviceAccount || (isAdmitted ? '' : 'default'),
    hasAutomountedToken: tokens.some(isAutomounted) || (isAdmitted ? false : undefined),
    tokenVolumes: dropEmpty(tokens.filter((one) => !isAutomounted(one)).map(({ name }) => name)),
  };
}

function describeContainer(
  container: V1Container,
  type: ContainerFacts['type'],
  pod: V1PodSpec,
): ContainerFacts {
  const [own, shared] = [container.securityContext, pod.securityContext];
  return {
    name: container.name,
    type,
    privileged: own?.privileged,
    allowPrivilegeEscalation: own?.allowPrivilegeEscalation,
    add: dropEmpty(own?.capabilities?.add),
    drop: dropEmpty(own?.capabilities?.drop),
    runAsUser: own?.runAsUser ?? shared?.runAsUser,
    runAsNonRoot: own?.runAsNonRoot ?? shared?.runAsNonRoot,
    runAsUserName: own?.windowsOptions?.runAsUserName ?? shared?.windowsOptions?.runAsUserName,
    hostProcess: own?.windowsOptions?.hostProcess ?? shared?.windowsOptions?.hostProcess,
    seccomp: (own?.seccompProfile ?? shared?.seccompProfile)?.type,
    // On the host's network, the API server makes every port a hostPort, but not in a template.
    hostPorts: dropEmpty(
      container.ports?.flatMap((port) => port.hostPort || (pod.hostNetwork && port.containerPort) || []),
    ),
    secretEnv: dropEmpty(container.env?.filter((one) => one.valueFrom?.secretKeyRef).map(({ name }) => name)),
    secretEnvFrom: container.envFrom?.some(({ secretRef }) => secretRef) || undefined,
  };
}

/** A kubelet refuses a pod whose selector or affinity its node does not meet, so either is as binding as `os`. */
function isHeldToWindows({ os, nodeSelector, affinity }: V1PodSpec): boolean {
  if (os) return os.name === 'windows';
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const asksForWindows = ({ matchExpressions }: V1NodeSelectorTerm): boolean =>
    (matchExpressions ?? []).some(
      ({ key, operator, values }) =>
        osLabels.includes(key) && operator === 'In' && values?.join() === 'windows',
    );
  return (
    osLabels.some((label) => nodeSelector?.[label] === 'windows') ||
    (dropEmpty(terms)?.every(asksForWindows) ?? false)
  );
}

function dropEmpty<Item>(items: Item[] | undefined): Item[] | undefined {
  return items?.length ? items : undefined;
}
