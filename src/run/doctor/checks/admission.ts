import type { Template } from '../../../collect/cluster/template.js';
import { buildJob, buildPod, type ScanPlan } from '../../../collect/strategies/scan-object.js';
import { hasStatus, type Collection, type KubeError, type KubeObject } from '../../../core/kube/api.js';
import { jobs, namespaces, pods } from '../../../core/kube/collections.js';
import { formatAdmitCommand, podSecurityLabel } from '../../install/labels.js';
import { fail, ok, warn, type DoctorContext, type DoctorFinding, type Findings } from '../diagnosis.js';
import { isAllowed, mayUse } from './access.js';

const withoutHost =
  "or, to scan with no hostPID, host mount or root on Kubernetes 1.33 or later, set the chart's scanner.hostAccess: false, or run bootstrap with --no-host-access.";

/** Has the API server judge what a scan would create, without creating it. */
export async function checkAdmission(
  context: DoctorContext,
  template: Template,
  node: ScanPlan['node'],
): Promise<Findings> {
  const { options, namespace } = context;
  const plan = { cronjob: options.cronjob, template, node, timeout: options.jobTimeout };
  const { hostPID = false } = template.spec.template.spec;
  const what = `of CronJob "${template.name}"`;

  const job = options.strategy === 'job' ? await dryRun(context, jobs(namespace), buildJob(plan)) : 'untried';
  if (typeof job !== 'string')
    return explainRefusal(namespace, `A Job ${what} is refused: ${job.message}`, hostPID);
  const pod = await dryRun(context, pods(namespace), buildPod(plan));
  if (typeof pod !== 'string')
    return explainRefusal(namespace, `A pod ${what} is refused: ${pod.message}`, hostPID);
  if (pod === 'admitted') return ok(`A pod ${what} is admitted.`);

  const level = hostPID ? await readPodSecurityLevel(context) : undefined;
  if (level && level !== 'privileged') {
    const message = `Namespace "${namespace}" enforces Pod Security level "${level}", which refuses pods ${what}.`;
    return fail(message, `Run: ${formatAdmitCommand(namespace)}; ${withoutHost}`);
  }
  if (job === 'untried') return undefined;
  return ok(`A Job ${what} is admitted. Its pod was not tried: this account may not create pods.`);
}

async function dryRun(
  context: DoctorContext,
  collection: Collection,
  object: KubeObject,
): Promise<'admitted' | 'untried' | KubeError> {
  const { api, signal } = context;
  if (!(await mayUse(context, 'create', collection))) return 'untried';
  try {
    await api.create(collection, object, { signal, query: { dryRun: 'All' } });
    return 'admitted';
  } catch (error) {
    // Only storage, which comes after admission, knows that this node's scan is running now.
    if (hasStatus(error, 409)) return 'admitted';
    if (hasStatus(error, 400, 403, 422)) return error;
    throw error;
  }
}

/** `said` holds the API server's words. */
export function explainRefusal(namespace: string, said: string, hasHostAccess: boolean): DoctorFinding {
  const refuse = (hint: string): DoctorFinding =>
    fail(said, hasHostAccess ? `${hint}; ${withoutHost}` : hint);
  if (said.includes('violates PodSecurity')) return refuse(`Run: ${formatAdmitCommand(namespace)}`);
  if (said.includes('exceeded quota')) {
    return warn(
      said,
      `Raise the ResourceQuota of namespace "${namespace}", or lower --concurrency: up to twice as many pods may exist.`,
    );
  }
  if (said.includes('looking up service account')) {
    return fail(said, 'Create that service account: upgrade the chart, or run bootstrap again.');
  }
  return refuse(
    'Fix the template, or exempt scan pods from that policy (docs/install.md lists what they need)',
  );
}

async function readPodSecurityLevel(context: DoctorContext): Promise<string | undefined> {
  const { api, namespace: name, signal } = context;
  if (!(await isAllowed(context, { verb: 'get', group: '', resource: 'namespaces', name }, name)))
    return undefined;
  return (await api.get<KubeObject>(namespaces, name, { signal }))?.metadata.labels?.[podSecurityLabel];
}
