import { hasStatus, type KubeApi } from '../../core/kube/api.js';
import { buildPath, pods } from '../../core/kube/collections.js';
import type { Attempt, ScanFailure } from '../../core/model/attempt.js';
import { isClusterTarget } from '../../core/model/control.js';
import { getErrorMessage } from '../../core/model/errors.js';
import { isControlPlaneTarget } from '../../core/model/history.js';
import { clusterNodeName, type ScanNode } from '../../core/model/node.js';
import { isGuessedVersion } from '../../decide/verdicts/benchmark.js';
import { leaveToObjects } from '../../decide/verdicts/objects/decide.js';
import { isControlPlane, listStaticContainers } from '../cluster/static-pods.js';
import type { NodeRun } from '../parse/latest-runs.js';
import { parseOutput, type ParseOptions } from '../parse/parse-output.js';
import { describeApiFailure } from './api-failure.js';
import type { ScanEnding } from './await-scan.js';
import { clampToPodLife, type ScanPod } from './pod-state.js';
import type { ScanObject } from './scan-object.js';

interface LogRequest extends ParseOptions {
  /** The one that the pod ran for. */
  readonly node: ScanNode;
  /** The version of Kubernetes on this node or cluster. */
  readonly version?: string;
  readonly query?: Record<string, string>;
  readonly signal: AbortSignal;
}

type LogReading = NodeRun | { failure: ScanFailure };

const maxReadingTime = 120_000;
/** The kubelet's answer, with status 200, for a container that has been collected. */
const collectedContainer = 'unable to retrieve container logs';

const guessedBenchmark: ScanFailure = {
  reason: 'wrong_benchmark',
  message:
    'kube-bench could not ask the API server for its version, so it assumed 1.18 and ran cis-1.6. Let scan pods reach the API server, or set scanner.benchmark.',
};

/** What a pod's log says about its node. */
export async function readLog(api: KubeApi, pod: ScanPod, request: LogRequest): Promise<LogReading> {
  const crash = pod.state.phase === 'ended' ? pod.state.failure : undefined;
  const outcome = await fetchAndParse(api, pod, { ...request, hasCrashed: crash !== undefined });
  if (!('failure' in outcome))
    return isGuessedVersion(outcome.detectedVersion, request.version)
      ? { failure: guessedBenchmark }
      : outcome;
  const { reason, message } = outcome.failure;
  if (message.includes(collectedContainer)) return describeUnavailable(pod, collectedContainer);
  // The crash is the cause, and the missing results only its symptom.
  if (!crash || reason === 'api' || reason === 'forbidden' || reason === 'too_large') return outcome;
  return { failure: { reason: crash.reason, message: `${crash.message} ${message}` } };
}

async function fetchAndParse(api: KubeApi, pod: ScanPod, request: LogRequest): Promise<LogReading> {
  const { node, query, signal, ...options } = request;
  const reading = new AbortController();
  const stop = (): void => reading.abort(new Error('it came too slowly'));
  const timer = setTimeout(stop, maxReadingTime);
  signal.addEventListener('abort', stop);
  try {
    signal.throwIfAborted();
    const path = `${buildPath(pods(pod.namespace), pod.name)}/log`;
    const log = await api.stream(path, {
      query: { container: pod.container, ...query },
      retries: 2,
      signal: reading.signal,
    });
    const parsed = await parseOutput(log, { ...options, ownNode: node.name });
    return 'failure' in parsed ? parsed : (parsed.runs[0] as NodeRun);
  } catch (error) {
    signal.throwIfAborted();
    if (hasStatus(error, 0, 401, 403, 429)) return { failure: describeApiFailure(error) };
    return describeUnavailable(pod, getErrorMessage(error));
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
  }
}

function describeUnavailable({ name }: ScanPod, cause: string): LogReading {
  const message = `Cannot read the log of pod ${name}. Check that the API server reaches this node's kubelet. Cause: ${cause}`;
  return { failure: { reason: 'log_unavailable', message } };
}

/** What a scan that has ended came to. */
export async function readScan(
  api: KubeApi,
  scan: ScanObject,
  ending: Exclude<ScanEnding, 'gone'>,
  request: LogRequest,
): Promise<Attempt> {
  const run = { run: scan.uid, ...scan.recipe };
  if ('failure' in ending) return { ...run, ...ending };
  const { pod } = ending;
  const { node, signal } = request;
  const staticContainers = pod.needsStaticPods ? await listStaticContainers(api, node, signal) : undefined;
  const output = await readLog(api, pod, { ...request, staticContainers });
  if ('failure' in output) return { ...run, failure: output.failure };

  const isCluster = scan.node.name === clusterNodeName;
  const isSplit = isCluster || scan.recipe.nodeTargetsOnly;
  const isWorker = staticContainers && !isControlPlane(node, staticContainers);
  const results = output.results
    .filter(({ control }) => !isSplit || isClusterTarget(control.target) === isCluster)
    .filter(({ control }) => !isWorker || !isControlPlaneTarget(control.target));
  if (results.length === 0) {
    const message = `The output has no ${isCluster ? 'cluster-wide' : 'node'} targets. Check --targets in the template.`;
    return { ...run, failure: { reason: 'no_results', message } };
  }
  const at = clampToPodLife(pod.state.phase === 'ended' ? pod.state.endedAt : undefined, pod, api.now());
  const good = { ...run, at, image: pod.image };
  return isCluster
    ? { ...good, results: leaveToObjects(results, pod.leftToObjects) }
    : { ...good, results, answers: output.answers };
}
