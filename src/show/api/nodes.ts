import { compareText } from '../../core/model/control.js';
import { findUnmatched, matchesAny } from '../../core/model/globs.js';
import { clusterNodeName } from '../../core/model/node.js';
import { noEvidence } from '../../core/model/result.js';
import { findRule } from '../../decide/rules/rules.js';
import { findKubeletAnswer } from '../../decide/view/node-view.js';
import { listNamespaces, matchesNode } from '../analysis/filter.js';
import { describeChange, describeFinding, describeNode, describeTitle } from '../contract/describe.js';
import type { NodeJson } from '../contract/schemas.js';
import { namesQuery, paginate, type nodesQuery } from './queries.js';
import { Refusal, type ApiCall } from './request.js';
import type { ApiPage, Names, NodeDetail } from './schemas.js';

/** By name: an order that scans do not change, so that paging misses no node. */
export async function listNodes(request: ApiCall<typeof nodesQuery>): Promise<ApiPage<NodeJson>> {
  const { view, query, findCohorts } = request;
  const cohorts =
    query.cohort && (await findCohorts(view.nodes)).filter(({ id }) => query.cohort?.includes(id));
  const members = cohorts && new Set(cohorts.flatMap(({ nodes }) => nodes));
  const nodes = view.nodes.filter(
    (node) =>
      (members?.has(node) ?? true) &&
      matchesNode(query, node.node) &&
      matchesAny(query.kind, node.name === clusterNodeName ? 'cluster' : 'node') &&
      matchesAny(query.state, node.state) &&
      (!query.kubelet || matchesAny(query.kubelet, findKubeletAnswer(node) ?? '')),
  );
  const page = paginate(nodes, query);
  return { ...page, items: page.items.map(describeNode) };
}

export async function showNode(request: ApiCall): Promise<NodeDetail> {
  const { view, evidence, getRequestedScan, parameter: name } = request;
  const node = view.nodes.find((candidate) => candidate.name === name);
  if (!node) throw new Refusal(404, `There is no node ${name}. It may have been deleted.`);
  const getEvidence = node.scan ? await evidence(node) : () => noEvidence;
  return {
    ...describeNode(node),
    requestedScan: getRequestedScan(name),
    results: node.findings.map((finding) => ({
      ...describeTitle(finding.control),
      ...describeFinding(node, finding),
      evidence: getEvidence(finding.control),
      fix: findRule(finding.rule)?.fix,
      remediation: finding.control.remediation,
    })),
    changes: node.changes.map((change) => describeChange(name, change, node.node.group)).reverse(),
  };
}

const maxSuggestions = 30;

/** A deleted node is known for as long as its changes are. */
export function listNames({ view, query: { of, like, given = [] } }: ApiCall<typeof namesQuery>): Names {
  const all =
    of === 'node'
      ? [...view.nodes.map(({ name }) => name), ...view.past.changes.map(({ node }) => node)]
      : listNamespaces(view);
  const known = [...new Set(all)].filter(Boolean);
  const findPosition = (name: string): number => name.toLowerCase().indexOf(like.toLowerCase());
  const names = known
    .filter((name) => findPosition(name) >= 0)
    .sort((a, b) => Math.sign(findPosition(a)) - Math.sign(findPosition(b)) || compareText(a, b));
  return { names: names.slice(0, maxSuggestions), unmatched: findUnmatched(given, known) };
}
