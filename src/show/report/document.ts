import { toControlRef } from '../../core/model/same-control.js';
import { isFinding, legend, marks, type Mark } from '../../core/model/status.js';
import { formatFirstFew, formatNumber, pluralize } from '../../core/model/text.js';
import { createCohortFinder } from '../analysis/cohorts.js';
import { matchesControl } from '../analysis/filter.js';
import type { GroupedControl } from '../analysis/group-findings.js';
import { formatMatches } from '../analysis/requirements.js';
import { describeNames, describeNode, describeReview, describeWaiver, toIso } from '../contract/describe.js';
import { formatCorrections, listGroupShares } from '../contract/finding-words.js';
import { formatOffenderCounts, formatTraits, nameOffender } from '../contract/offender-words.js';
import type { ReviewJson, Summary, WaiverJson } from '../contract/schemas.js';
import { statusTones, verdictTones } from '../contract/tones.js';
import {
  formatNodes,
  formatOddity,
  formatSpread,
  formatStanding,
  formatTotals,
  formatUtc,
  getMark,
  qualifyVerdict,
  toReference,
} from '../contract/words.js';
import {
  buildList,
  buildParagraph,
  buildSection,
  buildTable,
  compose,
  mapLazily,
  type Block,
  type Columns,
  type LabelledText,
  type Text,
} from '../document/blocks.js';
import type { Medium } from '../document/formats.js';
import type { Terminal } from '../document/terminal.js';
import {
  explainFinding,
  findControlSeverity,
  isOpenFailure,
  listExplainedControls,
  maxNames,
  sortUrgentFirst,
  type ExplainedFinding,
  type FindingLimits,
} from './finding.js';
import { buildPriorities, buildUncovered, buildWeek } from './opening.js';
import type { Report } from './report.js';

const limits: Record<Medium, FindingLimits> = {
  table: { evidenceLength: 240, offenders: 20, terse: true },
  markdown: { evidenceLength: 600, offenders: 100 },
  html: { evidenceLength: 600, offenders: 1000 },
};

export async function buildDocument(report: Report, medium: Medium, terminal?: Terminal): Promise<Block[]> {
  const { summary } = report;
  const controls = await listExplainedControls(report);
  const found = sortUrgentFirst(controls.filter(hasFinding));
  const title: Block = { kind: 'title', text: formatTitle(summary), note: formatUtc(summary.generatedAt) };
  const verdict: Block = {
    kind: 'verdict',
    tone: verdictTones[qualifyVerdict(summary)],
    headline: summary.headline,
    text: `${formatCaveats(summary)}${report.filter && ` This report is limited to ${report.filter}.`}`,
  };
  const opening = [buildPriorities(found), await buildWeek(report), buildUncovered(report, controls)];
  const articles = mapLazily(found, (control) => buildFinding(control, summary, limits[medium]));
  const details = compose(
    buildRequirements(report),
    found.length > 0 && { kind: 'section', heading: 'Findings', blocks: articles },
    buildOverturned(summary),
    ...buildDecisions(report),
  );
  // A row of Markdown gets quoted on its own, so it always names its benchmark.
  const table = buildControls(controls, medium === 'markdown' || summary.benchmarks.length > 1);
  const facts = buildSection('About this report', { kind: 'facts', facts: listFacts(report) });

  // A terminal shows the end of what was printed, so what matters most comes last there.
  if (terminal) return compose(title, facts, table, ...details, ...opening.reverse(), verdict);
  if (medium === 'table') return compose(title, ...opening, ...details, table, facts, verdict);
  const appendix = medium === 'html' ? [await buildNodes(report), buildLegend(controls)] : [];
  return compose(title, verdict, ...opening, ...details, table, ...appendix, facts);
}

export function formatTitle({ cluster }: Summary): string {
  return `CIS benchmark report${cluster && ` for ${cluster}`}`;
}

/** The limits of the verdict, as sentences. */
export function formatCaveats({ coverage, kubelets }: Summary): string {
  return `${coverage.headline}.${kubelets.unconfirmed > 0 ? ` ${kubelets.headline}.` : ''}`;
}

export function listFacts({ summary, filter }: Report): [label: string, text: string][] {
  const { coverage, kubelets, offenderCounts, manual } = summary;
  const groups = summary.groups.map(({ name, nodes }) => `${name} (${formatNumber(nodes)})`);
  return Object.entries({
    Cluster: summary.cluster || 'unnamed',
    Generated: formatUtc(summary.generatedAt),
    'Oldest scan': coverage.oldestScanAt ? formatUtc(coverage.oldestScanAt) : 'none',
    Benchmark: summary.benchmarks.join(', ') || 'none',
    'Scanner image': summary.scannerImages.join(', ') || 'not recorded',
    Controls: formatTotals(summary.controlCounts) || 'none',
    Coverage: coverage.headline,
    Groups: formatFirstFew(groups, maxNames),
    Kubelets: kubelets.headline,
    Objects: offenderCounts ? formatOffenderCounts(offenderCounts) : '',
    Reviews: manual.headline,
    'Limited to': filter,
  }).filter(([, text]) => text !== '');
}

/** A failure says in its finding who decided it. A pass has no finding. */
function buildOverturned({ corrections }: Summary): Block | undefined {
  const cleared = corrections.filter(({ status }) => status === 'PASS' || status === 'INFO');
  return buildSection('Controls that kube-bench judges otherwise', buildList(formatCorrections(cleared)));
}

function hasFinding({ findings }: GroupedControl): boolean {
  return findings.some((group) => isFinding(getMark(group)));
}

