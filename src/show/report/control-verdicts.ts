import { buildControlKey, isClusterTarget } from '../../core/model/control.js';
import { getOrInsert } from '../../core/model/maps.js';
import { clusterNodeName } from '../../core/model/node.js';
import type { Evidence, ReadEvidence } from '../../core/model/result.js';
import { compareMarks } from '../../core/model/status.js';
import { cut, toOneLine } from '../../core/model/text.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import type { Finding } from '../../decide/view/finding.js';
import type { NodeView } from '../../decide/view/node-view.js';
import type { ControlView } from '../../decide/view/tally.js';
import { describeKubelets } from '../analysis/deciders.js';
import { countListed, listOffenders } from '../analysis/offenders.js';
import { describeControl, describeFinding, toIso } from '../contract/describe.js';
import { formatDecider, formatReview, listGroupShares } from '../contract/finding-words.js';
import { formatOffenderCounts } from '../contract/offender-words.js';
import type { OffenderJson } from '../contract/schemas.js';
import { listUnconfirmed } from '../contract/words.js';
import { cutExcerpt } from './excerpt.js';

export interface ControlVerdict {
  control: string;
  status: 'FAIL' | 'ERROR' | 'WARN' | 'PASS';
  /** A line for each node. */
  comment: string;
  benchmark?: string;
  target?: string;
  title?: string;
  /** The time of the oldest result that the verdict rests on. */
  scannedAt?: string;
  /** `FAIL on all 3 of pci, none of general`. */
  groups?: string[];
  /** Unconfirmed kubelets, and how many offenders there are. */
  notes?: string[];
  /** The open and the waived offenders. */
  offenders?: OffenderJson[];
}

export interface VerdictOptions {
  readonly view: ClusterView;
  readonly evidence: ReadEvidence;
  /** The store, as messages name it. */
  readonly source: string;
  /** Whether a result is young enough to prove a PASS. */
  isCurrent(node: NodeView, finding: Finding): boolean;
}

/** What one node, or the lack of one, says of a control. */
interface NodeVerdict {
  readonly status: ControlVerdict['status'];
  readonly line: string;
  readonly at?: number;
}

/** One verdict for each control that has one of these ids, in the order asked. */
export async function listVerdicts(
  ids: readonly string[],
  question: VerdictOptions,
): Promise<ControlVerdict[]> {
  const { view, source } = question;
  const answers = new Map<string, NodeVerdict[]>();
  for (const node of view.nodes) {
    const findings = node.findings.filter(({ control }) => ids.includes(control.id));
    if (findings.length === 0) continue;
    const getEvidence = await question.evidence(node);
    for (const finding of findings) {
      const answer =
        finding.status === 'PASS' && !question.isCurrent(node, finding)
          ? refuseOldPass(node)
          : judgeNode(node, finding, getEvidence(finding.control));
      getOrInsert(answers, buildControlKey(finding.control), () => []).push(answer);
    }
  }
  const unscanned = view.nodes.filter(({ state }) => state === 'unscanned');
  return ids.flatMap((id) => {
    const found = view.controls
      .filter(({ control }) => control.id === id)
      .map((one) => judgeControl(one, answers.get(buildControlKey(one.control)) ?? [], view));
    const comment = [`control ${id} not found in ${source}`, ...unscanned.map(formatUnscanned)].join('\n');
    return found.length > 0 ? found : [{ control: id, status: 'ERROR', comment }];
  });
}

function judgeNode(node: NodeView, finding: Finding, evidence: Evidence): NodeVerdict {
  const { status } = finding;
  const described = describeFinding(node, finding);
  const decider = described.review ? formatReview(described.review) : formatDecider(described);
  const line = `${toOneLine(node.name)}: ${status} ${formatEvidence(evidence)}${decider ? ` [${toOneLine(decider)}]` : ''}`;
  return { status: status === 'INFO' || status === 'WAIVED' ? 'WARN' : status, line, at: node.scan?.at ?? 0 };
}

function refuseOldPass({ name, reason, error, scan }: NodeView): NodeVerdict {
  const [cause, at] = [reason || error?.reason, scan?.at ?? 0];
  const line = `${toOneLine(name)}: ERROR its PASS of ${toIso(at)} is too old${cause ? ` (${cause})` : ''}`;
  return { status: 'ERROR', line, at };
}

function judgeControl(tallied: ControlView, answers: NodeVerdict[], view: ClusterView): ControlVerdict {
  const { id, benchmark, target, title } = tallied.control;
  const isForCluster = isClusterTarget(target) && view.nodes.some(({ name }) => name === clusterNodeName);
  const gap = (line: string): NodeVerdict => ({ status: 'ERROR', line });
  const all = [
    ...(view.nodesKnown ? [] : [gap("ERROR: the cluster's nodes could not be listed")]),
    ...answers,
    ...view.nodes
      .filter(({ name, state }) => state === 'unscanned' && (name === clusterNodeName) === isForCluster)
      .map((node) => gap(formatUnscanned(node))),
  ];
  const list = listOffenders(view, { control: [id], benchmark: [benchmark], target: [target] });
  const isRuled = ({ control, rule }: Finding): boolean =>
    rule !== undefined && !isClusterTarget(target) && control.id === id && control.benchmark === benchmark;
  const kubelets = describeKubelets(view.nodes.filter(({ findings }) => findings.some(isRuled)));
  const dropEmpty = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);
  return {
    control: id,
    status: all.map(({ status }) => status).sort(compareMarks)[0] ?? 'ERROR',
    comment: all.map(({ line }) => line).join('\n'),
    benchmark,
    target,
    title,
    scannedAt: toIso(answers.reduce((oldest, { at = Infinity }) => Math.min(oldest, at), Infinity)),
    groups: dropEmpty(listGroupShares(describeControl(tallied))),
    notes: dropEmpty([
      ...listUnconfirmed(kubelets, 3).map((line) => `${kubelets.headline}. ${line}`),
      ...(list.offenders.length + list.omitted.length > 0 ? [formatOffenderCounts(countListed(list))] : []),
    ]),
    offenders: dropEmpty(list.offenders.filter(({ status }) => status !== 'EXPECTED')),
  };
}

function formatUnscanned({ name, reason }: NodeView): string {
  return `${toOneLine(name)}: ERROR never scanned${reason ? ` (${reason})` : ''}`;
}

function formatEvidence(evidence: Evidence): string {
  const wanted = cut(toOneLine(evidence.expected), 200);
  const found = cut(toOneLine(cutExcerpt(evidence, 300)) || toOneLine(evidence.reason) || 'n/a', 300);
  return wanted ? `expected=${wanted} actual=${found}` : `actual=${found}`;
}
