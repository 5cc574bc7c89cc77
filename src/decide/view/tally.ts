import { buildControlKey, compareControls, compareText, type Control } from '../../core/model/control.js';
import { addCount, createCounts, getOrInsert, groupBy } from '../../core/model/maps.js';
import { clusterNodeName } from '../../core/model/node.js';
import {
  shownStatuses,
  type NodeState,
  type ShownStatus,
  type StatusCounts,
} from '../../core/model/status.js';
import type { Decision } from '../../core/model/waiver.js';
import { coversOffender, namesOffenders } from '../waivers/covers.js';
import type { Finding } from './finding.js';
import { isStalePass, type NodeView } from './node-view.js';

type ShownCounts = Record<ShownStatus, number>;

export interface ControlView {
  /** Where nodes word it differently, the commonest wording, but a measured WARN never reads as manual. */
  readonly control: Control;
  /** The name of the rule that answers it, if one does. */
  readonly rule?: string | undefined;
  /** Nodes by status. A stale PASS is not among them. */
  readonly counts: StatusCounts;
  readonly stalePasses: number;
  /** The measured WARNs whose audit did not run. */
  readonly unrunWarnings: number;
  /** The WARNs of nodes where it is manual. A rule may have measured it on others. */
  readonly manualWarnings: number;
  /** The counts of each group that reports the control, by name. Nodes in no group are under '', and `_cluster` is not here. */
  readonly groups: ReadonlyMap<string, ShownCounts>;
}

interface Wording {
  nodes: number;
  rule?: string | undefined;
  unrunWarnings: number;
  /** Under undefined for `_cluster`. */
  readonly byGroup: Map<string | undefined, ShownCounts>;
}

export function tallyNodes(nodes: readonly NodeView[]): Tally {
  const tally = new Tally();
  for (const node of nodes) tally.add(node);
  return tally;
}

/** Totals over nodes, kept current one node at a time. */
export class Tally {
  /** `_cluster` is not a node, and is left out here. */
  readonly states: Record<NodeState, number> = { fresh: 0, stale: 0, unscanned: 0, skipped: 0 };
  readonly #wordings = new Map<Control, Wording>();
  readonly #matches = new Map<Decision, number>();
  readonly #decided = new Map<Decision, number>();

  /** A step of -1 takes a node out again. */
  add(view: NodeView, step: 1 | -1 = 1): void {
    const group = view.name === clusterNodeName ? undefined : view.node.group;
    if (group !== undefined) this.states[view.state] += step;
    for (const finding of view.findings) {
      const wording = getOrInsert(this.#wordings, finding.control, () => ({
        nodes: 0,
        unrunWarnings: 0,
        byGroup: new Map(),
      }));
      const counts = getOrInsert(wording.byGroup, group, () => createCounts(shownStatuses));
      counts[isStalePass(view, finding) ? 'STALE' : finding.status] += step;
      wording.nodes += step;
      wording.rule ??= finding.rule;
      if (finding.auditError && finding.status === 'WARN' && !finding.control.manual)
        wording.unrunWarnings += step;
      if (step < 0 && shownStatuses.every((status) => counts[status] === 0)) wording.byGroup.delete(group);
      if (wording.nodes === 0) this.#wordings.delete(finding.control);
      if (finding.review) addCount(this.#decided, finding.review, step);
      if (finding.waiver ?? finding.review ?? finding.overlapping)
        for (const decision of listDecisions(finding)) addCount(this.#matches, decision, step);
    }
  }

  /** The results that a waiver or a review names. An offender that a waiver names counts as one. */
  countMatches(decision: Decision): number {
    return this.#matches.get(decision) ?? 0;
  }

  /** The results of a review that a later one has taken over. */
  countSuperseded(review: Decision): number {
    return this.countMatches(review) - (this.#decided.get(review) ?? 0);
  }

  controls(): ControlView[] {
    const commonestFirst = [...this.#wordings].sort(
      ([a, ofA], [b, ofB]) =>
        ofB.nodes - ofA.nodes || compareText(a.remediation + a.title, b.remediation + b.title),
    );
    return [...groupBy(commonestFirst, ([control]) => buildControlKey(control)).values()]
      .map(viewControl)
      .sort((a, b) => compareControls(a.control, b.control));
  }
}

/** Each entry once for the result that it covers, or once for each offender, as if it were the only entry. */
function listDecisions({ waiver, review, offenders, overlapping = [] }: Finding): Decision[] {
  const waived = offenders ? [...offenders.present, ...offenders.omitted].filter((some) => some.waiver) : [];
  return [waiver, review, ...overlapping].flatMap((one) => {
    if (one && namesOffenders(one))
      return waived.flatMap((some) =>
        coversOffender(one, some) ? Array<Decision>('count' in some ? some.count : 1).fill(one) : [],
      );
    return one && (waiver ?? 'verdict' in one) ? one : [];
  });
}

function viewControl(commonestFirst: [Control, Wording][]): ControlView {
  const wordings = commonestFirst.map(([control, { byGroup, unrunWarnings }]) => {
    const warnings = [...byGroup.values()].reduce((sum, { WARN }) => sum + WARN, 0);
    return { control, parts: [...byGroup], warnings, unrunWarnings };
  });
  type One = (typeof wordings)[number];
  const rank = ({ control, warnings }: One): number => (warnings > 0 ? 0 : 2) + Number(control.manual);
  const { control } = wordings.toSorted((a, b) => rank(a) - rank(b))[0] as One;
  const parts = wordings.flatMap((wording) => wording.parts);
  const unrunWarnings = wordings.reduce((sum, wording) => sum + wording.unrunWarnings, 0);
  const manualWarnings = wordings.reduce((sum, one) => sum + (one.control.manual ? one.warnings : 0), 0);
  const total = createCounts(shownStatuses);
  const groups = new Map<string, ShownCounts>();
  for (const [group, counts] of parts.sort(([a = ''], [b = '']) => compareText(a, b))) {
    const sums =
      group === undefined ? [total] : [total, getOrInsert(groups, group, () => createCounts(shownStatuses))];
    for (const sum of sums) for (const status of shownStatuses) sum[status] += counts[status];
  }
  const { STALE, ...counts } = total;
  const rule = commonestFirst.find(([, wording]) => wording.rule)?.[1].rule;
  return { control, rule, counts, stalePasses: STALE, unrunWarnings, manualWarnings, groups };
}
