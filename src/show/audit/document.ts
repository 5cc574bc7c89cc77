import prettyMs from 'pretty-ms';
import { gapWords } from '../../core/model/gap.js';
import { clusterNodeName } from '../../core/model/node.js';
import { formatFirstFew, formatNumber, pluralize } from '../../core/model/text.js';
import { formatMatches } from '../analysis/requirements.js';
import { formatScope } from '../contract/finding-words.js';
import { nameOffender } from '../contract/offender-words.js';
import { episodeTones } from '../contract/tones.js';
import { formatKind, formatUtc } from '../contract/words.js';
import {
  buildList,
  buildSection,
  buildTable,
  compose,
  type Block,
  type Columns,
  type Figure,
  type LabelledText,
  type Series,
  type Text,
  type Tone,
} from '../document/blocks.js';
import type { Medium } from '../document/formats.js';
import {
  controlOutcomes,
  countSeconds,
  type Audit,
  type AuditControl,
  type AuditEpisode,
  type AuditNode,
  type AuditRequirement,
  type AuditSettings,
  type AuditSummary,
  type ControlTimes,
  type Coverage,
  type Lapse,
  type Slice,
} from './audit.js';

export function buildDocument(audit: Audit, medium: Medium): Block[] {
  const { summary, archive } = audit;
  const maxRows = medium === 'table' ? 50 : 500;
  const buildListing = <Item>(
    heading: string,
    items: readonly Item[],
    columns: Columns<Item>,
    total = items.length,
  ): Block | undefined => {
    const footer =
      total > maxRows &&
      `The first ${formatNumber(maxRows)} of ${formatNumber(total)}. The CSV and the JSON list all.`;
    return buildSection(heading, buildTable(items.slice(0, maxRows), columns, { overflow: 'cut', footer }));
  };
  const nodes = findLeastCovered(audit.nodes, maxRows);
  const gaps = audit.gaps.toSorted((a, b) => countSeconds(b) - countSeconds(a));
  return compose(
    {
      kind: 'title',
      text: `CIS benchmark audit${audit.cluster && ` of ${audit.cluster}`}`,
      note: `${formatUtc(audit.from)} to ${formatUtc(audit.to)}${audit.filter ? `, limited to ${audit.filter}` : ''}`,
    },
    buildVerdict(summary),
    buildFigures(summary),
    summary.gapSeconds > 0 && {
      kind: 'verdict',
      tone: 'warning',
      text: `The archive knows nothing of ${formatSeconds(summary.gapSeconds)} of this period, in ${pluralize(gaps.length, 'gap')}. That time counts as not covered, and nodes or findings that came and went within it may be missing.`,
    },
    buildSection('Breaks in the archive', buildList(archive.breaks.map(({ message }) => message))),
    buildChart(audit),
    buildSection(
      'Requirements',
      buildTable(audit.requirements ?? [], {
        Result: buildBadge,
        Requirement: ({ id, title }) => ({ text: id, note: title }),
        ...timeColumns,
        Controls: formatMatches,
      }),
    ),
    buildSection('Controls', buildControls(audit)),
    buildListing('Findings', audit.episodes.toSorted(compareUrgency), {
      Outcome: ({ outcome }) => ({ text: formatKind(outcome), tone: episodeTones[outcome] }),
      Control: ({ control }) => control,
      Where: formatPlace,
      Opened: ({ openedAt }) => formatTime(openedAt),
      Closed: ({ closedAt }) => (closedAt ? formatTime(closedAt) : ''),
      'Open for': ({ openedAt, closedAt }) =>
        formatSeconds(countSeconds({ from: openedAt, to: closedAt ?? audit.to })),
      Title: ({ title, status, benchmark, waivers }) =>
        `${title} · ${status} in ${benchmark}${waivers.length > 0 ? `, waived by ${formatFirstFew(waivers)}` : ''}`,
    }),
    buildListing('Coverage by group', audit.groups, {
      Group: ({ group }) => group || '(none)',
      Nodes: (group) => formatNumber(group.nodes),
      'Never covered': ({ neverCovered }) => formatNumber(neverCovered),
      'Hours, all nodes': ({ nodeHours }) => formatHours(nodeHours),
      Covered: formatShare,
    }),
    buildListing('Gaps in the archive', gaps, {
      ...spanColumns,
      Length: (gap) => formatSeconds(countSeconds(gap)),
      Cause: ({ cause }) => gapWords[cause],
    }),
    buildListing('Waivers', audit.waivers, {
      Waiver: ({ id }) => id,
      Owner: ({ owner }) => owner,
      ...spanColumns,
      'Covers, and why': ({ scope, reason }) => `${formatScope(scope)}: ${reason}`,
    }),
    buildListing('Reviews', audit.reviews, {
      Review: ({ id }) => id,
      Verdict: ({ verdict }) => verdict,
      Reviewer: ({ reviewer, reviewed }) => `${reviewer}, ${reviewed}`,
      ...spanColumns,
      'Covers, and why': ({ scope, reason, evidence }) =>
        `${formatScope(scope)}: ${reason}${evidence ? ` (${evidence})` : ''}`,
    }),
    buildListing('Nodes, the least covered first', nodes.first, nodeColumns, nodes.total),
    buildSection('How to read this', buildList(glossary), {
      kind: 'facts',
      facts: [
        ...audit.settings.map((settings): LabelledText => [
          `From ${formatTime(settings.from)}`,
          formatSettings(settings),
        ]),
        ['Archive', archive.place],
        ['Last segment read', `${archive.lastSegment}, SHA-256 ${archive.sha256}`],
        ['Written', `${formatUtc(audit.generatedAt)}. All times are UTC.`],
      ],
    }),
  );
}

