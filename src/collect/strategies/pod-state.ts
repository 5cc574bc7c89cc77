import type { V1ContainerState, V1ContainerStatus } from '@kubernetes/client-node';
import type { AsSent } from '../../core/kube/api.js';
import type { ScanFailure } from '../../core/model/attempt.js';
import { staticPodsAnnotation } from '../../core/model/names.js';
import { leftToObjectsAnnotation } from '../../core/model/offender.js';
import { findScanner, type Pod } from '../cluster/workloads.js';

type ContainerStatus = AsSent<V1ContainerStatus>;
type ContainerState = AsSent<V1ContainerState>;

type PodState =
  | { readonly phase: 'starting'; readonly detail: string }
  | { readonly phase: 'running' }
  /** `failure` says what to report if the log turns out to hold no whole run. */
  | { readonly phase: 'ended'; readonly endedAt?: number; readonly failure?: ScanFailure }
  | { readonly phase: 'failed'; readonly failure: ScanFailure };

/** What is held of a scan pod. */
export interface ScanPod {
  readonly name: string;
  readonly namespace: string;
  readonly uid: string;
  readonly createdAt: number;
  readonly container: string;
  readonly image: string;
  readonly restarts: number;
  /** The controls that its template skips, for the cluster's objects to decide. */
  readonly leftToObjects: readonly string[];
  readonly needsStaticPods: boolean;
  readonly state: PodState;
}

const imageProblem =
  /^(ErrImage|ImagePullBackOff|InvalidImageName|ImageInspectError|RegistryUnavailable|SignatureValidation)/;
/** containerd and Docker report a failed start as a termination, with the last two reasons. */
const containerProblem = /^(CreateContainer(Config)?Error|RunContainerError|StartError|ContainerCannotRun)$/;
const refusedByKubelet = /^(OutOf|Evicted|Preempting|UnexpectedAdmissionError)|Pressure$/;

export function describePod(pod: Pod): ScanPod {
  const { name: container, image = '' } = findScanner(pod.spec);
  const { containerStatuses = [], initContainerStatuses = [] } = pod.status ?? {};
  const status = [...containerStatuses, ...initContainerStatuses].find(({ name }) => name === container);
  return {
    name: pod.metadata.name,
    namespace: pod.metadata.namespace ?? '',
    uid: pod.metadata.uid ?? '',
    createdAt: Date.parse(pod.metadata.creationTimestamp ?? '') || 0,
    container,
    image,
    restarts: status?.restartCount ?? 0,
    leftToObjects: pod.metadata.annotations?.[leftToObjectsAnnotation]?.split(',').filter(Boolean) ?? [],
    needsStaticPods: pod.metadata.annotations?.[staticPodsAnnotation] === 'true',
    state: readState(pod, status),
  };
}

/** A node's clock may be wrong, and so may ours. The API server's, which dates the pod, has the last word. */
export function clampToPodLife(time: number | undefined, pod: ScanPod, now: number): number {
  return Math.max(Math.min(time ?? now, now), pod.createdAt);
}

/** Judged by the scanner's own container: a sidecar may never exit. */
function readState(pod: Pod, scanner: ContainerStatus | undefined): PodState {
  const { phase, conditions = [], initContainerStatuses = [] } = pod.status ?? {};
  const { running, waiting } = scanner?.state ?? {};
  const ended = findTermination(scanner);
  const unstarted = ended ? [scanner] : running ? [] : initContainerStatuses;
  const failedStart = unstarted.map((one) => findStartFailure(findTermination(one))).find(Boolean);
  if (failedStart) return { phase: 'failed', failure: failedStart };
  if (ended) {
    const failure = ended.exitCode === 0 ? undefined : (findPodFailure(pod) ?? describeCrash(ended));
    return { phase: 'ended', endedAt: Date.parse(ended.finishedAt ?? '') || undefined, failure };
  }
  if (phase === 'Succeeded') return { phase: 'ended' };
  if (phase === 'Failed') {
    const message = 'The pod failed before kube-bench ran. Check the init containers of the template.';
    return { phase: 'failed', failure: findPodFailure(pod) ?? { reason: 'pod_failed', message } };
  }
  if (running) return { phase: 'running' };

  const failure = [...initContainerStatuses, scanner]
    .map((one) => findStartFailure(one?.state?.waiting))
    .find(Boolean);
  if (failure) return { phase: 'failed', failure };
  const unscheduled = conditions.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  return { phase: 'starting', detail: unscheduled?.message ?? waiting?.reason ?? '' };
}

function findTermination({ state, lastState }: Partial<ContainerStatus> = {}): ContainerState['terminated'] {
  return (
    state?.terminated ?? (state?.waiting?.reason === 'CrashLoopBackOff' ? lastState?.terminated : undefined)
  );
}

function findStartFailure(state: ContainerState['waiting'] = {}): ScanFailure | undefined {
  if (imageProblem.test(state.reason ?? '')) {
    const message = `The node cannot pull the image (${formatCause(state)}). Check the template's image and pull secrets.`;
    return { reason: 'image_pull', message };
  }
  if (!containerProblem.test(state.reason ?? '')) return undefined;
  const message = `The container cannot start (${formatCause(state)}). Check the template's command and mounts.`;
  return { reason: 'pod_failed', message };
}

function findPodFailure({ status }: Pod): ScanFailure | undefined {
  if (!status?.reason) return undefined;
  if (refusedByKubelet.test(status.reason)) {
    const message = `The kubelet has no room for the pod (${formatCause(status)}). Free some room, or give scan pods a priority class.`;
    return { reason: 'no_room', message };
  }
  if (status.reason === 'DeadlineExceeded') return deadlineExceeded;
  return { reason: 'pod_failed', message: `The kubelet failed the pod (${formatCause(status)}).` };
}

export const deadlineExceeded: ScanFailure = {
  reason: 'timeout',
  message:
    "The scan ran longer than its activeDeadlineSeconds. Raise --job-timeout, or the template's own deadline.",
};

function describeCrash({ exitCode, reason }: NonNullable<ContainerState['terminated']>): ScanFailure {
  const cause =
    reason === 'OOMKilled'
      ? 'ran out of memory. Raise the memory limit in the template'
      : `exited with code ${exitCode}`;
  return { reason: 'pod_failed', message: `kube-bench ${cause}.` };
}

function formatCause({ reason = '', message }: { reason?: string; message?: string }): string {
  return message ? `${reason}: ${message}` : reason;
}
