import { createHash } from 'node:crypto';
import type { KubeObject } from '../../core/kube/api.js';
import type { Recipe } from '../../core/model/attempt.js';
import {
  nodeAnnotation,
  nodeTargetsOnlyAnnotation,
  nodeUidAnnotation,
  scanLabel,
  templateHashAnnotation,
} from '../../core/model/names.js';
import { clusterNodeName } from '../../core/model/node.js';
import type { Template } from '../cluster/template.js';
import type { Job, Pod, TemplateMetadata } from '../cluster/workloads.js';
import type { NodeId } from './collector.js';

/** What is held of the Job, or the bare pod, that is a node's scan. */
export interface ScanObject {
  readonly name: string;
  readonly uid: string;
  readonly createdAt: number;
  readonly node: NodeId;
  readonly recipe: Recipe;
  readonly terminating: boolean;
  /** How the Job controller says it ended. */
  readonly endCondition?: { readonly reason?: string };
}

export interface ScanPlan {
  /** The node template's name, for `_cluster` too. */
  readonly cronjob: string;
  readonly template: Template;
  readonly node: NodeId;
  readonly timeout: number;
}

/** Whatever the template says, a scan is one pod that Kubernetes neither retries nor holds back. */
const overriddenJobFields = [
  'completionMode',
  'backoffLimitPerIndex',
  'maxFailedIndexes',
  'podFailurePolicy',
  'podReplacementPolicy',
  'successPolicy',
  'selector',
  'manualSelector',
  'suspend',
];

/** Long enough for a restarted exporter to find the Job and read its log. */
const finishedJobSeconds = 600;
/** The exporter's own timeout comes first, and says more. */
const deadlineMarginSeconds = 30;

/** The same for every process, so that creating the object is the node's lock. */
export function nameScan(cronjob: string, { name, uid }: NodeId): string {
  const hash = createHash('sha256').update(`${cronjob}/${name}/${uid}`).digest('hex').slice(0, 10);
  const readable = `${cronjob}-${name}`
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 46)
    .replace(/-$/, '');
  return `${readable}-${hash}`;
}

export function buildJob(plan: ScanPlan): Job {
  const { metadata, spec } = plan.template;
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: buildOwnedMetadata(plan, addScanMarks(plan, metadata)),
    spec: {
      ...Object.fromEntries(Object.entries(spec).filter(([field]) => !overriddenJobFields.includes(field))),
      completions: 1,
      parallelism: 1,
      backoffLimit: 0,
      activeDeadlineSeconds: computeDeadline(plan),
      ttlSecondsAfterFinished: Math.max(spec.ttlSecondsAfterFinished ?? 0, finishedJobSeconds),
      template: buildPodTemplate(plan),
    },
  };
}

export function buildPod(plan: ScanPlan): Pod {
  const { metadata, spec } = buildPodTemplate(plan);
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: buildOwnedMetadata(plan, metadata),
    spec: {
      ...spec,
      activeDeadlineSeconds: Math.min(spec.activeDeadlineSeconds ?? Infinity, computeDeadline(plan)),
    },
  };
}

export function describeScan({ metadata, status }: Job | Pod): ScanObject {
  const annotations = metadata.annotations ?? {};
  return {
    name: metadata.name,
    uid: metadata.uid ?? '',
    createdAt: Date.parse(metadata.creationTimestamp ?? '') || 0,
    node: { name: annotations[nodeAnnotation] ?? '', uid: annotations[nodeUidAnnotation] ?? '' },
    recipe: {
      templateHash: annotations[templateHashAnnotation] ?? '',
      nodeTargetsOnly: nodeTargetsOnlyAnnotation in annotations || undefined,
    },
    terminating: metadata.deletionTimestamp !== undefined,
    endCondition: status?.conditions?.find(
      ({ type, status }) => status === 'True' && (type === 'Complete' || type === 'Failed'),
    ),
  };
}

function buildPodTemplate(plan: ScanPlan): { metadata: TemplateMetadata; spec: Pod['spec'] } {
  const { metadata = {}, spec } = plan.template.spec.template;
  const pinned = plan.node.name === clusterNodeName ? {} : { nodeName: plan.node.name };
  return { metadata: addScanMarks(plan, metadata), spec: { ...spec, ...pinned, restartPolicy: 'Never' } };
}

function computeDeadline({ template, timeout }: ScanPlan): number {
  return Math.min(
    template.spec.activeDeadlineSeconds ?? Infinity,
    Math.ceil(timeout / 1000) + deadlineMarginSeconds,
  );
}

function addScanMarks(
  { cronjob, template, node }: ScanPlan,
  { labels, annotations }: TemplateMetadata,
): TemplateMetadata {
  return {
    labels: { ...labels, [scanLabel]: cronjob },
    annotations: {
      ...annotations,
      [nodeAnnotation]: node.name,
      [nodeUidAnnotation]: node.uid,
      [templateHashAnnotation]: template.hash,
      ...(template.nodeTargetsOnly && { [nodeTargetsOnlyAnnotation]: 'true' }),
    },
  };
}

function buildOwnedMetadata(
  { cronjob, template, node }: ScanPlan,
  { labels, annotations }: TemplateMetadata,
): KubeObject['metadata'] {
  return {
    name: nameScan(cronjob, node),
    namespace: template.namespace,
    labels,
    annotations: { ...annotations, 'cronjob.kubernetes.io/instantiate': 'manual' },
    // As their controller, the CronJob would prune finished Jobs before their logs are read.
    ownerReferences: [
      { apiVersion: 'batch/v1', kind: 'CronJob', name: template.name, uid: template.uid, controller: false },
    ],
  };
}
