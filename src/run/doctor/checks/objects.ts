import type { Template } from '../../../collect/cluster/template.js';
import { leftToObjectsAnnotation } from '../../../core/model/offender.js';
import { needsToCheckObjects } from '../../install/object-needs.js';
import { fail, ok, warn, type Finding, type Patient } from '../diagnosis.js';
import { lackedFor } from './permissions.js';

/** Whether the policy controls are decided from the cluster's objects, by kube-bench, or by neither. */
export async function checkObjects(patient: Patient, clusterTemplate: Template): Promise<Finding[]> {
  const { objectChecks } = patient.options;
  const unmeasured = leavesToObjects(clusterTemplate)
    ? `CronJob "${clusterTemplate.name}" skips the audits that object checks replace, so those controls are ERROR.`
    : undefined;
  const giveBack = "set the chart's config.objectChecks to off, or run bootstrap with --object-checks off";

  if (objectChecks === 'off') {
    return [
      unmeasured
        ? fail(`Object checks are off, but ${unmeasured}`, `Turn them on, or ${giveBack}.`)
        : ok('Object checks are off, so kube-bench decides the policy controls and names no offender.'),
    ];
  }
  const lacked = (await Promise.all(needsToCheckObjects.map((need) => lackedFor(patient, need)))).flat();
  if (lacked.length === 0) return [ok("The policy controls are decided from the cluster's objects.")];

  const cause = `To check the cluster's objects, this account lacks ${lacked.join(', and ')}.`;
  const grant = `Upgrade the chart; for a person, run: kube-bench-exporter kubeconfig --profile ops -n ${patient.namespace}`;
  if (unmeasured) return [fail(`${cause} ${unmeasured}`, `${grant}. Or ${giveBack}.`)];
  const missed =
    'Without that no offender is named, KubeBenchNewOffender never fires, most policy controls stay manual, ' +
    'and kube-bench passes privileged init containers and grants to everyone.';
  return [(objectChecks === 'on' ? fail : warn)(`${cause} ${missed}`, grant)];
}

export function leavesToObjects({ spec }: Template): boolean {
  return Boolean(spec.template.metadata?.annotations?.[leftToObjectsAnnotation]);
}