const glossary = [
  'A control held if every node passed it through every moment. It is incomplete if it passed whenever it was known.',
  'A control is unknown during a gap, while any node has no fresh result for it, and where it is manual, skipped or an ERROR.',
  'A finding is a control failing in a group of nodes, or by one object. It is fixed only once a fresh result shows that. Unmeasured and removed findings are no fixes.',
  'A node is covered while its last good scan is fresh, whatever that scan found. Skipped nodes are left out.',
];

const outcomeTones: Record<AuditRequirement['outcome'], Tone> = {
  failed: 'failing',
  waived: 'waived',
  unknown: 'neutral',
  incomplete: 'warning',
  held: 'passing',
  not_covered: 'warning',
};

const formatLength = (seconds: number): string => (seconds > 0 ? formatSeconds(seconds) : '-');
const timeColumns: Columns<Omit<ControlTimes, 'outcome'>> = {
  Passed: ({ passedSeconds }) => formatLength(passedSeconds),
  Failed: ({ failedSeconds }) => formatLength(failedSeconds),
  Waived: ({ waivedSeconds }) => formatLength(waivedSeconds),
  Unknown: ({ unknownSeconds }) => formatLength(unknownSeconds),
};

const spanColumns: Columns<{ from: string; to: string }> = {
  From: ({ from }) => formatTime(from),
  To: ({ to }) => formatTime(to),
};

const nodeColumns: Columns<AuditNode> = {
  Node: ({ name }) => name,
  Group: ({ group }) => group,
  From: ({ from }) => formatTime(from),
  Gone: ({ deleted, to }) => (deleted ? formatTime(to) : ''),
  Scans: ({ scans }) => formatNumber(scans),
  'Without a fresh result': ({ lapses }) => {
    const longest = lapses.toSorted((a, b) => countSeconds(b) - countSeconds(a)).slice(0, 2);
    const more = lapses.length > 2 ? [`${formatNumber(lapses.length - 2)} more`] : [];
    return [...longest.map(formatLapse), ...more].join('; ') || 'never';
  },
};

const outcomes: AuditEpisode['outcome'][] = ['open', 'waived', 'unmeasured', 'removed', 'mended'];

function compareUrgency(a: AuditEpisode, b: AuditEpisode): number {
  return (
    outcomes.indexOf(a.outcome) - outcomes.indexOf(b.outcome) ||
    Number(a.status === 'WARN') - Number(b.status === 'WARN') ||
    (b.secondsToMend ?? 0) - (a.secondsToMend ?? 0)
  );
}

function buildBadge({ outcome }: Pick<AuditRequirement, 'outcome'>): Text {
  return { text: outcome.replace('_', ' '), tone: outcomeTones[outcome] };
}

function buildControls({ controls }: Audit): Block | undefined {
  const rank = ({ outcome }: ControlTimes): number => controlOutcomes.indexOf(outcome);
  const benchmarks = new Set(controls.map(({ benchmark }) => benchmark));
  const columns: Columns<AuditControl> = {
    Result: buildBadge,
    Control: ({ control }) => control,
    Benchmark: benchmarks.size > 1 && (({ benchmark }) => benchmark),
    ...timeColumns,
    Title: ({ title }) => title,
  };
  const worstFirst = controls.toSorted((a, b) => rank(a) - rank(b));
  return buildTable(worstFirst, columns, { overflow: 'cut' });
}

function buildVerdict({ controls }: AuditSummary): Block {
  const { failed, waived, unknown, incomplete, held } = controls;
  const all = pluralize(failed + waived + unknown + incomplete + held, 'control');
  const parts: [number, string][] = [
    [held, 'held through the whole period'],
    [incomplete, 'passed whenever measured, but went unmeasured for part of the time'],
    [waived, 'counted as waived or not applicable for some of the time'],
    [unknown, 'could never be shown to pass on every node'],
  ];
  const text = parts
    .flatMap(([count, words]) => (count > 0 ? `${pluralize(count, 'control')} ${words}.` : []))
    .join(' ');
  const say = (tone: Tone, headline: string): Block => ({ kind: 'verdict', tone, headline, text });
  if (failed > 0) return say('failing', `${formatNumber(failed)} of ${all} failed in this period`);
  return held > 0 && waived + unknown + incomplete === 0
    ? say('passing', 'Every control held')
    : say('warning', 'No unwaived failure was seen, but not every control is shown to have held');
}

