import { hash } from 'node:crypto';
import { leftToObjectsAnnotation } from '../../core/model/offender.js';
import type { CronJob, JobSpec, TemplateMetadata } from './workloads.js';

/** What scans are made from: a CronJob, less what belongs to the tools that manage it. */
export interface Template {
  readonly name: string;
  readonly namespace: string;
  readonly uid: string;
  readonly suspended: boolean;
  readonly metadata: TemplateMetadata;
  readonly spec: JobSpec;
  /** Changes when the pod would. A template made anew with the same pod keeps it. */
  readonly hash: string;
  /** The pod skips audits, and leaves their controls to the checks of the cluster's objects. */
  readonly leavesToObjects: boolean;
  /** For the node template while there is a cluster template. */
  readonly nodeTargetsOnly?: true;
}

/** Copied onto a Job, these would make Helm, Argo CD or Flux take it for theirs, and prune it. */
const systemOwned =
  /^(kubectl\.kubernetes\.io\/last-applied-configuration|((meta\.)?helm\.sh|argocd\.argoproj\.io|(helm|kustomize)\.toolkit\.fluxcd\.io)\/.*|app\.kubernetes\.io\/managed-by|(batch\.kubernetes\.io\/)?(controller-uid|job-name))$/;

export function readTemplate({ metadata, spec: { suspend, jobTemplate } }: CronJob): Template {
  const pod = {
    metadata: keepUserMetadata(jobTemplate.spec.template.metadata),
    spec: jobTemplate.spec.template.spec,
  };
  return {
    name: metadata.name,
    namespace: metadata.namespace ?? '',
    uid: metadata.uid ?? '',
    suspended: suspend === true,
    leavesToObjects: Boolean(pod.metadata.annotations?.[leftToObjectsAnnotation]),
    metadata: keepUserMetadata(jobTemplate.metadata),
    spec: { ...jobTemplate.spec, template: pod },
    // Labels are left out: a new chart version alone is no reason to scan every node.
    hash: hash('sha256', JSON.stringify([pod.spec, pod.metadata.annotations])).slice(0, 16),
  };
}

function keepUserMetadata({ labels = {}, annotations = {} }: TemplateMetadata = {}): TemplateMetadata {
  const kept = (entries: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(entries).filter(([key]) => !systemOwned.test(key)));
  return { labels: kept(labels), annotations: kept(annotations) };
}
