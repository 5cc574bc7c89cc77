import { hasStatus, KubeError, type Collection, type KubeApi, type KubeObject } from '../../core/kube/api.js';
import { buildPath } from '../../core/kube/collections.js';
import { pause } from '../../core/kube/waiting.js';
import { getErrorMessage } from '../../core/model/errors.js';
import { nodeAnnotation, productName } from '../../core/model/names.js';
import type { PublishOptions } from './node-events.js';
import {
  buildPolicyReport,
  contentAnnotation,
  reportLabel,
  toInstanceLabel,
  toReportName,
} from './policy-report.js';

export interface PolicyReportOptions extends PublishOptions {
  /** Tells this release's reports from another's: `<namespace>.<cronjob>`. */
  instance: string;
  /** The longest wait before a missing CRD is looked for again, or a failed write is tried again. */
  retryMs?: number;
}

interface ReportKind extends Collection {
  readonly kind: string;
}

type Warn = (what: string, error?: unknown) => void;

/** Where a cluster has both, the first: more tools read it, and one that reads both would count twice. */
const kinds: readonly ReportKind[] = [
  { apiVersion: 'wgpolicyk8s.io/v1alpha2', plural: 'clusterpolicyreports', kind: 'ClusterPolicyReport' },
  { apiVersion: 'openreports.io/v1alpha1', plural: 'clusterreports', kind: 'ClusterReport' },
];

const noCrd =
  '--policy-reports is on, but the cluster has neither the CRD clusterpolicyreports.wgpolicyk8s.io nor ' +
  'clusterreports.openreports.io. Install one of them; reports then start by themselves';
const idleMs = 1000;
/** At most 20 writes a second, which leaves the rest of `qps` to scans. */
const writeGapMs = 50;

/** Keeps one report for each node equal to the view, until the signal is aborted. */
export function publishPolicyReports(options: PolicyReportOptions): void {
  void keepPublishing(options);
}

async function keepPublishing(options: PolicyReportOptions): Promise<void> {
  const { api, log, signal, retryMs = 60_000 } = options;
  let lastFault = '';
  const warnOnce: Warn = (what, error) => {
    // By status, not by message: that names the report, and would make each node's warning a new one.
    const fault = `${what} ${error instanceof KubeError ? error.status : ''}`;
    if (fault !== lastFault && !signal.aborted) log.warn(error ? `${what}: ${getErrorMessage(error)}` : what);
    lastFault = fault;
  };

  while (!signal.aborted) {
    try {
      const kind = await findKind(api, signal);
      if (kind) await keepReports(kind, options, warnOnce);
      else warnOnce(noCrd);
    } catch (error) {
      warnOnce('Could not look for the CRDs of policy reports', error);
    }
    await pause(retryMs, signal);
  }
}

async function findKind(api: KubeApi, signal: AbortSignal): Promise<ReportKind | undefined> {
  for (const kind of kinds) {
    try {
      const path = `/apis/${kind.apiVersion}`;
      const { resources } = await api.request<{ resources: { name: string }[] }>('GET', path, { signal });
      if (resources.some(({ name }) => name === kind.plural)) return kind;
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
    }
  }
  return undefined;
}

/** Returns when the CRD has gone, or the signal is aborted. */
async function keepReports(kind: ReportKind, options: PolicyReportOptions, warn: Warn): Promise<void> {
  const { api, view, instance, log, signal, retryMs = 60_000 } = options;
  const watching = new AbortController();
  const pending = new Set(view.nodes.keys());
  const stored = api.inform(kind, {
    signal: watching.signal,
    labelSelector: `${reportLabel}=${toInstanceLabel(instance)}`,
    keep: ({ metadata: { annotations = {} } }: KubeObject) => ({
      node: annotations[nodeAnnotation] ?? '',
      content: annotations[contentAnnotation],
    }),
    onChange: (_name, after, before) => pending.add((after ?? before)?.node ?? ''),
    onError: (error) => error.status === 404 || warn('Could not read policy reports', error),
  });
  view.onNodeChange((name) => void pending.add(name), watching.signal);
  log.info({ kind: `${kind.apiVersion} ${kind.kind}` }, 'Keeping a policy report for each node');

  let backoffMs = 0;
  while (!signal.aborted && stored.error?.status !== 404) {
    const [node] = stored.synced && view.nodesKnown ? pending : [];
    if (node === undefined) {
      await pause(idleMs, signal);
      continue;
    }
    pending.delete(node);
    try {
      const current = stored.items.get(toReportName(node, instance));
      const wrote = await reconcileReport(kind, node, current, options);
      if (wrote) backoffMs = 0;
      await pause(wrote ? writeGapMs : 0, signal);
    } catch (error) {
      pending.add(node);
      if (hasStatus(error, 404)) break;
      warn('Could not write a policy report', error);
      await pause((backoffMs = Math.min(retryMs, backoffMs * 2 || idleMs)), signal);
    }
  }
  watching.abort();
}

/** Makes a node's report what it should be. False where it was that already. */
async function reconcileReport(
  { kind, ...collection }: ReportKind,
  node: string,
  current: { content: string | undefined } | undefined,
  { api, view, instance, signal }: PolicyReportOptions,
): Promise<boolean> {
  const nodeView = view.nodes.get(node);
  const report = nodeView && buildPolicyReport(nodeView, instance);
  if (!report)
    return current !== undefined && api.remove(collection, toReportName(node, instance), { signal });
  if (report.metadata.annotations?.[contentAnnotation] === current?.content) return false;

  await api.request('PATCH', buildPath(collection, report.metadata.name), {
    signal,
    query: { fieldManager: productName, force: 'true' },
    contentType: 'application/apply-patch+yaml',
    body: { apiVersion: collection.apiVersion, kind, ...report },
  });
  return true;
}
