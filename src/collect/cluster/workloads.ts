import type { V1Container, V1JobStatus, V1PodSpec, V1PodStatus } from '@kubernetes/client-node';
import type { AsSent, KubeObject } from '../../core/kube/api.js';
import { scannerContainer } from '../../core/model/names.js';

export type TemplateMetadata = Pick<KubeObject['metadata'], 'labels' | 'annotations'>;

export interface JobSpec {
  template: { metadata?: TemplateMetadata; spec: V1PodSpec };
  activeDeadlineSeconds?: number;
  ttlSecondsAfterFinished?: number;
  [field: string]: unknown;
}

export interface Pod extends KubeObject {
  spec: V1PodSpec;
  status?: AsSent<V1PodStatus>;
}

export interface Job extends KubeObject {
  spec: JobSpec;
  status?: AsSent<V1JobStatus>;
}

export interface CronJob extends KubeObject {
  spec: { suspend?: boolean; jobTemplate: { metadata?: TemplateMetadata; spec: JobSpec } };
}

/** A DaemonSet that scans once has kube-bench as an init container. */
export function findScanner({ containers, initContainers = [] }: V1PodSpec): V1Container {
  return (
    [...containers, ...initContainers].find(({ name }) => name === scannerContainer) ??
    (containers[0] as V1Container)
  );
}
