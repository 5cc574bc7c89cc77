import { existsSync, readFileSync } from 'node:fs';
import type { Cluster } from '@kubernetes/client-node';
import type { Options } from '../config/options.js';
import { UsageError } from '../model/errors.js';
import type { KubeApi } from './api.js';
import { KubeConfig } from './client-node.js';
import { listKubeconfigFiles, readKubeconfig } from './kubeconfig.js';

export type KubeconfigOptions = Partial<Pick<Options, 'kubeconfig' | 'context'>> & Pick<Options, 'authMode'>;

type ClusterFacts = Pick<KubeApi, 'server' | 'clusterName' | 'defaultNamespace' | 'certificateAuthority'>;

export interface LocatedCluster extends ClusterFacts {
  readonly config: KubeConfig;
  readonly inPod: boolean;
  /** Reads the same context again, with nothing cached. */
  reread(): Promise<KubeConfig>;
}

const serviceAccount = '/var/run/secrets/kubernetes.io/serviceaccount';

/** Finds the cluster: a kubeconfig where there is one, else the pod's service account below `root`. */
export async function locate(
  { kubeconfig, context, authMode }: KubeconfigOptions,
  root = '',
): Promise<LocatedCluster> {
  if (authMode === 'in_cluster' && (kubeconfig ?? context) !== undefined)
    throw new UsageError('--auth-mode in_cluster reads no kubeconfig. Leave out --kubeconfig and --context.');

  const files = authMode === 'in_cluster' ? [] : listKubeconfigFiles(kubeconfig);
  const inPod = files.length === 0;
  if (inPod && (authMode === 'kubeconfig' || context !== undefined))
    throw new UsageError('No cluster found: there is no ~/.kube/config. Set --kubeconfig or $KUBECONFIG.');
  if (inPod && !(process.env.KUBERNETES_SERVICE_HOST && existsSync(`${root}${serviceAccount}/token`)))
    throw new UsageError(
      authMode === 'in_cluster'
        ? 'No cluster found: this is not a pod with a service account token. Set automountServiceAccountToken, or use --auth-mode kubeconfig.'
        : 'No cluster found: there is no ~/.kube/config, and this is not a pod with a service account token. Set --kubeconfig or $KUBECONFIG, or read saved results with --input.',
    );

  const read = async (name: string | undefined): Promise<KubeConfig> =>
    inPod ? readPodConfig(root) : readKubeconfig(files, name);
  const config = await read(context);
  const cluster = config.getCurrentCluster() as Cluster;
  return {
    config,
    inPod,
    server: cluster.server,
    clusterName: inPod ? '' : cluster.name,
    defaultNamespace: config.contexts[0]?.namespace?.trim() || 'kube-system',
    certificateAuthority: readAuthority(cluster),
    reread: () => read(config.currentContext),
  };
}

function readPodConfig(root: string): KubeConfig {
  const config = new KubeConfig();
  config.loadFromCluster(root);
  return config;
}

function readAuthority({ caFile, caData }: Cluster): string | undefined {
  if (caFile) return readFileSync(caFile, 'utf8');
  return caData ? Buffer.from(caData, 'base64').toString() : undefined;
}
