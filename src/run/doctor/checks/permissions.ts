import pMap from 'p-map';
import { configMaps } from '../../../core/kube/collections.js';
import { groupBy } from '../../../core/model/maps.js';
import { anchorName } from '../../../core/model/names.js';
import { listNeeds, type Need, type Purpose } from '../../install/needs.js';
import type { RbacRule } from '../../install/rbac.js';
import { fail, ok, warn, type DoctorContext, type DoctorFinding } from '../diagnosis.js';
import { isAllowed, listOwnRules, type Permission } from './access.js';

/** Scans go on without these. */
const optional: Purpose[] = ['write policy reports', 'post Events on Nodes (--node-events)'];

export async function checkPermissions(context: DoctorContext): Promise<DoctorFinding[]> {
  const [needed, granted] = await Promise.all([listOwnNeeds(context), listOwnRules(context)]);
  const findings: DoctorFinding[] = [];
  for (const need of needed) {
    const [lacked] = await describeMissingRights(context, need, granted);
    if (!lacked) continue;
    findings.push(
      (optional.includes(need.purpose) ? warn : fail)(
        `To ${need.purpose}, this account lacks ${lacked}.`,
        `Grant that in a ${need.scope === 'cluster' ? 'ClusterRole' : 'Role'}. The chart does so for the exporter; for a person, run: kube-bench-exporter kubeconfig --profile ops -n ${context.namespace}`,
      ),
    );
  }
  if (findings.length > 0) return findings;
  // Not `Intl.ListFormat`: the daemon runs this as it starts, and would wait for the locales to load.
  const purposes = needed.map(({ purpose }) => purpose);
  const last = purposes.splice(-1);
  return [ok(`This account may ${[purposes.join(', '), ...last].filter(Boolean).join(' and ')}.`)];
}

/** Nothing, or one phrase: `get on pods/log in namespace "audit"`. `granted` is of the exporter's namespace. */
export async function describeMissingRights(
  context: DoctorContext,
  { scope, rules }: Need,
  granted: readonly Partial<RbacRule>[] = [],
): Promise<string[]> {
  const namespace = { namespace: context.namespace, default: 'default', cluster: undefined }[scope];
  // One review of the namespace answers most. It may be incomplete, so what it lacks is asked singly.
  const doubtful = rules
    .flatMap(listPermissions)
    .filter((one) => scope !== 'namespace' || !granted.some((rule) => grants(rule, one)));
  const answers = await pMap(doubtful, (one) => isAllowed(context, one, namespace), { concurrency: 4 });
  const missing = doubtful.filter((_, index) => !answers[index]);
  if (missing.length === 0) return [];
  return [`${describe(missing)} ${namespace ? `in namespace "${namespace}"` : 'cluster-wide'}`];
}

async function listOwnNeeds({ api, options, namespace, signal, serving }: DoctorContext): Promise<Need[]> {
  const hasAnchor = (): Promise<boolean> =>
    api.get(configMaps(namespace), anchorName(options.cronjob), { signal }).then(Boolean, () => false);
  const inCluster = options.store === 'cluster' || (options.store === 'auto' && (await hasAnchor()));
  return listNeeds(options, [
    'know the nodes',
    'read the templates',
    'scan',
    inCluster && 'read stored results',
    inCluster && 'store results',
    (options.leaderElect || (serving && inCluster)) && 'elect a leader',
    options.tls === 'self-signed' && 'keep the certificate',
    options.auth === 'kubernetes' && 'check bearer tokens',
    options.policyReports && 'write policy reports',
    serving && options.nodeEvents && 'post Events on Nodes (--node-events)',
  ]);
}

function listPermissions({ apiGroups, resources, verbs, resourceNames }: RbacRule): Permission[] {
  const [group = ''] = apiGroups;
  return resources.flatMap((resource) =>
    verbs.flatMap((verb) => (resourceNames ?? [undefined]).map((name) => ({ verb, group, resource, name }))),
  );
}

function grants(rule: Partial<RbacRule>, { verb, group, resource, name = '' }: Permission): boolean {
  const holds = (list: string[] | undefined, value: string): boolean =>
    list?.some((one) => one === '*' || one === value) ?? false;
  return (
    holds(rule.verbs, verb) &&
    holds(rule.apiGroups, group) &&
    holds(rule.resources, resource) &&
    (!rule.resourceNames?.length || rule.resourceNames.includes(name))
  );
}

/** `create, delete on jobs.batch; list on pods, roles.rbac.authorization.k8s.io`. */
function describe(permissions: readonly Permission[]): string {
  const kinds = groupBy(permissions, ({ group, resource }) => (group ? `${resource}.${group}` : resource));
  return [...groupBy(kinds, ([, some]) => [...new Set(some.map(({ verb }) => verb))].join(', '))]
    .map(([verbs, alike]) => `${verbs} on ${alike.map(([kind]) => kind).join(', ')}`)
    .join('; ');
}
