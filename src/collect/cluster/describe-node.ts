import type { V1NodeSpec, V1NodeStatus, V1Taint } from '@kubernetes/client-node';
import type { AsSent, KubeObject } from '../../core/kube/api.js';
import type { ScanNode } from '../../core/model/node.js';

export interface NodeObject extends KubeObject {
  spec?: V1NodeSpec;
  status?: AsSent<V1NodeStatus>;
}

/** What is held of a Node: a few hundred bytes of its ten thousand. */
export interface ClusterNode extends ScanNode {
  readonly operatingSystem: string;
  readonly taints: readonly V1Taint[];
}

export function describeNode(node: NodeObject, groupLabels: readonly string[]): ClusterNode {
  const { name, uid = '', creationTimestamp = '', labels = {} } = node.metadata;
  const { nodeInfo: info, conditions = [] } = node.status ?? {};
  return {
    name,
    uid,
    createdAt: Date.parse(creationTimestamp) || 0,
    labels,
    group: groupLabels.map((label) => labels[label]).find(Boolean) ?? '',
    osImage: info?.osImage ?? '',
    kubeletVersion: info?.kubeletVersion ?? '',
    ready: conditions.some(({ type, status }) => type === 'Ready' && status === 'True'),
    operatingSystem: labels['kubernetes.io/os'] ?? (info?.operatingSystem || 'linux'),
    taints: node.spec?.taints ?? [],
  };
}