function buildFinding(control: GroupedControl, { oddNodes }: Summary, limits: FindingLimits): Block {
  const { benchmark, target, sectionTitle, rule, fix, findings } = control;
  const severity = findings.some(isOpenFailure) && `${findControlSeverity(control)} severity`;
  const more = limits.terse ? [] : [sectionTitle, formatSpread(control)];
  const about = [severity, benchmark, target, rule && `rule ${rule}`, ...more];
  const remedy = control.remediation.trim();
  const odd = oddNodes
    .filter(({ controls }) => controls.some((one) => toReference(one) === toReference(control)))
    .map((one) => `${formatNodes(one.nodes, maxNames)} ${formatOddity(one)}`);
  const label = limits.terse ? 'Remedy' : "kube-bench's remedy";
  return {
    kind: 'article',
    anchor: toReference(control),
    heading: `${control.control} ${control.title}`,
    note: about.filter(Boolean).join(' · '),
    blocks: compose(
      fix && { kind: 'details', label: 'Fix', text: fix },
      buildParagraph(...[...listGroupShares(control), ...odd].map((line) => `${line}.`)),
      ...findings
        .filter((group) => isFinding(getMark(group)))
        .map((group) => buildPanel(explainFinding(group, limits))),
      remedy && { kind: 'details', label, text: remedy, folded: fix !== undefined },
    ),
  };
}

function buildPanel(finding: ExplainedFinding): Block {
  const { mark, label, where, notes, offenders, moreOffenders, evidence } = finding;
  const blocks = compose(
    buildList(notes),
    buildTable(offenders, {
      Status: ({ status }) => ({ text: status, tone: statusTones[status] }),
      Offender: nameOffender,
      Severity: formatTraits,
      'What to change': ({ detail }) => ({ text: detail, code: true }),
    }),
    buildParagraph(moreOffenders),
    evidence.length > 0 && { kind: 'facts', facts: evidence, code: true },
  );
  return { kind: 'panel', tone: statusTones[mark], label, text: where, blocks };
}

function buildRequirements({ requirements = [] }: Report): Block | undefined {
  const table = buildTable(requirements, {
    Status: ({ status }) =>
      status === 'NOT_COVERED' || status === 'INCOMPLETE'
        ? { text: status.toLowerCase().replace('_', ' '), tone: 'warning' }
        : { text: status, tone: statusTones[status] },
    Requirement: ({ id, title }) => ({ text: id, note: title }),
    Controls: formatMatches,
  });
  return buildSection('Requirements', table);
}

type Decision = WaiverJson | ReviewJson;

function buildDecisions({ view, scope, isNarrowed }: Report): Block[] {
  // In a narrowed report, the waivers of other controls would bury the finding that was asked about.
  const isRelevant = ({ scope: { controls, rules } }: Decision): boolean =>
    !isNarrowed ||
    scope.controls.some((one) => matchesControl({ control: controls, rule: rules }, toControlRef(one)));
  const build = <One extends Decision>(
    heading: string,
    all: One[],
    columns: Columns<One>,
  ): Block | undefined =>
    buildSection(heading, buildTable(all.filter(isRelevant), columns, { overflow: 'stack' }));
  return compose(
    build('Waivers', view.waivers.map(describeWaiver), {
      Waiver: (waiver) => ({ text: waiver.id, note: formatStanding(waiver) }),
      For: ({ covers }) => covers,
      Reason: ({ reason, owner, expires }) => ({ text: reason, note: `${owner}, through ${expires}` }),
    }),
    build('Reviews', view.reviews.map(describeReview), {
      Review: (review) => ({ text: review.id, note: formatStanding(review) }),
      For: ({ covers }) => covers,
      Reason: ({ reason, evidence, verdict, reviewer, reviewed, expires }) => ({
        text: evidence ? `${reason} (${evidence})` : reason,
        note: `${verdict}, by ${reviewer} on ${reviewed}, through ${expires}`,
      }),
    }),
  );
}

function buildControls(controls: GroupedControl[], namesBenchmark: boolean): Block | undefined {
  const columns: Columns<GroupedControl> = {
    Status: (control) => buildBadge(getMark(control)),
    Control: ({ control }) => control,
    Benchmark: namesBenchmark && (({ benchmark }) => benchmark),
    Target: ({ target }) => target,
    Nodes: formatSpread,
    Title: (one) => ({ text: one.title, link: hasFinding(one) ? toReference(one) : undefined }),
  };
  return buildSection('Controls', buildTable(controls, columns, { overflow: 'cut' }));
}

async function buildNodes({ scope }: Report): Promise<Block | undefined> {
  const table = buildTable(await createCohortFinder()(scope.nodes), {
    State: ({ nodes: [{ state, reason }] }) => (reason ? `${state} (${reason})` : state),
    'Nodes with the same results': ({ nodes }) => {
      const times = nodes.flatMap(({ scan }) => scan?.at ?? []).sort((a, b) => a - b);
      const span = new Set([...times.slice(0, 1), ...times.slice(-1)].map((at) => formatUtc(toIso(at))));
      const about = [
        pluralize(nodes.length, 'node'),
        formatTotals(describeNode(nodes[0]).counts),
        span.size > 0 && `scanned ${[...span].join(' to ')}`,
      ];
      return { text: formatNodes(describeNames(nodes)), note: about.filter(Boolean).join(' · ') };
    },
  });
  return buildSection('Nodes', table);
}

function buildLegend(controls: GroupedControl[]): Block | undefined {
  const used = new Set(controls.flatMap((control) => [control, ...control.findings].map(getMark)));
  const facts = marks
    .filter((mark) => used.has(mark))
    .map((mark): LabelledText => [buildBadge(mark), legend[mark].meaning]);
  return buildSection('Statuses', facts.length > 0 && { kind: 'facts', facts });
}

function buildBadge(mark: Mark): Text {
  return { text: legend[mark].label, tone: statusTones[mark] };
}
