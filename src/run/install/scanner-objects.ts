import { stringify } from 'yaml';
import { clusterTemplateName, productName, scannerContainer } from '../../core/model/names.js';
import { buildKubeconfig } from './kubeconfig.js';
import { buildOwnLabels } from './labels.js';
import { probeNames, readKubeletConfig } from './node-command.js';
import { platformLabel, platforms, type PlatformName } from './platforms.js';
import { buildAccountObjects, type Manifest, type RbacRule } from './rbac.js';
import { buildClusterPod, buildNodePod, type NodePodChoices, type ScannerPod } from './scanner-pods.js';

export interface Scanners extends NodePodChoices {
  readonly namespace: string;
  readonly cronjob: string;
  readonly platform: PlatformName;
  readonly image: string;
  /** Left out, kube-bench chooses. */
  readonly benchmark?: string;
  /** False leaves the policy controls to kube-bench. */
  readonly objectChecks?: boolean;
}

/** On the node template, so that the next `bootstrap` leaves these probes off too. */
export const omittedProbesAnnotation = `${productName}/omitted-probes`;

type ScannerRole = 'node' | 'cluster';

const credentials = '/var/run/secrets/kubernetes.io/serviceaccount';

/** Given --as, as in controls 5.1.2 and 5.1.4, kubectl ignores the pod's credentials unless a kubeconfig names them. */
const kubectlConfig = buildKubeconfig({
  clusterName: 'pod',
  cluster: { server: 'https://kubernetes.default.svc', 'certificate-authority': `${credentials}/ca.crt` },
  userName: 'pod',
  user: { tokenFile: `${credentials}/token` },
});

/** Both templates, each after what it needs. A test holds them equal to the chart's. */
export function buildScannerObjects(scanners: Scanners): Manifest[] {
  const { namespace, cronjob, benchmark, objectChecks = true } = scanners;
  const platform = platforms[scanners.platform];
  const detection = benchmark ? [] : platform.detectionRules;
  const knowsIds = !benchmark || new RegExp(platform.withObjectChecks.benchmarks).test(benchmark);
  const { skips, auditRules } =
    objectChecks && knowsIds ? platform.withObjectChecks : { ...platform, skips: [] };
  const nodeRules = scanners.kubeletConfig === false ? detection : [...detection, readKubeletConfig];
  const configMap = `${cronjob}-kubectl`;

  function buildAccount(role: ScannerRole, clusterRules: readonly RbacRule[]): Manifest[] {
    const labels = buildOwnLabels(`${role}-scanner`);
    return buildAccountObjects({ name: `${cronjob}-${role}`, namespace, labels, clusterRules });
  }

  return [
    ...buildAccount('node', nodeRules),
    buildTemplate(scanners, 'node', buildNodePod(platform, scanners)),
    ...buildAccount('cluster', [...detection, ...auditRules]),
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: configMap, namespace, labels: buildOwnLabels('cluster-scanner') },
      data: { config: stringify(kubectlConfig) },
    },
    buildTemplate(scanners, 'cluster', buildClusterPod(platform, configMap, skips)),
  ];
}

function buildTemplate(scanners: Scanners, role: ScannerRole, own: ScannerPod): Manifest {
  const { namespace, cronjob, platform, image, benchmark = findNewestBenchmark(scanners) } = scanners;
  const labels = { 'app.kubernetes.io/name': 'kube-bench', 'app.kubernetes.io/component': `${role}-scanner` };
  const scanner = {
    name: scannerContainer,
    image,
    imagePullPolicy: 'IfNotPresent',
    command: ['kube-bench'],
    args: [...own.args, ...(benchmark ? ['--benchmark', benchmark] : [])],
    ...own.container,
    volumeMounts: [...own.mounts, { name: 'tmp', mountPath: '/tmp' }],
  };
  const pod = {
    // A sidecar would outlive the scan, and a scan is no reason to keep a node.
    metadata: {
      labels: { ...labels, 'sidecar.istio.io/inject': 'false', 'kuma.io/sidecar-injection': 'disabled' },
      annotations: {
        ...own.annotations,
        'linkerd.io/inject': 'disabled',
        'consul.hashicorp.com/connect-inject': 'false',
        'cluster-autoscaler.kubernetes.io/safe-to-evict': 'true',
      },
    },
    spec: {
      restartPolicy: 'Never',
      serviceAccountName: `${cronjob}-${role}`,
      enableServiceLinks: false,
      terminationGracePeriodSeconds: 5,
      ...own.pod,
      containers: [scanner],
      volumes: [...own.volumes, { name: 'tmp', emptyDir: {} }],
    },
  };
  const omitted = probeNames.filter((name) => scanners[name] === false);
  return {
    apiVersion: 'batch/v1',
    kind: 'CronJob',
    metadata: {
      name: role === 'node' ? cronjob : clusterTemplateName(cronjob),
      namespace,
      labels: { ...buildOwnLabels(`${role}-scanner`), [platformLabel]: platform },
      ...(role === 'node' && { annotations: { [omittedProbesAnnotation]: omitted.join() } }),
    },
    spec: {
      suspend: true,
      schedule: '0 0 1 1 *',
      jobTemplate: { metadata: { labels }, spec: { backoffLimit: 0, template: pod } },
    },
  };
}

function findNewestBenchmark({ platform, image, version = '' }: Scanners): string | undefined {
  const newest = platforms[platform].newestBenchmark;
  return newest && image.includes(newest.tag) && new RegExp(newest.versions).test(version)
    ? newest.name
    : undefined;
}
