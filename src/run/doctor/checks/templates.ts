import type { V1PodSpec } from '@kubernetes/client-node';
import { staticPodNamespace } from '../../../collect/cluster/static-pods.js';
import type { Template } from '../../../collect/cluster/template.js';
import { findScanner } from '../../../collect/cluster/workloads.js';
import { pods } from '../../../core/kube/collections.js';
import { isClusterTarget, padNumbers } from '../../../core/model/control.js';
import { clusterTemplateName, staticPodsAnnotation } from '../../../core/model/names.js';
import { explainNewerCluster } from '../../../decide/verdicts/benchmark.js';
import { forgoesHostAccess } from '../../install/node-command.js';
import { scannerImage } from '../../install/platforms.js';
import { fail, ok, warn, type DoctorContext, type DoctorFinding, type Findings } from '../diagnosis.js';
import { mayUse } from './access.js';
import { checkNodePod, checkOutput, listForcedTargets, splitCommand } from './scanner-pod.js';

export function checkNodeTemplate({ options, namespace }: DoctorContext, template?: Template): Findings {
  if (!template) {
    return fail(
      `CronJob "${options.cronjob}" not found in namespace "${namespace}".`,
      `Name another with --namespace and --cronjob, install the chart, or run: kube-bench-exporter bootstrap -n ${namespace}`,
    );
  }
  return judgeTemplate(template, checkNodePod(`CronJob "${template.name}"`, template.spec.template.spec));
}

export function checkClusterTemplate({ options }: DoctorContext, template?: Template): Findings {
  const what = `CronJob "${clusterTemplateName(options.cronjob)}"`;
  if (!template) return ok(`There is no ${what}, so cluster-wide checks are left to the node pods.`);

  const pod = template.spec.template.spec;
  const isForCluster = listForcedTargets(pod)?.every(isClusterTarget);
  const hint = 'Give it the arguments: run --targets policies --json';
  return judgeTemplate(template, [
    checkOutput(what, pod),
    isForCluster ? undefined : warn(`${what} also runs checks that are about a node.`, hint),
  ]);
}

/** Says nothing of a template that has host access. */
export async function checkWithoutHost(context: DoctorContext, { spec }: Template): Promise<Findings> {
  if (!forgoesHostAccess(spec.template.spec)) return undefined;
  const readsStaticPods = spec.template.metadata?.annotations?.[staticPodsAnnotation];
  if (!readsStaticPods || (await mayUse(context, 'list', pods(staticPodNamespace))))
    return ok('Scan pods have no hostPID, no host mount and no root.');
  return fail(
    `To read the control plane's static pods, this account lacks list on pods in namespace "${staticPodNamespace}".`,
    'Grant that in a Role. The chart does so for the exporter.',
  );
}

/** Says nothing once the user has chosen a benchmark, or a later release of kube-bench, whose reach is not known. */
export function checkBenchmark(version: string, pod: V1PodSpec): DoctorFinding | undefined {
  const warning = explainNewerCluster(version);
  // Not `localeCompare`: the daemon runs this, and a collator costs it 2 MiB.
  const padRelease = (image = ''): string => padNumbers(/:v?(\d+\.\d+\.\d+)/.exec(image)?.[1] ?? '');
  const isLater = padRelease(findScanner(pod).image) > padRelease(scannerImage);
  if (!warning || isLater || splitCommand(pod).some((word) => /^--(benchmark|version)\b/.test(word)))
    return undefined;
  return warn(
    warning,
    "Set the chart's scanner.benchmark or scanner.image, or run bootstrap with --benchmark or --image.",
  );
}

function judgeTemplate(template: Template, faults: (DoctorFinding | undefined)[]): Findings {
  const { name, namespace, suspended, spec } = template;
  const notSuspended = warn(
    `CronJob "${name}" is not suspended, so Kubernetes also starts Jobs from it that nobody reads.`,
    `Run: kubectl -n ${namespace} patch cronjob ${name} -p '{"spec":{"suspend":true}}'`,
  );
  if (!suspended) return [...faults, notSuspended];
  return faults.some(Boolean)
    ? faults
    : ok(`CronJob "${name}" runs ${findScanner(spec.template.spec).image}.`);
}
