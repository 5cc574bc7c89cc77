import { stringify } from 'yaml';
import { describeNode, type NodeObject } from '../../collect/cluster/describe-node.js';
import type { CronJob } from '../../collect/cluster/workloads.js';
import type { KubeApi } from '../../core/kube/api.js';
import { buildPath, cronJobs, namespaces, nodes } from '../../core/kube/collections.js';
import { connect } from '../../core/kube/connect.js';
import { UsageError } from '../../core/model/errors.js';
import { anchorLabel, anchorName, leaseName } from '../../core/model/names.js';
import { buildOwnLabels, formatAdmitCommand, isOurs, podSecurityLabel } from '../install/labels.js';
import { forgoesHostAccess, probeNames } from '../install/node-command.js';
import { detectPlatform, platformLabel, platformNames, type PlatformName } from '../install/platforms.js';
import { buildProfileObjects, profileNames } from '../install/profiles.js';
import type { Manifest } from '../install/rbac.js';
import { Reconciler } from '../install/reconcile.js';
import { buildScannerObjects, omittedProbesAnnotation, type Scanners } from '../install/scanner-objects.js';
import type { CommandContext } from './definitions.js';

type InstallationName = Pick<Scanners, 'namespace' | 'cronjob'>;

/** A CronJob's name may have 52 characters, and the second template's adds "-cluster". */
const maxNameLength = 44;
/** kubectl reads YAML 1.1, in which more bare words than "true" are booleans. */
const yamlStyle = { aliasDuplicateObjects: false, version: '1.1' } as const;

export async function run({ options, flags, signal }: CommandContext<'bootstrap'>): Promise<void> {
  const { dryRun, remove, ...chosen } = flags;
  if (options.cronjob.length > maxNameLength) {
    throw new UsageError(
      `--cronjob may have at most ${maxNameLength} characters here, to leave room for "-cluster".`,
    );
  }
  const api = await connect(options).catch((error: unknown) => {
    // The YAML can be had without a cluster.
    if (dryRun && !remove && !options.kubeconfig && !options.context) return undefined;
    throw error;
  });
  const place = {
    namespace: options.namespace ?? api?.defaultNamespace ?? 'kube-system',
    cronjob: options.cronjob,
  };
  const reconciler = api && new Reconciler(api, signal, console.log);
  if (reconciler && remove) return uninstall(reconciler, place, dryRun);

  // A flag that was not given has no key, so the last choice stands.
  const choices = { ...(api && (await findLastChoices(api, place, signal))), ...chosen };
  const { hostAccess = true, kubeletConfig = true } = choices;
  if (!hostAccess && !kubeletConfig)
    throw new UsageError(
      'With neither host access nor a kubelet to ask, a worker cannot be measured. Give --kubelet-config or --host-access.',
    );
  const platform = choices.platform ?? (api ? await findPlatform(api, signal) : 'generic');
  const version = (await api?.request<{ gitVersion: string }>('GET', '/version', { signal }))?.gitVersion;
  const objectChecks = options.objectChecks !== 'off';
  const scanners = buildScannerObjects({ ...place, ...choices, platform, objectChecks, version });
  await reconciler?.refuseForeign(
    scanners,
    'Scan with them as they are, or choose another --namespace or --cronjob.',
  );

  const namespace = buildNamespace(place.namespace, hostAccess);
  const found = await reconciler?.find(namespace);
  const isOurNamespace = api !== undefined && (!found || isOurs(found));
  const objects = [...(isOurNamespace ? [namespace] : []), ...scanners, ...buildStoreObjects(place)];
  if (reconciler && !dryRun) {
    await reconciler.ensure(objects);
    await reconciler.remove(listLeftOverObjects(place, scanners));
    const cronjob = place.cronjob === 'kube-bench' ? '' : ` --cronjob ${place.cronjob}`;
    console.log(
      `\nSet up for platform ${platform}${hostAccess ? '' : ', without host access'}. Next: kube-bench-exporter scan -n ${place.namespace}${cronjob}`,
    );
  } else {
    process.stdout.write(objects.map((object) => stringify(object, yamlStyle)).join('---\n'));
  }
  if (hostAccess && !isOurNamespace && found?.metadata.labels?.[podSecurityLabel] !== 'privileged') {
    console.error(
      `Scan pods need hostPID and hostPath. Where Pod Security refuses them, add --no-host-access, or run:\n  ${formatAdmitCommand(place.namespace)}`,
    );
  }
}

