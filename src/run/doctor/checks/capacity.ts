import prettyMs from 'pretty-ms';
import type { Template } from '../../../collect/cluster/template.js';
import type { Options } from '../../../core/config/options.js';
import { pluralize } from '../../../core/model/text.js';
import { ok, warn, type DoctorContext, type DoctorFinding, type Findings } from '../diagnosis.js';
import { mayUse } from './access.js';
import { listForcedTargets } from './scanner-pod.js';

/** An allowance for starting a pod whose image is there, and running kube-bench. */
const secondsPerScan = 10;
const requestsPerScan = 5;
/** What the Job controller's default rate limit lets through, for all the cluster's Jobs together. */
const jobsPerSecond = 5;
/** Results fall due from 70 % of the TTL on, so a round has to fit in that. */
export const usableTtl = 0.7;

/** The CIS benchmark's `policies` runs kubectl several times, and prints some lines, for each pod. */
const secondsPerPod = 0.5;
const bytesPerPod = 645;
const rotatedLogBytes = 10 * 1024 * 1024;

export function checkCapacity(
  { strategy, concurrency, qps, ttl }: Pick<Options, 'strategy' | 'concurrency' | 'qps' | 'ttl'>,
  nodes: number,
): DoctorFinding {
  const neededRate = nodes / ((ttl / 1000) * usableTtl);
  const maxJobRate = strategy === 'job' ? jobsPerSecond : Infinity;
  const limits = [
    { rate: concurrency / secondsPerScan, hint: `--concurrency ${Math.ceil(neededRate * secondsPerScan)}` },
    { rate: qps / requestsPerScan, hint: `--qps ${Math.ceil(neededRate * requestsPerScan)}` },
    { rate: maxJobRate, hint: '--strategy pod, which bypasses the Job controller' },
  ];
  const round = Math.max(secondsPerScan, nodes / Math.min(...limits.map(({ rate }) => rate)));
  const estimate = `At ${secondsPerScan} s a scan, a round of ${pluralize(nodes, 'node')} takes about ${formatSeconds(round)}`;
  const hints = limits.filter(({ rate }) => rate < neededRate).map(({ hint }) => hint);
  if (hints.length === 0) return ok(`${estimate}; the TTL is ${formatSeconds(ttl / 1000)}.`);
  return warn(
    `${estimate}: too long to renew results within their TTL of ${formatSeconds(ttl / 1000)}.`,
    `Use --ttl ${Math.ceil(round / usableTtl / 60)}m, or ${hints.join(' and ')}.`,
  );
}

export async function checkClusterCapacity(context: DoctorContext, template: Template): Promise<Findings> {
  const { name, spec, leavesToObjects } = template;
  if (leavesToObjects) return undefined;
  // The managed platforms' benchmarks list the pods once.
  if (listForcedTargets(spec.template.spec)?.includes('managedservices')) return undefined;
  const deadline = Math.min(context.options.clusterJobTimeout / 1000, spec.activeDeadlineSeconds ?? Infinity);
  const maxPods = Math.floor(Math.min(deadline / secondsPerPod, rotatedLogBytes / bytesPerPod));
  const pods = await countPods(context);
  const covers = `CronJob "${name}" can check about ${pluralize(maxPods, 'pod')}`;
  if (pods === undefined) return ok(`${covers}. This account may not count the cluster's.`);
  if (pods <= maxPods) return ok(`${covers}; the cluster has ${pods}.`);

  const skip = 'leave the checks made pod by pod to object checks, as the chart and bootstrap do by default';
  const hours = Math.ceil((pods * secondsPerPod) / 3600);
  return pods * bytesPerPod > rotatedLogBytes
    ? warn(`${covers}; with ${pods}, the kubelet would rotate its log.`, `In the template, ${skip}.`)
    : warn(
        `${covers} in its ${formatSeconds(deadline)}; the cluster has ${pods}.`,
        `Allow ${hours}h in --cluster-job-timeout and in any activeDeadlineSeconds of the template, or ${skip}.`,
      );
}

async function countPods(context: DoctorContext): Promise<number | undefined> {
  if (!(await mayUse(context, 'list', { apiVersion: 'v1', plural: 'pods' }))) return undefined;
  const { items, metadata } = await context.api.request<{
    items: unknown[];
    metadata: { remainingItemCount?: number };
  }>('GET', '/api/v1/pods', { signal: context.signal, query: { limit: '1' } });
  return items.length + (metadata.remainingItemCount ?? 0);
}

export function formatSeconds(seconds: number): string {
  return prettyMs(seconds * 1000, { unitCount: 2, secondsDecimalDigits: 0 });
}
