import type { ReadEvidence } from '../../core/model/result.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import type { MappedRequirement } from '../../decide/waivers/mapping-file.js';
import {
  filterByStatus,
  formatFilter,
  narrowView,
  refuseUnmatched,
  type Filter,
} from '../analysis/filter.js';
import { narrowEvidence } from '../analysis/namespace-view.js';
import { findOddAmong } from '../analysis/odd-nodes.js';
import { describeRequirements, type RequirementJson } from '../analysis/requirements.js';
import { summarize } from '../analysis/summary.js';
import type { Summary } from '../contract/schemas.js';

/** What every format is made from. */
export interface Report {
  /** The nodes and controls asked about, whatever their status: what a verdict rests on. */
  readonly scope: ClusterView;
  readonly summary: Summary;
  /** The results to list. */
  readonly view: ClusterView;
  readonly evidence: ReadEvidence;
  readonly asked: Filter;
  /** The filter in words, or empty. */
  readonly filter: string;
  /** Whether the scope is less than the whole cluster. */
  readonly isNarrowed: boolean;
  /** In SARIF and ASFF, a group's nodes share one result. */
  readonly perGroup: boolean;
  /** Where ASFF findings will be imported. */
  readonly aws?: { account: string; region: string } | undefined;
  /** Of the nodes asked about. A requirement is judged by all of its controls, whichever are listed. */
  readonly requirements?: readonly RequirementJson[] | undefined;
  /** Takes what a format cannot say in its own output. */
  readonly warn?: (message: string) => void;
}

export async function prepareReport(
  whole: ClusterView,
  evidence: ReadEvidence,
  options: Filter & { perGroup?: boolean; mapping?: readonly MappedRequirement[] } = {},
): Promise<Report> {
  const { perGroup = false, mapping, ...filter } = options;
  refuseUnmatched(whole, filter);
  const scope = await narrowView(whole, filter);
  return {
    scope,
    summary: summarize(scope, await findOddAmong(whole, filter)),
    view: await filterByStatus(scope, filter),
    evidence: filter.namespace ? narrowEvidence(scope.nodes, evidence) : evidence,
    asked: filter,
    filter: formatFilter(filter),
    isNarrowed: scope !== whole,
    perGroup,
    requirements:
      mapping &&
      describeRequirements(mapping, await narrowView(whole, { node: filter.node, group: filter.group })),
  };
}

/** Stops a long report at its next node once nobody is waiting for it. */
export function makeAbortable(evidence: ReadEvidence, signal: AbortSignal): ReadEvidence {
  return (node) => {
    signal.throwIfAborted();
    return evidence(node);
  };
}
