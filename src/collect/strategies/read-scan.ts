import type { KubeApi } from '../../core/kube/api.js';
import type { Attempt } from '../../core/model/attempt.js';
import { isClusterTarget } from '../../core/model/control.js';
import { clusterNodeName } from '../../core/model/node.js';
import { leaveToObjects } from '../../decide/verdicts/objects/left-to-objects.js';
import type { Ending } from './await-scan.js';
import { plausibleTime } from './pod-state.js';
import { readLog, type LogRequest } from './read-log.js';
import type { ScanObject } from './scan-watch.js';

/** What a scan that has ended came to. */
export async function readScan(
  api: KubeApi,
  scan: ScanObject,
  ending: Exclude<Ending, 'gone'>,
  request: LogRequest,
): Promise<Attempt> {
  const run = { run: scan.uid, ...scan.recipe };
  if ('failure' in ending) return { ...run, ...ending };
  const { pod } = ending;
  const output = await readLog(api, pod, { ...request, node: scan.node.name });
  if ('failure' in output) return { ...run, failure: output.failure };

  const isCluster = scan.node.name === clusterNodeName;
  const isSplit = isCluster || scan.recipe.nodeTargetsOnly;
  const results = output.results.filter(
    ({ control }) => !isSplit || isClusterTarget(control.target) === isCluster,
  );
  if (results.length === 0) {
    const message = `The output has no ${isCluster ? 'cluster-wide' : 'node'} targets. Check --targets in the template.`;
    return { ...run, failure: { reason: 'no_results', message } };
  }
  const at = plausibleTime(pod.state.phase === 'ended' ? pod.state.endedAt : undefined, pod, api.now());
  const good = { ...run, at, image: pod.image };
  return isCluster
    ? { ...good, results: leaveToObjects(results, pod.leftToObjects) }
    : { ...good, results, kubelet: output.kubelet };
}
