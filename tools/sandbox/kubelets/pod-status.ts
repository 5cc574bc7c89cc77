import type { V1Container, V1Pod } from '@kubernetes/client-node';
import type { PodBehaviour } from './behaviour.js';
import { scannerOf } from './scanner.js';

export type Stage =
  | { name: 'waiting'; reason: string }
  | { name: 'refused'; reason: string }
  | { name: 'running'; startedAt: Date }
  | { name: 'ended'; startedAt: Date; finishedAt: Date; exitCode: number; killedFor?: string };

/** The status that a kubelet would report for a pod whose scanner is at this stage. */
export function podStatus(pod: V1Pod, stage: Stage, behaviour: PodBehaviour): object {
  if (stage.name === 'refused') {
    const message = `Pod was rejected: the node has no room for it (${stage.reason})`;
    return { phase: 'Failed', reason: stage.reason, message };
  }
  const { containers = [], initContainers = [] } = pod.spec ?? {};
  const scanner = scannerOf(pod);
  const phase = phaseOf(pod, stage, behaviour);
  const injected = behaviour.sidecar && containers.length === 1 ? [{ name: 'injected-proxy' }] : [];

  const statusOf = (container: V1Container): object => {
    const isScanner = container === scanner;
    const staysUp = !isScanner && phase === 'Running' && !initContainers.includes(container);
    const state = staysUp && 'startedAt' in stage ? { running: { startedAt: stage.startedAt } } : undefined;
    return {
      name: container.name,
      image: container.image ?? 'proxy',
      imageID: '',
      ready: staysUp || stage.name === 'running',
      restartCount: 0,
      state: state ?? stateOf(container, stage, behaviour),
      ...(isScanner && restartsOf(container, stage, behaviour)),
    };
  };
  return {
    phase,
    ...(stage.name === 'ended' && { reason: stage.killedFor }),
    ...('startedAt' in stage && { startTime: stage.startedAt }),
    initContainerStatuses: initContainers.map(statusOf),
    containerStatuses: [...injected, ...containers].map(statusOf),
  };
}

function phaseOf(pod: V1Pod, stage: Stage, { sidecar }: PodBehaviour): string {
  if (stage.name === 'waiting') return 'Pending';
  if (stage.name !== 'ended') return 'Running';
  if (stage.killedFor) return 'Failed';
  if (sidecar || pod.spec?.restartPolicy === 'Always') return 'Running';
  return stage.exitCode === 0 ? 'Succeeded' : 'Failed';
}

function stateOf({ image }: V1Container, stage: Stage, { exitReason }: PodBehaviour): object {
  if ('reason' in stage) {
    const message = stage.reason.includes('Image')
      ? `Back-off pulling image "${image}": not found`
      : undefined;
    return { waiting: { reason: stage.reason, message } };
  }
  if (stage.name === 'running') return { running: { startedAt: stage.startedAt } };
  const { startedAt, finishedAt, exitCode } = stage;
  return {
    terminated: { startedAt, finishedAt, exitCode, reason: exitReason ?? (exitCode ? 'Error' : 'Completed') },
  };
}

function restartsOf(scanner: V1Container, stage: Stage, behaviour: PodBehaviour): object {
  if (behaviour.crashLoop && stage.name === 'ended' && !stage.killedFor) {
    const state = { waiting: { reason: 'CrashLoopBackOff' } };
    return { restartCount: 1, state, lastState: stateOf(scanner, stage, behaviour) };
  }
  if (behaviour.previousLog === undefined || !('startedAt' in stage)) return {};
  const { startedAt } = stage;
  const before = { name: 'ended', startedAt, finishedAt: startedAt, exitCode: 0 } as const;
  return { restartCount: 1, lastState: stateOf(scanner, before, {}) };
}
