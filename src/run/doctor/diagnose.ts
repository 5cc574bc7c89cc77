import { readTemplate, type Template } from '../../collect/cluster/template.js';
import type { CronJob } from '../../collect/cluster/workloads.js';
import { hasStatus } from '../../core/kube/api.js';
import { cronJobs } from '../../core/kube/collections.js';
import { messageOf } from '../../core/model/errors.js';
import { clusterTemplateName } from '../../core/model/names.js';
import { clusterNodeName } from '../../core/model/node.js';
import { checkAdmission } from './checks/admission.js';
import { checkCapacity, checkClusterCapacity } from './checks/capacity.js';
import { checkDaemonSet } from './checks/daemonset.js';
import { checkNodes, checkPlatform, listNodes } from './checks/nodes.js';
import { checkPermissions } from './checks/permissions.js';
import { checkClusterTemplate, checkNodeTemplate } from './checks/templates.js';
import { fail, ok, warn, type Diagnosis, type Finding, type Patient } from './diagnosis.js';

export type { Diagnosis } from './diagnosis.js';

/** Finds what would keep scans from working, and changes nothing. Never throws. */
export async function diagnose(patient: Patient): Promise<Diagnosis[]> {
  const { api, options, namespace, signal } = patient;
  const diagnoses: Diagnosis[] = [{ check: 'connection', ...(await checkConnection(patient)) }];
  if (diagnoses[0]?.level === 'fail') return diagnoses;

  const run = async (check: string, find: () => Finding[] | Promise<Finding[]>): Promise<void> => {
    try {
      diagnoses.push(...(await find()).map((finding) => ({ check, ...finding })));
    } catch (error) {
      const cure = hasStatus(error, 403) ? 'Grant the permissions named above.' : 'Try again.';
      if (!signal.aborted) diagnoses.push({ check, ...warn(`Not checked: ${messageOf(error)}`, cure) });
    }
  };
  const read = (name: string): Promise<CronJob | undefined> => api.get(cronJobs(namespace), name, { signal });

  let cronJob: CronJob | undefined;
  let template: Template | undefined;
  let clusterTemplate: Template | undefined;
  let nodes = patient.nodes?.filter(({ name }) => name !== clusterNodeName);

  await run('permissions', () => checkPermissions(patient));
  if (options.strategy === 'daemonset') {
    await run('daemonset', () => checkDaemonSet(patient));
  } else {
    await run('template', async () => {
      cronJob = await read(options.cronjob);
      template = cronJob && readTemplate(cronJob);
      return checkNodeTemplate(patient, template);
    });
    await run('cluster-template', async () => {
      const found = template && (await read(clusterTemplateName(options.cronjob)));
      clusterTemplate = found && readTemplate(found);
      return template ? checkClusterTemplate(patient, clusterTemplate) : [];
    });
  }
  await run('nodes', async () => {
    nodes ??= await listNodes(patient, template);
    return [...checkNodes(nodes), ...checkPlatform(nodes, cronJob)];
  });

  const scanned = nodes?.filter(({ skip }) => !skip);
  await run('admission', () => checkAdmission(patient, template, scanned?.[0] ?? { name: 'node', uid: '' }));
  await run('admission', () => checkAdmission(patient, clusterTemplate));
  await run('capacity', () => (template && scanned ? checkCapacity(options, scanned.length) : []));
  await run('capacity', () => (clusterTemplate ? checkClusterCapacity(patient, clusterTemplate) : []));
  return diagnoses;
}

async function checkConnection({ api, signal }: Patient): Promise<Finding> {
  try {
    const { gitVersion } = await api.request<{ gitVersion: string }>('GET', '/version', {
      signal,
      retries: 1,
      timeoutMs: 10_000,
    });
    return ok(`Kubernetes ${gitVersion} at ${api.server}.`);
  } catch (error) {
    return fail(
      messageOf(error),
      hasStatus(error, 401, 403)
        ? 'Log in again, or get a new kubeconfig.'
        : 'Check that the API server can be reached from here, and that --kubeconfig and --context name the right one.',
    );
  }
}
