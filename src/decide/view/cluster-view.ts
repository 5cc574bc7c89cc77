import { compareText } from '../../core/model/control.js';
import type { Waiver, Decisions } from '../../core/model/waiver.js';
import type { NodeState, NodeView } from './node-view.js';
import { tallyOf, type ControlView, type Tally } from './tally.js';

export interface WaiverView {
  readonly waiver: Waiver;
  readonly expired: boolean;
  /** Results that it covers now. */
  readonly matches: number;
}

/** The whole cluster at one moment. */
export interface ClusterView {
  readonly cluster: string;
  readonly at: number;
  /** False while the cluster's nodes could not be listed: coverage is then unknown, not whole. */
  readonly nodesKnown: boolean;
  /** By name, with `_cluster` where there is one. */
  readonly nodes: readonly NodeView[];
  /** Real nodes by state. */
  readonly states: Readonly<Record<NodeState, number>>;
  /** In the benchmark's order. */
  readonly controls: readonly ControlView[];
  readonly waivers: readonly WaiverView[];
}

export type ViewContext = Pick<ClusterView, 'cluster' | 'at' | 'nodesKnown'> & Decisions;

export function viewCluster(
  nodes: readonly NodeView[],
  { cluster, at, nodesKnown, waivers }: ViewContext,
  tally: Tally = tallyOf(nodes),
): ClusterView {
  return {
    cluster,
    at,
    nodesKnown,
    nodes: nodes.toSorted((a, b) => compareText(a.name, b.name)),
    states: { ...tally.states },
    controls: tally.controls(),
    waivers: waivers.map((waiver) => ({
      waiver,
      expired: at >= waiver.endsAt,
      matches: tally.matchesOf(waiver),
    })),
  };
}