function buildFigures(summary: AuditSummary): Block {
  const { nodes, neverCovered, gapSeconds, skippedNodeHours } = summary;
  const { opened, openAtStart, closed, mended, openAtEnd, waivedAtEnd } = summary;
  const { medianSecondsToMend: median, longestSecondsToMend: longest = 0 } = summary;
  const figures: Figure[] = [
    [formatNumber(openAtEnd), 'findings still open', `${formatNumber(waivedAtEnd)} more are waived`],
    [formatNumber(opened), 'new findings', `${formatNumber(openAtStart)} more date from before`],
    [formatNumber(mended), 'findings fixed', `${formatNumber(closed - mended)} more ended without a fix`],
    median === undefined
      ? ['-', 'median time to fix', 'nothing was fixed']
      : [formatSeconds(median), 'median time to fix', `the longest took ${formatSeconds(longest)}`],
    [
      formatShare(summary),
      'of the time covered by scans',
      gapSeconds > 0 ? `nothing is known of ${formatSeconds(gapSeconds)}` : 'the archive has no gap',
    ],
    [
      formatNumber(nodes),
      'nodes seen',
      `${formatNumber(neverCovered)} never had a fresh result${skippedNodeHours > 0 ? '; skipped ones are not judged' : ''}`,
    ],
  ];
  return { kind: 'figures', figures };
}

function buildChart({ from, to, timeline, gaps }: Audit): Block {
  const buildSeries = (field: keyof Omit<Slice, 'from' | 'to'>, tone: Tone, label: string): Series => ({
    label,
    tone,
    values: timeline.map((slice) => slice[field]),
  });
  const nodes = [
    buildSeries('fresh', 'passing', 'with a fresh result'),
    buildSeries('uncovered', 'failing', 'without one'),
    buildSeries('skipped', 'neutral', 'skipped'),
  ];
  const findings = [buildSeries('episodes', 'warning', 'findings, open or waived')];
  return {
    kind: 'chart',
    description: 'Nodes with and without a fresh result, and open findings, over the period',
    from,
    to,
    panels: [
      { title: 'Nodes', height: 110, series: nodes },
      { title: 'Findings', height: 70, series: findings },
    ],
    marked: { label: 'gap in the archive', spans: gaps },
  };
}

function formatPlace({ offender, group }: AuditEpisode): string {
  if (offender) return nameOffender(offender);
  return group === clusterNodeName ? 'the cluster' : group || 'nodes of no group';
}

function formatLapse(lapse: Lapse): string {
  const { state, reason, from } = lapse;
  return `${state}${reason && ` (${reason})`} for ${formatSeconds(countSeconds(lapse))} from ${formatTime(from)}`;
}

function formatSettings({ staleAfterSeconds, clusterStaleAfterSeconds, enforce }: AuditSettings): string {
  const enforced = enforce.length > 0 ? ` Enforced: ${enforce.join(', ')}.` : '';
  return `A result is fresh for ${formatSeconds(staleAfterSeconds)}, the cluster's for ${formatSeconds(clusterStaleAfterSeconds)}.${enforced}`;
}

/** A year has too many nodes to sort, so at most twice as many as are asked for are held. */
function findLeastCovered(nodes: Iterable<AuditNode>, most: number): { first: AuditNode[]; total: number } {
  let kept: { node: AuditNode; rank: number }[] = [];
  const trim = (): unknown => (kept = kept.sort((a, b) => b.rank - a.rank).slice(0, most));
  let total = 0;
  for (const node of nodes) {
    const missed = node.lapses.filter(({ state }) => state !== 'skipped').map(countSeconds);
    total++;
    if (kept.push({ node, rank: missed.reduce((a, b) => a + b, 0) }) > 2 * most) trim();
  }
  trim();
  return { first: kept.map(({ node }) => node), total };
}

/** Rounded down, so that only all of them is 100%. */
function formatShare({ coveredShare, nodeHours }: Coverage): string {
  return nodeHours === 0 ? '-' : `${Math.floor(coveredShare * 10_000) / 100}%`;
}

function formatHours(count: number): string {
  return count < 100 ? String(Number(count.toPrecision(3))) : formatNumber(Math.round(count));
}

function formatSeconds(seconds: number): string {
  return prettyMs(seconds * 1000, { unitCount: 2, secondsDecimalDigits: 0, hideYear: true });
}

function formatTime(moment: string): string {
  return formatUtc(moment).replace(' UTC', '');
}