async function uninstall(reconciler: Reconciler, place: InstallationName, dryRun: boolean): Promise<void> {
  if ((await reconciler.remove(listEveryObject(place), dryRun)) === 0)
    console.log(`Namespace "${place.namespace}" holds nothing that bootstrap made for "${place.cronjob}".`);
  if (!dryRun && (await reconciler.owned([buildNamespace(place.namespace)])).length > 0) {
    console.log(
      `\nThe namespace stays, as it may hold other things. To remove it: kubectl delete namespace ${place.namespace}`,
    );
  }
}

function buildNamespace(name: string, hostAccess = true): Manifest {
  const labels = {
    ...buildOwnLabels('namespace'),
    [podSecurityLabel]: hostAccess ? 'privileged' : 'restricted',
  };
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } };
}

/** With the anchor, everyone keeps results in the cluster, and sees the same. With the Lease, only one daemon leads. */
function buildStoreObjects({ namespace, cronjob }: InstallationName): Manifest[] {
  const labels = buildOwnLabels('store');
  const anchor = { name: anchorName(cronjob), namespace, labels: { ...labels, [anchorLabel]: cronjob } };
  const lease = { name: leaseName(cronjob), namespace, labels };
  return [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: anchor },
    { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: lease },
  ];
}

/** What an earlier run, for another platform or benchmark, may have made besides `wanted`. */
function listLeftOverObjects(place: InstallationName, wanted: readonly Manifest[]): Manifest[] {
  return listEveryScannerObject(place).filter(
    ({ kind, metadata }) => !wanted.some((one) => one.kind === kind && one.metadata.name === metadata.name),
  );
}

/** All that `bootstrap` and `kubeconfig` may have made, less the namespace. */
export function listEveryObject(place: InstallationName): Manifest[] {
  const widest = { cronjob: place.cronjob, strategy: 'job', objectChecks: 'on' } as const;
  const profiles = profileNames.flatMap((profile) => buildProfileObjects(profile, place.namespace, widest));
  return [...buildStoreObjects(place), ...listEveryScannerObject(place), ...profiles];
}

/** What the last run chose. If its template is gone, our namespace's label still tells of host access. */
async function findLastChoices(
  api: KubeApi,
  { namespace, cronjob }: InstallationName,
  signal: AbortSignal,
): Promise<Partial<Scanners>> {
  const template = await api.get<CronJob>(cronJobs(namespace), cronjob, { signal });
  if (template) {
    const { labels, annotations } = template.metadata;
    const omitted = annotations?.[omittedProbesAnnotation]?.split(',') ?? [];
    return {
      platform: platformNames.find((name) => name === labels?.[platformLabel]),
      hostAccess: !forgoesHostAccess(template.spec.jobTemplate.spec.template.spec),
      ...Object.fromEntries(probeNames.map((name) => [name, !omitted.includes(name)])),
    };
  }
  const found = await api.get<Manifest>(namespaces, namespace, { signal });
  return {
    hostAccess: !found || !isOurs(found) || found.metadata.labels?.[podSecurityLabel] !== 'restricted',
  };
}

async function findPlatform(api: KubeApi, signal: AbortSignal): Promise<PlatformName> {
  const query = { limit: '20' };
  const { items } = await api.request<{ items: NodeObject[] }>('GET', buildPath(nodes), { signal, query });
  const detected = items.map((node) => detectPlatform(describeNode(node, [])));
  return detected.find((name) => name !== 'generic') ?? 'generic';
}

/** No platform has an object that `aks` lacks. */
function listEveryScannerObject(place: InstallationName): Manifest[] {
  return buildScannerObjects({ ...place, platform: 'aks', image: '', objectChecks: false });
}
