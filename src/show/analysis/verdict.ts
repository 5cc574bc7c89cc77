import { controlKey, isClusterTarget, type Control } from '../../core/model/control.js';
import { clusterNodeName } from '../../core/model/node.js';
import type { Evidence, ReadEvidence } from '../../core/model/result.js';
import { compareMarks, type Status } from '../../core/model/status.js';
import { cut, oneLine } from '../../core/model/text.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import type { NodeView } from '../../decide/view/node-view.js';
import { entryOf } from '../../core/model/group-by.js';
import { iso } from '../contract/describe.js';
import type { Finding } from '../../decide/view/finding.js';

export interface Verdict {
  control: string;
  status: 'FAIL' | 'ERROR' | 'WARN' | 'PASS';
  /** A line for each node. */
  comment: string;
  benchmark?: string;
  target?: string;
  title?: string;
  /** Of the oldest result that it rests on. */
  scannedAt?: string;
}

export interface Question {
  readonly view: ClusterView;
  readonly evidence: ReadEvidence;
  /** Names the store. */
  readonly source: string;
  /** Whether a node's result is young enough to prove a PASS. */
  isCurrent(node: NodeView): boolean;
}

/** What one node, or the lack of one, says of a control. */
interface Answer {
  readonly status: Verdict['status'];
  readonly line: string;
  readonly at?: number;
}

/** One verdict for each control that has one of these ids, in the order asked. */
export async function verdictsFor(ids: readonly string[], question: Question): Promise<Verdict[]> {
  const { view, source } = question;
  const answers = new Map<string, Answer[]>();
  for (const node of view.nodes) {
    const findings = node.findings.filter(({ control }) => ids.includes(control.id));
    if (findings.length === 0) continue;
    const evidenceOf = await question.evidence(node);
    for (const finding of findings) {
      const answer = answerOf(node, finding, evidenceOf(finding.control), question);
      entryOf(answers, controlKey(finding.control), () => []).push(answer);
    }
  }
  const unscanned = view.nodes.filter(({ state }) => state === 'unscanned');
  return ids.flatMap((id) => {
    const found = view.controls
      .filter(({ control }) => control.id === id)
      .map(({ control }) =>
        verdictOf(control, withGaps(answers.get(controlKey(control)) ?? [], control, view)),
      );
    const comment = [`control ${id} not found in ${source}`, ...unscanned.map(neverScanned)].join('\n');
    return found.length > 0 ? found : [{ control: id, status: 'ERROR', comment }];
  });
}

function answerOf(node: NodeView, { status }: Finding, evidence: Evidence, question: Question): Answer {
  const [name, at] = [oneLine(node.name), node.scan?.at ?? 0];
  if (status !== 'PASS' || question.isCurrent(node))
    return { status: countsAs(status), line: `${name}: ${status} ${evidenceText(evidence)}`, at };
  const cause = node.reason || node.error?.reason;
  const line = `${name}: ERROR its PASS of ${iso(at)} is too old${cause ? ` (${cause})` : ''}`;
  return { status: 'ERROR', line, at };
}

function withGaps(answers: Answer[], control: Control, { nodes, nodesKnown }: ClusterView): Answer[] {
  const isForCluster = isClusterTarget(control.target) && nodes.some(({ name }) => name === clusterNodeName);
  const gap = (line: string): Answer => ({ status: 'ERROR', line });
  return [
    ...(nodesKnown ? [] : [gap("ERROR: the cluster's nodes could not be listed")]),
    ...answers,
    ...nodes
      .filter(({ name, state }) => state === 'unscanned' && (name === clusterNodeName) === isForCluster)
      .map((node) => gap(neverScanned(node))),
  ];
}

function verdictOf({ id, benchmark, target, title }: Control, answers: Answer[]): Verdict {
  return {
    control: id,
    status: answers.map(({ status }) => status).sort(compareMarks)[0] ?? 'ERROR',
    comment: answers.map(({ line }) => line).join('\n'),
    benchmark,
    target,
    title,
    scannedAt: iso(answers.reduce((oldest, { at = Infinity }) => Math.min(oldest, at), Infinity)),
  };
}

function countsAs(status: Status): Verdict['status'] {
  return status === 'INFO' || status === 'WAIVED' ? 'WARN' : status;
}

function neverScanned({ name, reason }: NodeView): string {
  return `${oneLine(name)}: ERROR never scanned${reason ? ` (${reason})` : ''}`;
}

function evidenceText({ expected, actual, reason }: Evidence): string {
  const wanted = cut(oneLine(expected), 200);
  const found = cut(oneLine(actual) || oneLine(reason) || 'n/a', 300);
  return wanted ? `expected=${wanted} actual=${found}` : `actual=${found}`;
}
