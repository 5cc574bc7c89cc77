import { compareText, isClusterTarget } from '../../core/model/control.js';
import { groupBy } from '../../core/model/maps.js';
import { productName } from '../../core/model/names.js';
import { clusterNodeName } from '../../core/model/node.js';
import type { ReadEvidence } from '../../core/model/result.js';
import type { Mark } from '../../core/model/status.js';
import { formatFirstFew, pluralize } from '../../core/model/text.js';
import { findSettingRule } from '../../decide/rules/rules.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import type { Finding } from '../../decide/view/finding.js';
import type { NodeView } from '../../decide/view/node-view.js';
import {
  matchesNode,
  narrowView,
  NoMatchError,
  refuseUnmatched,
  viewSome,
  type Filter,
} from '../analysis/filter.js';
import { groupFindings, type GroupedControl } from '../analysis/group-findings.js';
import { buildFields, formatEntries } from '../report/draft-text.js';
import { detectDistribution, distributions, type Distribution, type FixFormat } from './distributions.js';
import { fileFormats, formatFix } from './formats.js';
import { isFailure, planFix } from './plan.js';

export type FixRequest = Pick<Filter, 'node' | 'group' | 'control' | 'rule' | 'benchmark' | 'target'> & {
  readonly format?: FixFormat | undefined;
};

export interface FixFile {
  readonly group: string;
  readonly distribution: string;
  readonly format: FixFormat;
  /** For a folder. No two files have the same. */
  readonly name: string;
  readonly text: string;
}

/** Nodes that one file builds. */
interface NodeSet {
  readonly group: string;
  readonly distribution: Distribution;
  /** With all of their findings. */
  readonly nodes: readonly NodeView[];
  /** Those that were asked about. */
  readonly controls: readonly GroupedControl[];
  /** Only then may a waiver name the group. */
  readonly isWholeGroup: boolean;
}

const evidenceWanted = {
  // A new list must not cut short those of the nodes that pass.
  of: (mark: Mark, { rule }: Finding): boolean =>
    mark === 'FAIL' || mark === 'WARN' || (findSettingRule(rule)?.patch?.verb ?? 'set') !== 'set',
  variants: 20,
};

/** The files that fix what fails, by node group. A group that kubeadm builds may have two. */
export async function listFixes(
  view: ClusterView,
  evidence: ReadEvidence,
  { format, ...filter }: FixRequest,
): Promise<FixFile[]> {
  refuseUnmatched(view, filter);
  const asked = await narrowView(view, filter);
  if (asked.controls.length > 0 && asked.controls.every(({ control }) => isClusterTarget(control.target)))
    throw new NoMatchError(
      `That is about the cluster's objects, and no node can fix it. Run ${productName} offenders, which says what to change in each.`,
    );
  const askedByName = new Map(asked.nodes.map((node) => [node.name, node]));
  const scanned = view.nodes.filter(
    ({ name, node, scan }) => scan && name !== clusterNodeName && matchesNode(filter, node),
  );
  const detect = ({ node, findings }: NodeView): Distribution =>
    detectDistribution(node, findings[0]?.control.benchmark);
  const files: FixFile[] = [];
  const groups = [...groupBy(scanned, ({ node }) => node.group)].sort(([a], [b]) => compareText(a, b));
  for (const [group, members] of groups) {
    // With a format of the user's choice, one file is for the whole group.
    const first = detect(members[0]);
    for (const [distribution, nodes] of groupBy(members, format ? () => first : detect)) {
      const narrowed = nodes.flatMap(({ name }) => askedByName.get(name) ?? []);
      const all = await groupFindings(await viewSome(view, narrowed), evidence, evidenceWanted);
      const controls = all.filter(({ target }) => !isClusterTarget(target));
      const isWholeGroup = group !== '' && !filter.node && nodes.length === members.length;
      files.push(...buildFiles({ group, distribution, nodes, controls, isWholeGroup }, format, view.at));
    }
  }
  return files.map((file, index) =>
    files.findIndex(({ name }) => name.toLowerCase() === file.name.toLowerCase()) < index
      ? { ...file, name: `${index}-${file.name}` }
      : file,
  );
}

function buildFiles(nodeSet: NodeSet, chosen: FixFormat | undefined, now: number): FixFile[] {
  const { group, nodes, controls, isWholeGroup, distribution: own } = nodeSet;
  const distribution =
    chosen === 'bottlerocket' ? distributions.bottlerocket : chosen === 'nodeadm' ? distributions.eks : own;
  const hasTwoFiles = distribution === distributions.kubeadm || chosen === 'kubeadm';
  const pickFormat = ({ target }: GroupedControl): FixFormat =>
    hasTwoFiles ? (target === 'node' ? 'kubelet' : 'kubeadm') : (chosen ?? distribution.format);
  const failing = controls.filter(({ findings }) => findings.some(isFailure));
  const byFormat = groupBy(failing, pickFormat);
  const unknown = controls.filter(({ findings }) =>
    findings.some(({ status, auditError }) => status !== 'WAIVED' && auditError),
  );
  const isUnmet = (name: string): boolean =>
    nodes.some(({ findings }) =>
      findings.some(({ rule, status }) => rule === name && status !== 'PASS' && status !== 'INFO'),
    );
  const names = nodes.map(({ name }) => name);
  const heading = `For ${group ? `the node group ${group}` : 'the nodes in no group'} (${pluralize(names.length, 'node')}: ${formatFirstFew(names)}).`;

  function draftWaiver(rules: string[]): string {
    const narrowing = isWholeGroup ? { groups: [group] } : { nodes: names };
    const suffix = `${toFileName(group)}-has-no-setting`;
    const fields = buildFields('waivers', now, {
      reason: `${distribution.name} offers no setting for this.`,
    });
    return formatEntries([{ rules, comment: 'Name its owner.', narrowing, suffix }], fields, []);
  }

  return (chosen && byFormat.size > 0 ? [chosen] : [...byFormat.keys()]).map((format) => {
    const fixes = (byFormat.get(format) ?? []).map((control) => ({
      id: control.control,
      rule: findSettingRule(control.rule)?.name,
      ...planFix(control, { format, distribution, isUnmet }),
    }));
    const notes = [...byFormat]
      .filter(([other]) => other !== format)
      .map(([other, some]) => `For ${formatIds(some)}, run fix with --format ${other}.`);
    if (unknown.length > 0)
      notes.push(`These could not be measured, and may need a fix too: ${formatIds(unknown)}.`);
    const text = formatFix({ format, distribution, fixes, heading, notes, draftWaiver });
    const name = toFileName(group) + fileFormats[format].extension;
    return { group, distribution: distribution.name, format, name, text };
  });
}

function formatIds(controls: readonly GroupedControl[]): string {
  const ids = controls.map(({ control }) => control);
  return formatFirstFew(ids, 20);
}

function toFileName(group: string): string {
  const safe = group.replace(/[^\w.-]+/g, '-').replace(/^\W+/, '');
  return safe.slice(0, 100) || 'nodes';
}
