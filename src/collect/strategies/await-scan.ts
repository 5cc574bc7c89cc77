import prettyMs from 'pretty-ms';
import type { Options } from '../../core/config/options.js';
import type { ScanFailure } from '../../core/model/attempt.js';
import { isFuture } from '../../core/model/clock.js';
import { clusterNodeName } from '../../core/model/node.js';
import { describeAdmissionFailure } from './api-failure.js';
import type { NodeId } from './collector.js';
import { deadlineExceeded, type ScanPod } from './pod-state.js';
import type { ScanClient } from './scan-client.js';
import type { ScanObject } from './scan-object.js';

export type ScanEnding = { readonly pod: ScanPod } | { readonly failure: ScanFailure } | 'gone';

export function chooseTimeout({ name }: NodeId, { jobTimeout, clusterJobTimeout }: Options): number {
  return name === clusterNodeName ? clusterJobTimeout : jobTimeout;
}

/** Waits until a scan's log can be read, it cannot succeed, or someone else has deleted it. */
export async function awaitScan(
  scans: ScanClient,
  scan: ScanObject,
  options: Options,
  signal: AbortSignal,
): Promise<ScanEnding> {
  const began = performance.now();
  const timeout = chooseTimeout(scan.node, options);
  let pod: ScanPod | undefined;
  for (;;) {
    pod = pickFurthest(scans.findPod(scan.uid), pod);
    const ending = findEnding(scans, scan, pod);
    if (ending) return ending;

    const limit = pod?.state.phase === 'running' ? timeout : Math.min(options.startTimeout, timeout);
    const left = limit - (performance.now() - began);
    const endCondition = findLatest(scans, scan).endCondition;
    if (left > 0 && !endCondition) {
      await scans.awaitChange(scan, left, signal);
      continue;
    }

    const before = pod?.state.phase;
    pod = await scans.fetchPod(scan, signal);
    const last = findEnding(scans, scan, pod);
    if (last) return last;
    if (endCondition)
      return { failure: endCondition.reason === 'DeadlineExceeded' ? deadlineExceeded : podLost };
    if (pod?.state.phase !== 'running' || before === 'running')
      return { failure: { reason: 'timeout', message: explainTimeout(scans, scan, pod, limit) } };
  }
}

/** True for a scan that was over before `time`, so that it cannot answer a question asked then. */
export function hasEndedBefore(scans: ScanClient, scan: ScanObject, time: number, now: number): boolean {
  const pod = scans.findPod(scan.uid);
  if (pod?.state.phase === 'ended') {
    const { endedAt = 0 } = pod.state;
    return Math.max(isFuture(endedAt, now) ? 0 : endedAt, pod.createdAt) < time;
  }
  return (
    scan.createdAt < time && (scan.endCondition !== undefined || findEnding(scans, scan, pod) !== undefined)
  );
}

const podLost: ScanFailure = {
  reason: 'pod_failed',
  message:
    'The pod was deleted before its log was read: by a drain, an eviction or a clean-up tool. It will be tried again.',
};

function findEnding(scans: ScanClient, scan: ScanObject, pod: ScanPod | undefined): ScanEnding | undefined {
  if (scans.isGone(scan.uid) || findLatest(scans, scan).terminating) return 'gone';
  if (pod?.state.phase === 'ended') return { pod };
  if (pod?.state.phase === 'failed') return { failure: pod.state.failure };

  const warning = scans.findWarning(pod?.uid ?? scan.uid);
  if (!pod && warning?.reason === 'FailedCreate')
    return { failure: describeAdmissionFailure(warning.message) };
  if (pod?.state.phase === 'starting' && warning?.message.includes('hostPath type check failed')) {
    const message = `A host path cannot be mounted. Remove it from the template. ${warning.message}`;
    return { failure: { reason: 'pod_failed', message } };
  }
  return undefined;
}

function findLatest(scans: ScanClient, scan: ScanObject): ScanObject {
  const watched = scans.find(scan.name);
  return watched?.uid === scan.uid ? watched : scan;
}

/** A pod that was fetched running does not go back to starting because its watch is late. */
function pickFurthest(watched: ScanPod | undefined, known: ScanPod | undefined): ScanPod | undefined {
  return known?.state.phase === 'running' && (!watched || watched.state.phase === 'starting')
    ? known
    : watched;
}

function explainTimeout(scans: ScanClient, scan: ScanObject, pod: ScanPod | undefined, ms: number): string {
  const waited = prettyMs(ms);
  const flag = scan.node.name === clusterNodeName ? '--cluster-job-timeout' : '--job-timeout';
  if (!pod)
    return `No pod was created in ${waited}. The Job controller may be busy: lower --concurrency, or use --strategy pod.`;
  if (pod.state.phase !== 'starting')
    return `kube-bench did not finish in ${waited}. Look at the node's load, or raise ${flag}.`;
  const detail = scans.findWarning(pod.uid)?.message ?? pod.state.detail;
  return `The pod did not start in ${waited}. Look at the node's kubelet, or raise --start-timeout. ${detail}`.trim();
}
