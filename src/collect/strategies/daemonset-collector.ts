import { randomUUID } from 'node:crypto';
import type { KubeContext } from '../../core/kube/api.js';
import { pods } from '../../core/kube/collections.js';
import type { GoodRun, ScanFailure } from '../../core/model/attempt.js';
import { getOrInsert } from '../../core/model/maps.js';
import type { ScanNode } from '../../core/model/node.js';
import type { Pod } from '../cluster/workloads.js';
import { describeApiFailure } from './api-failure.js';
import type { Collector } from './collector.js';
import { clampToPodLife, describePod, type ScanPod } from './pod-state.js';
import { readLog } from './read-log.js';

type LogReading = Omit<GoodRun, 'templateHash'> | { failure: ScanFailure };

const maxPodsRead = 3;

/** Reads the logs of pods that something else runs. `onPodChange` hears of a node whose pod may have a new result. */
export function createDaemonSetCollector(
  context: KubeContext,
  onPodChange?: (node: string) => void,
): Collector {
  const { api, namespace, log } = context;
  const { label, maxLogSize: maxBytes } = context.options;
  const podsByNode = new Map<string, Map<string, ScanPod>>();
  const informer = api.inform<Pod, { node: string; pod: ScanPod }>(pods(namespace), {
    labelSelector: label,
    signal: context.signal,
    keep: (pod) => ({ node: pod.spec.nodeName ?? '', pod: describePod(pod) }),
    onChange(name, after, before) {
      const siblings = before && podsByNode.get(before.node);
      if (siblings?.delete(name) && siblings.size === 0) podsByNode.delete(before?.node ?? '');
      if (!after) return;
      getOrInsert(podsByNode, after.node, () => new Map()).set(name, after.pod);
      if (after.pod.state.phase !== before?.pod.state.phase) onPodChange?.(after.node);
    },
    onError: (error) => log.warn(error.message),
  });

  async function readNode(node: ScanNode, signal: AbortSignal): Promise<LogReading> {
    if (!informer.synced) return { failure: describeApiFailure(informer.error) };
    const newestFirst = [...(podsByNode.get(node.name)?.values() ?? [])]
      // An older pod ran on an earlier node of this name.
      .filter(({ createdAt }) => createdAt >= node.createdAt)
      .sort((a, b) => b.createdAt - a.createdAt);
    let first: LogReading | undefined;
    for (const pod of newestFirst.slice(0, maxPodsRead)) {
      const reading = await readPod(pod, node, signal);
      // An older pod stands in for one that is still at work, but must not hide one that has failed.
      if (!('failure' in reading) || pod.state.phase === 'ended' || pod.state.phase === 'failed')
        return reading;
      first ??= reading;
    }
    const message = `No pod that matches "${label}" in namespace "${namespace}" is on this node. Check --label, and the DaemonSet's tolerations.`;
    return first ?? { failure: { reason: 'no_results', message } };
  }

  async function readPod(pod: ScanPod, node: ScanNode, signal: AbortSignal): Promise<LogReading> {
    const { state } = pod;
    if (state.phase === 'failed') return state;
    if (state.phase === 'starting')
      return { failure: { reason: 'no_results', message: `Pod ${pod.name} has not started yet.` } };
    const request = { maxBytes, node, version: node.kubeletVersion, signal, query: { timestamps: 'true' } };
    let output = await readLog(api, pod, request);
    if ('failure' in output && state.phase === 'running' && pod.restarts > 0) {
      const previous = await readLog(api, pod, { ...request, query: { ...request.query, previous: 'true' } });
      if (!('failure' in previous)) output = previous;
    }
    if ('failure' in output) return output;
    // With no time at all, the pod's own is the only one that cannot make an old result look new.
    const time = output.loggedAt ?? (state.phase === 'ended' ? state.endedAt : undefined) ?? pod.createdAt;
    return {
      run: `${pod.uid}/${time}`,
      at: clampToPodLife(output.firstLoggedAt ?? time, pod, api.now()),
      image: pod.image,
      results: output.results,
      answers: output.answers,
    };
  }

  return {
    ready: informer.firstAttempt,
    buildRecipe: () => ({ templateHash: '' }),
    listUncollected: () => [],
    discard: () => Promise.resolve(),
    async collect(order, signal) {
      await order.deliver({ run: randomUUID(), templateHash: '', ...(await readNode(order.node, signal)) });
    },
  };
}
