import { buildControlKey, compareText } from '../../core/model/control.js';
import { countBy, createCounts, groupBy } from '../../core/model/maps.js';
import { marks, shownStatuses, type Mark } from '../../core/model/status.js';
import { formatNumber, pluralize } from '../../core/model/text.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import type { NodeView } from '../../decide/view/node-view.js';
import {
  countOffenders,
  describeControl,
  describeNames,
  describeTitle,
  toIso,
} from '../contract/describe.js';
import type { OddNodes, Summary } from '../contract/schemas.js';
import { getMark } from '../contract/words.js';
import { describeCoverage } from './coverage.js';
import { countReviewed, describeKubelets, listCorrections } from './deciders.js';
import { listObjectFindings } from './namespace-view.js';
import type { OddNode } from './odd-nodes.js';

/** The answer that every report and the page open with. */
export function summarize(view: ClusterView, odd: readonly OddNode[], maxNames = Infinity): Summary {
  const controls = view.controls.map(describeControl);
  const controlCounts = countBy(marks, controls, getMark);
  const resultCounts = createCounts(shownStatuses);
  for (const { counts } of controls)
    for (const status of shownStatuses) resultCounts[status] += counts[status];
  const coverage = describeCoverage(view, maxNames);
  return {
    cluster: view.cluster,
    generatedAt: toIso(view.at),
    benchmarks: listDistinct(view.controls.map(({ control }) => control.benchmark)),
    scannerImages: listDistinct(view.nodes.map(({ scan }) => scan?.image ?? '')),
    ...decideVerdict(controlCounts, coverage),
    controlCounts,
    resultCounts,
    coverage,
    oddNodes: groupOdd(odd, maxNames),
    ...describeHighlights(view.nodes, maxNames),
  };
}

function decideVerdict(
  counts: Record<Mark, number>,
  coverage: Summary['coverage'],
): Pick<Summary, 'verdict' | 'headline'> {
  const { FAIL, ERROR, UNRUN, WARN, PASS, WAIVED } = counts;
  const inconclusive = (headline: string) => ({ verdict: 'inconclusive', headline }) as const;
  if (FAIL > 0)
    return { verdict: 'failing', headline: `${pluralize(FAIL, 'control')} ${FAIL > 1 ? 'fail' : 'fails'}` };
  if (marks.every((mark) => counts[mark] === 0)) return inconclusive('No results');
  if (ERROR + UNRUN > 0) return inconclusive(`${pluralize(ERROR + UNRUN, 'control')} could not be checked`);
  if (!coverage.whole) return inconclusive(`No verdict: ${formatMissingResults(coverage)}`);
  if (WARN > 0) return { verdict: 'warning', headline: pluralize(WARN, 'measured warning') };
  if (PASS + WAIVED === 0) return inconclusive('Nothing was measured');
  return {
    verdict: 'passing',
    headline: WAIVED > 0 ? 'No control fails without a waiver' : 'No control fails',
  };
}

function formatMissingResults({ known, states }: Summary['coverage']): string {
  const missing = states.stale + states.unscanned;
  if (!known) return "the cluster's nodes are not known";
  if (missing === 0) return 'the cluster-wide checks have no fresh result';
  const all = pluralize(missing + states.fresh, 'node');
  return `${formatNumber(missing)} of ${all} ${missing > 1 ? 'have' : 'has'} no fresh result`;
}

function groupOdd(odd: readonly OddNode[], maxNames: number): OddNodes[] {
  const alike = groupBy(odd, ({ node, controls }) =>
    [node.node.group, ...controls.map(({ control }) => buildControlKey(control))].join('\n'),
  );
  return [...alike.values()].map((members) => {
    const { node, controls } = members[0];
    const nodes = members.map((member) => member.node);
    return {
      nodes: describeNames(nodes, maxNames),
      group: node.node.group,
      controls: controls.map(({ control }) => describeTitle(control)),
      peers: Math.min(...controls.map(({ peers }) => peers)),
    };
  });
}

function listDistinct(texts: string[]): string[] {
  return [...new Set(texts)].filter(Boolean).sort();
}

export type Highlights = Pick<Summary, 'groups' | 'kubelets' | 'corrections' | 'offenderCounts' | 'manual'>;

/** The parts of a summary that `scan` prints too. */
export function describeHighlights(nodes: readonly NodeView[], maxNames = Infinity): Highlights {
  const lists = listObjectFindings({ nodes }).flatMap(({ offenders }) => offenders ?? []);
  const [present, omitted] = [lists.flatMap((one) => one.present), lists.flatMap((one) => one.omitted)];
  return {
    groups: describeGroups(nodes),
    kubelets: describeKubelets(nodes, maxNames),
    corrections: listCorrections(nodes, maxNames),
    offenderCounts: lists.length > 0 ? countOffenders({ present, omitted }) : undefined,
    manual: countReviewed(nodes),
  };
}

function describeGroups(nodes: readonly NodeView[]): Summary['groups'] {
  const grouped = nodes.filter(({ node, state }) => node.group !== '' && state !== 'skipped');
  return [...groupBy(grouped, ({ node }) => node.group)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([name, members]) => ({
      name,
      nodes: members.length,
      failing: members.filter(({ findings }) => findings.some(({ status }) => status === 'FAIL')).length,
    }));
}
