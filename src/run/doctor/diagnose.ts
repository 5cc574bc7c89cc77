import { readTemplate, type Template } from '../../collect/cluster/template.js';
import type { CronJob } from '../../collect/cluster/workloads.js';
import { hasStatus } from '../../core/kube/api.js';
import { cronJobs } from '../../core/kube/collections.js';
import { clockTolerance } from '../../core/model/clock.js';
import { getErrorMessage } from '../../core/model/errors.js';
import { clusterTemplateName } from '../../core/model/names.js';
import { clusterNodeName } from '../../core/model/node.js';
import { checkAdmission } from './checks/admission.js';
import { checkCapacity, checkClusterCapacity, formatSeconds } from './checks/capacity.js';
import { checkKarpenter } from './checks/karpenter.js';
import { checkNetworkPolicy } from './checks/network-policy.js';
import { checkNodes, checkPlatform, checkReadOnlyHosts, listNodes } from './checks/nodes.js';
import { checkObjects } from './checks/objects.js';
import { checkPermissions } from './checks/permissions.js';
import { checkDaemonSet } from './checks/scanner-pod.js';
import {
  checkBenchmark,
  checkClusterTemplate,
  checkNodeTemplate,
  checkWithoutHost,
} from './checks/templates.js';
import { fail, fileUnder, ok, warn, type Diagnosis, type DoctorContext, type Findings } from './diagnosis.js';

/** Finds what would keep scans from working, and changes nothing. Never throws. */
export async function diagnose(context: DoctorContext): Promise<Diagnosis[]> {
  const { api, options, namespace, signal } = context;
  let version: string;
  try {
    const call = { signal, retries: 1, timeoutMs: 10_000 };
    version = (await api.request<{ gitVersion: string }>('GET', '/version', call)).gitVersion;
  } catch (error) {
    const hint = hasStatus(error, 401, 403)
      ? 'Log in again, or get a new kubeconfig.'
      : 'Check that the API server can be reached from here, and that --kubeconfig and --context name the right one.';
    return fileUnder('connection', fail(getErrorMessage(error), hint));
  }
  const diagnoses = fileUnder('connection', ok(`Kubernetes ${version} at ${api.server}.`));

  async function run(check: string, find: () => Findings | Promise<Findings>): Promise<void> {
    try {
      diagnoses.push(...fileUnder(check, await find()));
    } catch (error) {
      const hint = hasStatus(error, 403) ? 'Grant the permissions named above.' : 'Try again.';
      if (!signal.aborted) diagnoses.push({ check, ...warn(`Not checked: ${getErrorMessage(error)}`, hint) });
    }
  }
  const read = (name: string): Promise<CronJob | undefined> => api.get(cronJobs(namespace), name, { signal });

  let cronJob: CronJob | undefined;
  let template: Template | undefined;
  let clusterTemplate: Template | undefined;
  let nodes = context.nodes?.filter(({ name }) => name !== clusterNodeName);

  await run('clock', () => checkClock(api.clockSkew));
  await run('permissions', () => checkPermissions(context));
  if (options.strategy === 'daemonset') {
    await run('daemonset', () => checkDaemonSet(context));
  } else {
    await run('template', async () => {
      cronJob = await read(options.cronjob);
      template = cronJob && readTemplate(cronJob);
      return checkNodeTemplate(context, template);
    });
    await run('cluster-template', async () => {
      const found = template && (await read(clusterTemplateName(options.cronjob)));
      clusterTemplate = found && readTemplate(found);
      return template && checkClusterTemplate(context, clusterTemplate);
    });
  }
  await run('benchmark', () => template && checkBenchmark(version, template.spec.template.spec));
  await run('objects', () => clusterTemplate && checkObjects(context, clusterTemplate));
  await run('nodes', async () => {
    nodes ??= await listNodes(context, template);
    return [...checkNodes(nodes), checkPlatform(nodes, cronJob), checkReadOnlyHosts(nodes, template)];
  });
  await run('host-access', () => template && checkWithoutHost(context, template));
  await run('network', () => checkNetworkPolicy(context, cronJob));

  const scanned = nodes?.filter(({ skip }) => !skip);
  const [node, cluster] = [scanned?.[0] ?? { name: 'node', uid: '' }, { name: clusterNodeName, uid: '' }];
  await run('admission', () => template && checkAdmission(context, template, node));
  await run('admission', () => clusterTemplate && checkAdmission(context, clusterTemplate, cluster));
  await run('capacity', () => template && scanned && checkCapacity(options, scanned.length));
  await run('capacity', () => clusterTemplate && checkClusterCapacity(context, clusterTemplate));
  await run('karpenter', () => template && nodes && checkKarpenter(context, nodes));
  return diagnoses;
}

/** `skew` is how far this machine is ahead. */
export function checkClock(skew: number | undefined): Findings {
  if (skew === undefined) return undefined;
  if (Math.abs(skew) <= clockTolerance) return ok("This machine's clock agrees with the API server's.");
  return warn(
    `This machine's clock is ${formatSeconds(Math.round(Math.abs(skew) / 1000))} ${skew > 0 ? 'ahead of' : 'behind'} the API server's. Results go by the API server's; logs and certificates do not.`,
    'Synchronise whichever is wrong with NTP.',
  );
}
