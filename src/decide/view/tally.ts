import { compareControls, compareText, controlKey, type Control } from '../../core/model/control.js';
import { clusterNodeName } from '../../core/model/node.js';
import { statuses, type StatusCounts } from '../../core/model/status.js';
import type { Waiver } from '../../core/model/waiver.js';
import { isStalePass, type NodeState, type NodeView } from './node-view.js';
import { zeros } from '../../core/model/group-by.js';

export interface ControlView {
  /** Where nodes word it differently, the wording that most of them have. */
  readonly control: Control;
  /** Nodes by status. A stale PASS is not among them. */
  readonly counts: StatusCounts;
  readonly stalePasses: number;
}

interface Wording {
  nodes: number;
  stalePasses: number;
  counts: StatusCounts;
}

export function tallyOf(nodes: readonly NodeView[]): Tally {
  const tally = new Tally();
  for (const node of nodes) tally.add(node);
  return tally;
}

/** Totals over nodes, kept current one node at a time. */
export class Tally {
  /** `_cluster` is not a node, and is left out here. */
  readonly states: Record<NodeState, number> = { fresh: 0, stale: 0, unscanned: 0, skipped: 0 };
  readonly #wordings = new Map<Control, Wording>();
  readonly #waiverMatches = new Map<string, number>();

  add(view: NodeView): void {
    this.#count(view, 1);
  }

  remove(view: NodeView): void {
    this.#count(view, -1);
  }

  matchesOf(waiver: Waiver): number {
    return this.#waiverMatches.get(waiver.id) ?? 0;
  }

  controls(): ControlView[] {
    const commonestFirst = [...this.#wordings].sort(
      ([a, ofA], [b, ofB]) =>
        ofB.nodes - ofA.nodes || compareText(a.remediation + a.title, b.remediation + b.title),
    );
    const views = new Map<string, { control: Control; counts: StatusCounts; stalePasses: number }>();
    for (const [control, { counts, stalePasses }] of commonestFirst) {
      const key = controlKey(control);
      const view = views.get(key) ?? { control, counts: zeros(statuses), stalePasses: 0 };
      views.set(key, view);
      view.stalePasses += stalePasses;
      for (const status of statuses) view.counts[status] += counts[status];
    }
    return [...views.values()].sort((a, b) => compareControls(a.control, b.control));
  }

  #count(view: NodeView, step: 1 | -1): void {
    if (view.name !== clusterNodeName) this.states[view.state] += step;
    for (const finding of view.findings) {
      let wording = this.#wordings.get(finding.control);
      if (!wording)
        this.#wordings.set(
          finding.control,
          (wording = { nodes: 0, stalePasses: 0, counts: zeros(statuses) }),
        );
      wording.nodes += step;
      if (isStalePass(view, finding)) wording.stalePasses += step;
      else wording.counts[finding.status] += step;
      if (wording.nodes === 0) this.#wordings.delete(finding.control);
      if (finding.waiver) this.#waiverMatches.set(finding.waiver.id, this.matchesOf(finding.waiver) + step);
    }
  }
}
