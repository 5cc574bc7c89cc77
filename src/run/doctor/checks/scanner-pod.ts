import type { V1PodSpec } from '@kubernetes/client-node';
import { controlPlaneLabel } from '../../../collect/cluster/static-pods.js';
import { findScanner, type Pod } from '../../../collect/cluster/workloads.js';
import { buildPath, pods } from '../../../core/kube/collections.js';
import { forgoesHostAccess, plainScan } from '../../install/node-command.js';
import { fail, ok, warn, type DoctorContext, type DoctorFinding, type Findings } from '../diagnosis.js';

const controlPlaneTargets = ['master', 'etcd'];

/** The faults of a pod that scans a node. `what` names where it comes from. */
export function checkNodePod(what: string, pod: V1PodSpec): DoctorFinding[] {
  const faults = forgoesHostAccess(pod) ? [] : [checkHostPid(what, pod), checkTargets(what, pod)];
  return [checkOutput(what, pod), ...faults].filter((fault) => fault !== undefined);
}

function checkHostPid(what: string, pod: V1PodSpec): DoctorFinding | undefined {
  if (pod.hostPID) return undefined;
  return fail(
    `${what} has no hostPID, so kube-bench cannot see the kubelet and reports false FAILs.`,
    "Set hostPID: true in its pod spec, or use the chart's template with scanner.hostAccess: false.",
  );
}

function checkTargets(what: string, pod: V1PodSpec): DoctorFinding | undefined {
  const forced = listForcedTargets(pod)?.filter((target) => controlPlaneTargets.includes(target)) ?? [];
  const onControlPlaneOnly = controlPlaneLabel.test(JSON.stringify([pod.nodeSelector, pod.affinity]));
  if (forced.length === 0 || onControlPlaneOnly) return undefined;
  return warn(
    `${what} runs the targets ${forced.join(' and ')} on every node, which gives workers dozens of false FAILs.`,
    'Run plain "kube-bench --json", with neither "run" nor --targets: it then finds each node\'s targets itself.',
  );
}

export function checkOutput(what: string, pod: V1PodSpec): DoctorFinding | undefined {
  const words = splitCommand(pod);
  if (words.some((word) => word.startsWith('--outputfile')) && !words.includes('cat')) {
    return fail(
      `${what} sends its results to a file, but they are read from the log.`,
      'Remove --outputfile.',
    );
  }
  if (words.includes('--json') || words.includes('--json=true')) return undefined;
  // A script in the image may add the flag itself.
  const { command } = findScanner(pod);
  const level = !command || words.some((word) => /(^|\/)kube-bench$/.test(word)) ? fail : warn;
  return level(
    `${what} does not pass --json, and kube-bench's text cannot be read.`,
    'Add --json to its arguments.',
  );
}

/** Undefined where kube-bench chooses. `run` without --targets runs them all. */
export function listForcedTargets(pod: V1PodSpec): string[] | undefined {
  const words = splitCommand(pod);
  if (!words.includes('run')) return undefined;
  const lists = [...words.join(' ').matchAll(/ (?:--targets|-s)[= ](\S+)/g)];
  if (lists.length === 0) return [...controlPlaneTargets, 'controlplane', 'node', 'policies'];
  return lists.flatMap(([, list = '']) => list.toLowerCase().split(','));
}

/** Looks into `sh -c` too. Our own script only passes its arguments on. */
export function splitCommand(pod: V1PodSpec): string[] {
  const { command = ['kube-bench'], args = [] } = findScanner(pod);
  return [...command, ...args]
    .filter((part) => !part.includes(plainScan))
    .flatMap((part) => part.replace(/["']/g, '').split(/[\s;&|]+/));
}

/** A DaemonSet's pods are alike, so one stands for all. */
export async function checkDaemonSet({ api, options, namespace, signal }: DoctorContext): Promise<Findings> {
  const query = { labelSelector: options.label, limit: '1' };
  const { items } = await api.request<{ items: Pod[] }>('GET', buildPath(pods(namespace)), { signal, query });
  const [pod] = items;
  if (!pod) {
    return fail(
      `No pod in namespace "${namespace}" matches "${options.label}".`,
      'Name your kube-bench pods with --namespace and --label, or use --strategy job.',
    );
  }
  const what = `Pod "${pod.metadata.name}"`;
  const faults = checkNodePod(what, pod.spec);
  return faults.length > 0 ? faults : ok(`${what} matches "${options.label}" and prints JSON.`);
}
