import { describeNode, type NodeObject } from '../../../collect/cluster/describe-node.js';
import { findSkipReason } from '../../../collect/cluster/skip-reason.js';
import type { Template } from '../../../collect/cluster/template.js';
import type { CronJob } from '../../../collect/cluster/workloads.js';
import { nodes as nodeCollection } from '../../../core/kube/collections.js';
import { noHostAccess } from '../../../core/model/attempt.js';
import { groupBy } from '../../../core/model/maps.js';
import { detectReadOnlyOs } from '../../../core/model/node-signs.js';
import { clusterNodeName, type ScanNode, type SkipReason } from '../../../core/model/node.js';
import { parseSelector } from '../../../core/model/selector.js';
import { formatFirstFew, formatNumber, pluralize } from '../../../core/model/text.js';
import { hostSource } from '../../../decide/sources/host/host-facts.js';
import type { NodeView } from '../../../decide/view/node-view.js';
import { describeKubelets } from '../../../show/analysis/deciders.js';
import { explainReason } from '../../../show/contract/reasons.js';
import { detectPlatform, platformLabel, platforms } from '../../install/platforms.js';
import { fail, ok, warn, type DoctorContext, type DoctorFinding } from '../diagnosis.js';
import { explainRefusal } from './admission.js';

const skipWords: Record<SkipReason, string> = {
  not_linux: 'not Linux',
  virtual: 'virtual',
  excluded: "excluded by --node-selector, or by the template's nodeSelector, affinity or tolerations",
};

const formatNames = (nodes: readonly { name: string }[]): string =>
  formatFirstFew(nodes.map(({ name }) => name));

export async function listNodes(
  { api, options, signal }: DoctorContext,
  template?: Template,
): Promise<ScanNode[]> {
  const selected = parseSelector(options.nodeSelector ?? '');
  const nodes: ScanNode[] = [];
  for await (const object of api.list<NodeObject>(nodeCollection, { signal })) {
    const node = describeNode(object, []);
    nodes.push({ ...node, skip: findSkipReason(node, selected, template?.spec.template.spec) });
  }
  return nodes;
}

export function checkNodes(nodes: readonly ScanNode[]): DoctorFinding[] {
  const scanned = nodes.filter(({ skip }) => !skip);
  const down = scanned.filter(({ ready }) => !ready);
  const findings = [
    scanned.length > 0
      ? ok(`${scanned.length} of ${pluralize(nodes.length, 'node')} will be scanned.`)
      : fail(
          `No node can be scanned, of ${nodes.length}.`,
          "Add a Linux node, or widen --node-selector and the template's nodeSelector, affinity and tolerations.",
        ),
  ];
  for (const [reason, words] of Object.entries(skipWords)) {
    const skipped = nodes.filter(({ skip }) => skip === reason);
    if (skipped.length > 0) findings.push(ok(`Skipped as ${words}: ${formatNames(skipped)}.`));
  }
  const notReady = `These nodes are not ready, so they are not scanned: ${formatNames(down)}.`;
  if (down.length > 0) findings.push(warn(notReady, 'Fix or remove these nodes.'));
  return findings;
}

/** `minimal` is a choice that people make for their hosts, on any platform. */
export function checkPlatform(nodes: readonly ScanNode[], cronJob?: CronJob): DoctorFinding | undefined {
  const preset = cronJob?.metadata.labels?.[platformLabel];
  const detected: string[] = nodes.filter(({ skip }) => !skip).map(detectPlatform);
  const suitable = detected.filter((name) => name !== 'generic' && name !== 'minimal');
  const [found] = suitable;
  if (!preset || preset === 'minimal' || !found || suitable.includes(preset)) return undefined;
  return warn(
    `The templates are for platform "${preset}", but the nodes call for "${found}": mounts and permissions will not fit.`,
    `Set the chart's platform to ${found}, or run bootstrap with --platform ${found}.`,
  );
}

/** On a read-only host, the runtime cannot make a mounted path that is missing, and the pod fails. */
export function checkReadOnlyHosts(
  nodes: readonly ScanNode[],
  template?: Template,
): DoctorFinding | undefined {
  const hosts = nodes.filter((node) => !node.skip && detectReadOnlyOs(node));
  const { hostPaths } = platforms.minimal;
  const mounted = template?.spec.template.spec.volumes?.flatMap(({ hostPath }) => hostPath?.path ?? []) ?? [];
  const others = mounted.filter((path) => !hostPaths.includes(path));
  if (!hosts[0] || others.length === 0) return undefined;
  const platform = detectPlatform(hosts[0]);
  return warn(
    `These nodes run ${hosts[0].osImage}, where mounting a missing path fails the scan pod: ${formatNames(hosts)}. The template mounts ${formatFirstFew(others)}.`,
    platform === 'minimal'
      ? "Set the chart's platform to minimal, or run bootstrap with --platform minimal."
      : `Set the chart's platform to ${platform}, and scanner.hostPaths to those of the preset minimal: [${hostPaths.join(', ')}].`,
  );
}

/** Goes by the stored attempts: a dry run cannot try a Job's pod, pull an image or mount a path. */
export function checkScans(
  nodes: readonly NodeView[],
  namespace: string,
  hasHostAccess: boolean,
): DoctorFinding[] {
  const wanted = nodes.filter(({ state }) => state !== 'skipped');
  const failing = wanted.filter(({ error }) => error);
  const isHopeless = wanted.every(({ name, error }) => error ?? name === clusterNodeName);
  return [...groupBy(failing, ({ error }) => error?.reason ?? '')].map(([reason, alike]) => {
    const names = alike.map(({ name }) => name);
    const said = `The last scan failed (${reason}) on ${formatFirstFew(names)}: ${alike[0].error?.message}`;
    // The cluster's own scan has no host access, so giving that up would not help where it is refused too.
    if (reason === 'admission')
      return explainRefusal(namespace, said, hasHostAccess && !names.includes(clusterNodeName));
    return (isHopeless ? fail : warn)(said, explainReason(reason).cure);
  });
}

const toAsk = 'Leave scanner.kubeletConfig on. An image of your own needs kubectl, jq and timeout.';

/** Goes by the stored scans, since only a pod on a node can tell whether its kubelet answers. */
export function checkKubelets(nodes: readonly NodeView[]): DoctorFinding[] {
  const { headline, causes } = describeKubelets(nodes);
  if (!headline)
    return [ok('No node has a result yet. Run doctor after a scan to see which kubelets answered.')];
  if (causes.length === 0) return [ok(`${headline}.`)];
  return causes.map(({ answer, cause, cure, nodes: { count, names } }) =>
    warn(
      `${headline}. On ${pluralize(count, 'node')} ${cause}: ${formatFirstFew(names)}.`,
      answer === 'not_asked' ? `${cure} ${toAsk}` : cure,
    ),
  );
}

export function checkHostFacts(nodes: readonly NodeView[]): DoctorFinding[] {
  const scanned = nodes.filter(({ name, scan }) => scan && name !== clusterNodeName);
  return [...groupBy(scanned, ({ scan }) => scan?.answers?.host ?? 'not_asked')].map(([answer, alike]) => {
    const where = `${formatNumber(alike.length)} of ${pluralize(scanned.length, 'node')}`;
    if (answer === 'confirmed') return ok(`The host's facts decide on ${where}.`);
    if (answer === noHostAccess)
      return ok(`Scans have no host access on ${where}, so the controls that need it are manual.`);
    const { cause, cure } = hostSource.explain(answer);
    const names = formatNames(alike);
    return warn(`On ${where} ${cause}, so files and the control plane may be misjudged: ${names}.`, cure);
  });
}
