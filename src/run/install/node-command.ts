// The node template's command. `bootstrap` reads this; chart/files/node-command.yaml is generated from it.

import type { V1PodSpec } from '@kubernetes/client-node';
import { findScanner } from '../../collect/cluster/workloads.js';
import { logFilter } from '../../collect/redact/log-filter.js';
import { noHostAccess } from '../../core/model/attempt.js';
import { hostProbe } from '../../decide/sources/host/probe.js';
import { configzProbe } from '../../decide/sources/kubelet/probe.js';
import { rule } from './rbac.js';

/** Never `nodes/proxy`, which kubelets before 1.33 want instead: it runs commands in any container. */
export const readKubeletConfig = rule('', ['nodes/configz'], ['get']);

export const kubeletAddress = [
  { name: 'HOST_IP', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } },
  { name: 'NODE_NAME', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } },
  { name: 'KUBELET_PORT', value: '10250' },
];

/** Every scan pod holds the command, so its comments are left out. */
const omitComments = (script: string): string => script.replace(/^ *#.*\n/gm, '');

/** Tells our script from a user's own. */
export const plainScan = 'exec kube-bench "$@"\n';

/** Each probe runs beside the others, in a folder of its own, and prints one line. */
const runProbe = (name: string, programs: string, script: string): string => `(
for program in ${programs}; do command -v $program || exit; done >/dev/null
mkdir "$work/${name}" && cd "$work/${name}" || exit
${omitComments(script)}
) </dev/null >"$work/${name}.line" 2>/dev/null &
`;

/** The chart joins the same parts. */
export const commandParts = {
  start: 'if work=$(mktemp -d 2>/dev/null); then\n',
  kubeletConfig: runProbe('configz', 'kubectl jq timeout', configzProbe),
  hostFacts: runProbe('facts', 'jq timeout awk stat', hostProbe),
  end: 'wait\ncat "$work"/*.line\nrm -rf "$work" 2>/dev/null\nfi\n',
  /** Tells the exporter that kube-bench's audits see only their own pod. */
  noHostAccess: `echo '{"host_error":"${noHostAccess}"}'\n`,
  /**
   * Masks secrets in kube-bench's output, and keeps its exit code. Audits look for words such as "kubelet" in the
   * process list, so the `exec` takes this text out of it, and jq starts only when kube-bench has ended.
   */
  scan: `command -v jq >/dev/null || ${plainScan}export LOG_FILTER='${omitComments(logFilter)}'
exec /bin/sh -c 'run=$(kube-bench "$@"); code=$?; printf %s "$run" | jq -Rr "$LOG_FILTER" && exit $code' sh "$@"
`,
};

export const probeNames = ['kubeletConfig', 'hostFacts'] as const;
type Probes = Record<(typeof probeNames)[number], boolean>;

/** Prints a line for each of these sources of facts. */
export function buildProbeScript({ kubeletConfig, hostFacts }: Probes): string {
  const { start, end, ...probes } = commandParts;
  return [start, kubeletConfig ? probes.kubeletConfig : '', hostFacts ? probes.hostFacts : '', end].join('');
}

/** The container's `args` stay kube-bench's own. */
export function buildNodeCommand(probes: Probes, hostAccess = true): string[] {
  if (hostAccess && !probes.kubeletConfig && !probes.hostFacts) return ['kube-bench'];
  const script = hostAccess
    ? buildProbeScript(probes)
    : buildProbeScript({ ...probes, hostFacts: false }) + commandParts.noHostAccess;
  return ['/bin/sh', '-c', script + commandParts.scan, 'kube-bench'];
}

export function forgoesHostAccess(pod: V1PodSpec): boolean {
  return findScanner(pod).command?.some((part) => part.includes(commandParts.noHostAccess)) ?? false;
}
