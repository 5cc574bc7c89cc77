import type { Template } from '../../../collect/cluster/template.js';
import { clusterNodeName } from '../../../core/model/node.js';
import type { ClusterView } from '../../../decide/view/cluster-view.js';
import { listObjectFindings } from '../../../show/analysis/namespace-view.js';
import { listNeeds } from '../../install/needs.js';
import { fail, ok, warn, type DoctorContext, type DoctorFinding, type Findings } from '../diagnosis.js';
import { describeMissingRights } from './permissions.js';

const missed =
  'So no offender is named, KubeBenchNewOffender never fires, most policy controls stay manual, ' +
  'and kube-bench passes privileged init containers and grants to everyone.';

/** Whether the policy controls are decided from the cluster's objects, by kube-bench, or by neither. */
export async function checkObjects(
  context: DoctorContext,
  clusterTemplate: Template,
): Promise<DoctorFinding> {
  const { objectChecks } = context.options;
  const unmeasured = clusterTemplate.leavesToObjects
    ? `CronJob "${clusterTemplate.name}" skips the audits that object checks replace, so those controls are ERROR.`
    : undefined;
  const giveBack = "set the chart's config.objectChecks to off, or run bootstrap with --object-checks off";

  if (objectChecks === 'off') {
    return unmeasured
      ? fail(`Object checks are off, but ${unmeasured}`, `Turn them on, or ${giveBack}.`)
      : ok('Object checks are off, so kube-bench decides the policy controls and names no offender.');
  }
  const needs = listNeeds(context.options, ["check the cluster's objects"]);
  const lacked = (await Promise.all(needs.map((need) => describeMissingRights(context, need)))).flat();
  if (lacked.length === 0)
    return ok("This account may decide the policy controls from the cluster's objects.");

  const cause = `To check the cluster's objects, this account lacks ${lacked.join(', and ')}.`;
  const grant = `Upgrade the chart; for a person, run: kube-bench-exporter kubeconfig --profile ops -n ${context.namespace}`;
  if (unmeasured) return fail(`${cause} ${unmeasured}`, `${grant}. Or ${giveBack}.`);
  return (objectChecks === 'on' ? fail : warn)(`${cause} ${missed}`, grant);
}

/** Whoever runs `doctor` may have rights that the exporter lacks. The stored results show that. */
export function checkStoredObjects(view: Pick<ClusterView, 'nodes'>): Findings {
  const cluster = view.nodes.find(({ name }) => name === clusterNodeName);
  const hasPolicies = cluster?.findings.some(({ control }) => control.target === 'policies');
  if (!hasPolicies || listObjectFindings(view).length > 0) return undefined;
  return warn(
    `The stored policy controls were not decided from the cluster's objects. ${missed}`,
    "Upgrade the chart, which grants the exporter the rights. To see what it lacks, run doctor in the exporter's pod.",
  );
}
