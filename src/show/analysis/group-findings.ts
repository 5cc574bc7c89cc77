import { buildControlKey } from '../../core/model/control.js';
import { getOrInsert, memoize } from '../../core/model/maps.js';
import { createPacer } from '../../core/model/pace.js';
import type { Evidence, ReadEvidence } from '../../core/model/result.js';
import type { Mark } from '../../core/model/status.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import type { Finding } from '../../decide/view/finding.js';
import type { NodeView } from '../../decide/view/node-view.js';
import { describeControl, describeFinding, getFindingMark, toIso } from '../contract/describe.js';
import type { ControlJson, FindingJson, OffenderJson, OmittedJson } from '../contract/schemas.js';
import { sortWorstFirst } from '../contract/words.js';
import { describeOffenders } from './offenders.js';

/** Nodes on which a control came out the same. `failingSince` is the earliest among them. */
export interface FindingGroup extends FindingJson {
  readonly nodes: string[];
  /** By node, where they have not all been failing since the same time. */
  readonly failingSinceByNode?: Record<string, string>;
  readonly offenders?: OffenderJson[];
  readonly omittedOffenders?: OmittedJson[];
  readonly evidence?: Evidence;
  /** These nodes' evidence differs from all that is shown, and there was no room for it. */
  readonly evidenceOmitted?: true;
}

export interface GroupedControl extends ControlJson {
  readonly findings: FindingGroup[];
}

export interface EvidenceWanted {
  readonly of: (mark: Mark, finding: Finding) => boolean;
  /** Evidence often holds a node's name or a process id. Keeping all of it would not fit in memory. */
  readonly variants: number;
}

/** A node and its finding have the same index. An object for each pair would weigh on a report of 5,000 nodes. */
interface Variant {
  readonly evidence: Evidence | undefined;
  readonly nodes: NodeView[];
  readonly findings: Finding[];
}

/** Turns results by node into results by control, opening each node's evidence at most once. */
export async function groupFindings(
  view: ClusterView,
  readEvidence: ReadEvidence,
  wanted: EvidenceWanted,
): Promise<GroupedControl[]> {
  const pace = createPacer();
  const getKey = memoize(buildControlKey);
  const byControl = new Map<string, Map<string, Variant[]>>();
  for (const node of view.nodes) {
    let getEvidence: Awaited<ReturnType<ReadEvidence>> | undefined;
    for (const finding of node.findings) {
      const mark = getFindingMark(node, finding);
      const evidence = wanted.of(mark, finding)
        ? (getEvidence ??= await readEvidence(node))(finding.control)
        : undefined;
      const outcomes = getOrInsert(byControl, getKey(finding.control), () => new Map());
      const { reported, auditError, waiver, review, decidedBy, scannerStatus } = finding;
      const outcome = `${mark} ${reported} ${auditError} ${decidedBy} ${scannerStatus} ${waiver?.id} ${review?.id}`;
      const variants = getOrInsert(outcomes, outcome, () => []);
      const variant = openVariant(variants, evidence, wanted.variants);
      variant.nodes.push(node);
      variant.findings.push(finding);
    }
    await pace();
  }
  return view.controls.map((control) => {
    const outcomes = [...(byControl.get(getKey(control.control))?.values() ?? [])];
    const groups = outcomes.flatMap((variants) => variants.map(describeVariant));
    return { ...describeControl(control), findings: sortWorstFirst(groups) };
  });
}

/** Past the limit, one more variant without evidence takes all the rest. */
function openVariant(variants: Variant[], evidence: Evidence | undefined, max: number): Variant {
  const known = variants.find((other) => isSameEvidence(other.evidence, evidence)) ?? variants[max];
  if (known) return known;
  const added = { evidence: variants.length < max ? evidence : undefined, nodes: [], findings: [] };
  variants.push(added);
  return added;
}

function describeVariant({ evidence, nodes, findings }: Variant, index: number): FindingGroup {
  const times = findings.map(({ failingSince = Infinity }) => failingSince);
  const earliest = times.indexOf(times.reduce((a, b) => Math.min(a, b)));
  const finding = findings[earliest] as Finding;
  const listed = finding.offenders && describeOffenders(finding);
  const listTime = ({ name }: NodeView, at: number): [string, string][] =>
    times[at] === Infinity ? [] : [[name, toIso(times[at] as number)]];
  return {
    ...describeFinding(nodes[earliest] as NodeView, finding),
    nodes: nodes.map(({ name }) => name),
    failingSinceByNode: new Set(times).size > 1 ? Object.fromEntries(nodes.flatMap(listTime)) : undefined,
    offenders: listed?.offenders,
    omittedOffenders: listed?.omitted,
    evidence,
    evidenceOmitted: (index > 0 && !evidence) || undefined,
  };
}

function isSameEvidence(a: Evidence | undefined, b: Evidence | undefined): boolean {
  return (
    a?.actual === b?.actual && a?.expected === b?.expected && a?.reason === b?.reason && a?.audit === b?.audit
  );
}
