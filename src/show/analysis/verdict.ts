import { controlKey, isClusterTarget, type Control } from '../../core/model/control.js';
import { clusterNodeName } from '../../core/model/node.js';
import type { Evidence, ReadEvidence } from '../../core/model/result.js';
import type { Status } from '../../core/model/status.js';
import { cut, oneLine } from '../../core/model/text.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import type { NodeView } from '../../decide/view/node-view.js';

/** Worst first. */
const verdicts = ['FAIL', 'ERROR', 'WARN', 'PASS'] as const;

export interface Verdict {
  control: string;
  status: (typeof verdicts)[number];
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

interface Tally {
  readonly control: Control;
  readonly lines: string[];
  readonly statuses: Set<Verdict['status']>;
  isProven: boolean;
  oldest: number;
}

/** One verdict for each control that has one of these ids, in the order asked. */
export async function verdictsFor(ids: readonly string[], question: Question): Promise<Verdict[]> {
  const { view, source } = question;
  const tallies = new Map<string, Tally>();
  for (const { control } of view.controls.filter(({ control }) => ids.includes(control.id))) {
    const lines = view.nodesKnown ? [] : ["ERROR: the cluster's nodes could not be listed"];
    tallies.set(controlKey(control), {
      control,
      lines,
      statuses: new Set(),
      isProven: view.nodesKnown,
      oldest: Infinity,
    });
  }
  const hasClusterScan = view.nodes.some(({ name }) => name === clusterNodeName);
  const unscanned = view.nodes.filter(({ state }) => state === 'unscanned');

  for (const node of view.nodes) await addNode(node, ids, tallies, question);
  for (const tally of tallies.values()) {
    const isForCluster = hasClusterScan && isClusterTarget(tally.control.target);
    for (const node of unscanned.filter(({ name }) => (name === clusterNodeName) === isForCluster)) {
      tally.lines.push(neverScanned(node));
      tally.isProven = false;
    }
  }

  return ids.flatMap((id) => {
    const found = [...tallies.values()].filter(({ control }) => control.id === id).map(verdictOf);
    const comment = [`control ${id} not found in ${source}`, ...unscanned.map(neverScanned)].join('\n');
    return found.length > 0 ? found : [{ control: id, status: 'ERROR', comment }];
  });
}

async function addNode(
  node: NodeView,
  ids: readonly string[],
  tallies: Map<string, Tally>,
  question: Question,
): Promise<void> {
  const findings = node.findings.filter(({ control }) => ids.includes(control.id));
  if (!node.scan || findings.length === 0) return;
  const evidenceOf = await question.evidence(node.name);
  for (const { control, status } of findings) {
    const tally = tallies.get(controlKey(control)) as Tally;
    tally.statuses.add(countsAs(status));
    tally.oldest = Math.min(tally.oldest, node.scan.at);
    if (status === 'PASS' && !question.isCurrent(node)) {
      const cause = node.reason || node.error?.reason;
      tally.lines.push(
        `${oneLine(node.name)}: ERROR its PASS of ${new Date(node.scan.at).toISOString()} is too old${cause ? ` (${cause})` : ''}`,
      );
      tally.isProven = false;
    } else {
      tally.lines.push(`${oneLine(node.name)}: ${status} ${evidenceText(evidenceOf(control))}`);
    }
  }
}

function verdictOf({
  control: { id, benchmark, target, title },
  lines,
  statuses,
  isProven,
  oldest,
}: Tally): Verdict {
  const worst = verdicts.find((status) => statuses.has(status)) ?? 'ERROR';
  const status = worst !== 'FAIL' && !isProven ? 'ERROR' : worst;
  return {
    control: id,
    status,
    comment: lines.join('\n'),
    benchmark,
    target,
    title,
    scannedAt: new Date(oldest).toISOString(),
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
