import Table from 'cli-table3';
import { compareControls, controlKey, type Control } from '../../../core/model/control.js';
import { noCounts, statuses, type StatusCounts } from '../../../core/model/status.js';
import { cut, oneLine, plural, someOf } from '../../../core/model/text.js';
import { isStalePass, type NodeView } from '../../../decide/view/node-view.js';
import { ageOf } from '../age.js';

const outcomes = ['failed', 'skipped', 'scanned', 'kept'] as const;

interface NodeSummary {
  node: string;
  /** `kept`: it was not scanned now, and what was stored stands. */
  outcome: (typeof outcomes)[number];
  state: NodeView['state'];
  reason?: string;
  message?: string;
  scannedAt?: string;
  counts: StatusCounts;
}

export type Summary = Record<NodeSummary['outcome'], number> & {
  failingControls: string[];
  nodes: NodeSummary[];
};

const mostRows = 50;

export function summarize(views: readonly NodeView[], tried: ReadonlySet<string>): Summary {
  const summary: Summary = { scanned: 0, failed: 0, skipped: 0, kept: 0, failingControls: [], nodes: [] };
  const failing = new Map<string, Control>();
  for (const view of views) {
    const { name, state, reason, error, scan, findings } = view;
    const counts = noCounts();
    for (const finding of findings) {
      if (!isStalePass(view, finding)) counts[finding.status]++;
      if (finding.status === 'FAIL') failing.set(controlKey(finding.control), finding.control);
    }
    const outcome =
      state === 'skipped' ? 'skipped' : !tried.has(name) ? 'kept' : error ? 'failed' : 'scanned';
    summary[outcome]++;
    const scannedAt = scan && new Date(scan.at).toISOString();
    summary.nodes.push({
      node: name,
      outcome,
      state,
      reason: reason || error?.reason,
      message: error?.message,
      scannedAt,
      counts,
    });
  }
  return { ...summary, failingControls: [...failing.values()].sort(compareControls).map(({ id }) => id) };
}

export function summaryText(summary: Summary, now: number): string {
  const { nodes, failingControls: failing } = summary;
  const troubleFirst = nodes.toSorted((a, b) => outcomes.indexOf(a.outcome) - outcomes.indexOf(b.outcome));
  const shown = nodes.length > mostRows ? troubleFirst.slice(0, mostRows) : nodes;
  const totals = (['scanned', 'kept', 'failed', 'skipped'] as const).filter(
    (outcome) => summary[outcome] > 0,
  );
  const lines = [
    tableOf(shown, now),
    ...(shown.length < nodes.length ? [`and ${nodes.length - shown.length} more; --json lists all`] : []),
    '',
    `${plural(nodes.length, 'node')}: ${totals.map((outcome) => `${summary[outcome]} ${outcome}`).join(', ') || 'nothing to scan'}.`,
    ...(failing.length > 0
      ? [`FAIL on ${plural(failing.length, 'control')}: ${oneLine(someOf(failing, 20))}`]
      : []),
  ];
  return `${lines.join('\n')}\n`;
}

function tableOf(nodes: readonly NodeSummary[], now: number): string {
  const borders = ['top', 'bottom', 'left', 'right', 'mid'].flatMap((edge) => [
    edge,
    `${edge}-mid`,
    `${edge}-left`,
    `${edge}-right`,
  ]);
  const table = new Table({
    head: ['NODE', 'STATE', 'AGE', ...statuses],
    colAligns: ['left', 'left', 'right', ...statuses.map(() => 'right' as const)],
    chars: { ...Object.fromEntries(borders.map((border) => [border, ''])), middle: '  ' },
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  for (const { node, state, reason, scannedAt, counts } of nodes) {
    const age = scannedAt ? ageOf(scannedAt, now) : '-';
    table.push([
      cut(oneLine(node), 64),
      reason ? `${state} (${reason})` : state,
      age,
      ...statuses.map((status) => (scannedAt ? counts[status] : '-')),
    ]);
  }
  return table.toString();
}
