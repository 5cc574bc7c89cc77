import type { Template } from '../../../collect/cluster/template.js';
import { scannerOf } from '../../../collect/cluster/workloads.js';
import { isClusterTarget } from '../../../core/model/control.js';
import { clusterTemplateName } from '../../../core/model/names.js';
import { fail, ok, warn, type Finding, type Patient } from '../diagnosis.js';
import { forcedTargets, nodePodFaults, outputFaults } from './scanner-pod.js';

export function checkNodeTemplate(
  { options, namespace }: Patient,
  template: Template | undefined,
): Finding[] {
  if (!template) {
    return [
      fail(
        `CronJob "${options.cronjob}" not found in namespace "${namespace}".`,
        `Name another with --namespace and --cronjob, install the chart, or run: kube-bench-exporter bootstrap -n ${namespace}`,
      ),
    ];
  }
  return judged(template, nodePodFaults(`CronJob "${template.name}"`, template.spec.template.spec));
}

export function checkClusterTemplate({ options }: Patient, template: Template | undefined): Finding[] {
  const what = `CronJob "${clusterTemplateName(options.cronjob)}"`;
  if (!template) return [ok(`There is no ${what}, so cluster-wide checks are left to the node pods.`)];

  const pod = template.spec.template.spec;
  const faults = outputFaults(what, pod);
  if (!(forcedTargets(pod)?.every(isClusterTarget) ?? false)) {
    faults.push(
      warn(
        `${what} also runs checks that are about a node.`,
        'Give it the arguments: run --targets policies --json',
      ),
    );
  }
  return judged(template, faults);
}

function judged({ name, namespace, suspended, spec }: Template, faults: Finding[]): Finding[] {
  if (!suspended) {
    faults.push(
      warn(
        `CronJob "${name}" is not suspended, so Kubernetes also starts Jobs from it that nobody reads.`,
        `Run: kubectl -n ${namespace} patch cronjob ${name} -p '{"spec":{"suspend":true}}'`,
      ),
    );
  }
  return faults.length > 0 ? faults : [ok(`CronJob "${name}" runs ${scannerOf(spec.template.spec).image}.`)];
}
