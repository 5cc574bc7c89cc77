import { TableCellHeight } from '@grafana/grafana-foundation-sdk/common';
import type { DashboardBuilder } from '@grafana/grafana-foundation-sdk/dashboard';
import { PanelBuilder as TableBuilder } from '@grafana/grafana-foundation-sdk/table';
import {
  buildAwayQuery,
  buildBeforeQuery,
  buildCountQuery,
  buildFigureQueries,
  buildRulesQuery,
  ruleStatuses,
  type RuleStatus,
  type Select,
  type Selectors,
} from '../../../src/show/fleet/queries.js';
import { neutral, statusColours, thresholds, wordFor, type Steps } from './colours.js';
import { column } from './columns.js';
import { dashboard, uids } from './dashboard.js';
import {
  inCluster,
  known,
  lastResults,
  liveInCluster,
  nameUnlabelled,
  reporting,
  seen,
  silent,
  unknownValue,
} from './silence.js';
import { statPanel, type Stat } from './stat-panel.js';
import { tablePanel, type Column, type Table } from './table-panel.js';
import { datasource, maxSteps, tableTarget } from './targets.js';
import { trendPanel, type Trend } from './trend-panel.js';

export function fleet(): DashboardBuilder {
  const board = dashboard(uids.fleet, 'Fleet', 'Every cluster, the worst first, and rules by clusters.').time(
    {
      from: 'now-7d',
      to: 'now',
    },
  );
  for (const stat of stats) board.withPanel(statPanel(stat));
  // Its queries read the past of every cluster.
  return board
    .refresh('5m')
    .withPanel(tablePanel(clusters))
    .withPanel(rulesByClusters())
    .withPanel(trendPanel(failingTrend).decimals(0).maxDataPoints(60));
}

const selectors: Selectors = {
  label: 'cluster',
  known: (metric, ...matchers) => known(metric, inCluster, ...matchers),
  current: (...selector) => `(${liveInCluster(...selector)} unless on (cluster) ${silent})`,
};
const figures = buildFigureQueries(selectors);
/** Reads no past, for a figure in which silent clusters count already. */
const liveFigures = buildFigureQueries({ ...selectors, known: liveInCluster });
const before = buildBeforeQuery('cluster', liveInCluster, '$__range');
const everyCluster = `group by (cluster) (${seen})`;
const silentClusters = `group by (cluster) (${silent})`;

function countClusters(query: string): string {
  return `count(${query}) or 0 * group(${seen})`;
}

// None is ever green: one number cannot say that all is known.
// prettier-ignore
const stats: Stat[] = [
  {
    title: 'Clusters',
    description: 'Seen in the time range. Clusters without the label "cluster" count as one.',
    query: `count(${everyCluster})`,
    steps: [],
  },
  {
    title: 'Silent',
    description: 'Clusters from which Prometheus has no current results. Their last failures still count.',
    query: countClusters(silentClusters),
    steps: [[1, 'red']],
  },
  {
    title: 'Not wholly covered',
    description: 'Clusters that are silent, or lack a fresh result of a node or of the cluster-wide checks.',
    query: countClusters(`${everyCluster} unless (${figures.coverage} == 1 unless ${liveFigures.clusterChecksMissing})`),
    steps: [[1, 'orange']],
  },
  {
    title: 'Clusters that fail',
    description: 'Clusters in which a control fails on a node, with no waiver.',
    query: `sum(${figures.failing} > bool 0)`,
    steps: [[1, 'red']],
  },
  {
    title: 'Worse than before',
    description: 'Clusters with more failing controls than at the start of the time range. No data if none is that old.',
    query: `sum(${figures.failing} > bool ${before})`,
    steps: [[1, 'red']],
  },
  {
    title: 'Failing controls',
    description: 'Added up over the clusters.',
    query: `sum(${figures.failing})`,
    steps: [[1, 'red']],
  },
];

function figureColumn(heading: string, query: string, steps: Steps, otherwise = unknownValue): Column {
  return {
    heading,
    query: nameUnlabelled(`${query} or ${otherwise} * ${everyCluster}`),
    unit: 'none',
    steps,
    words: [wordFor(unknownValue, 'unknown', 'orange')],
  };
}

// prettier-ignore
const clusters: Table = {
  title: 'Clusters, the worst first',
  description:
    'Click a cluster for its overview. A silent cluster has the figures of its last results. ' +
    'Before is the count of failing controls at the start of the time range. Errors are controls that could not be checked.',
  width: 24,
  height: 12,
  columns: [
    {
      ...column.cluster,
      width: 240,
      link: {
        title: 'Overview of this cluster',
        url: `/d/${uids.overview}?\${__url_time_range}&\${datasource:queryparam}&var-cluster=\${__data.fields.cluster:percentencode}`,
      },
    },
    {
      ...figureColumn('State', `2 * ${silentClusters} or 0 * (${figures.coverage} > 0)`, [], 1),
      words: [wordFor(0, 'reporting', neutral), wordFor(1, 'nothing fresh', 'orange'), wordFor(2, 'silent', 'red')],
    },
    {
      ...figureColumn('Last seen', `min by (cluster) (1000 * (${reporting} or ${lastResults}) or ${unknownValue} * ${seen})`, []),
      unit: 'dateTimeFromNow',
    },
    { ...figureColumn('Coverage', figures.coverage, [[0, 'red'], [0.9, 'orange'], [1, neutral]]), unit: 'percentunit' },
    {
      ...figureColumn('Cluster-wide checks', figures.clusterChecksMissing, [], 0),
      words: [wordFor(0, '–', neutral), wordFor(1, 'no fresh result', 'orange')],
    },
    figureColumn('Failing', figures.failing, [[1, statusColours.FAIL]]),
    figureColumn('Before', `${before} and ${everyCluster}`, []),
    figureColumn('Errors', figures.errors, [[1, statusColours.ERROR]]),
    figureColumn('High offenders', figures.highOffenders, [[1, 'red']]),
    figureColumn('Unconfirmed kubelets', figures.unconfirmedKubelets, [[1, 'orange']], 0),
  ],
  sortBy: ['State', 'Failing', 'High offenders', 'Errors'].map((heading) => ({ heading, descending: true })),
  whenEmpty: 'No data',
};

const ruleColours: Record<RuleStatus, string> = {
  ...statusColours,
  STALE: 'orange',
  MANUAL: neutral,
  PARTIAL: neutral,
};

function rulesByClusters(): TableBuilder {
  const cells = `label_join(${nameUnlabelled(buildRulesQuery(selectors))}, "rule", " ", "rule", "severity", "title")`;
  return new TableBuilder()
    .title('Rules by clusters')
    .description(
      "A rule's worst status in each cluster, whatever its benchmark. A control without a rule keeps its benchmark and id. " +
        'The passes of a silent cluster are STALE. PARTIAL means that the rule passes on the nodes that have a fresh result, and other nodes have none.',
    )
    .span(24)
    .height(16)
    .datasource(datasource)
    .maxDataPoints(maxSteps)
    .withTarget(tableTarget(`sort(${cells})`, 0))
    .withTransformation({
      id: 'groupingToMatrix',
      options: { rowField: 'rule', columnField: 'cluster', valueField: 'Value', emptyValue: 'null' },
    })
    .noValue('–')
    .thresholds({ build: () => thresholds([]) })
    .mappings(ruleStatuses.map((status, index) => wordFor(index, status, ruleColours[status])))
    .cellHeight(TableCellHeight.Sm)
    .overrideByRegexp('.*', [{ id: 'custom.cellOptions', value: { type: 'color-text' } }])
    .overrideByName('rule\\cluster', [
      { id: 'displayName', value: 'Rule' },
      { id: 'custom.width', value: 520 },
    ]);
}

const failingTrend: Trend = {
  title: 'Failing controls, by cluster',
  description: "A cluster's line breaks off while it is silent.",
  width: 24,
  queries: {
    '{{cluster}}': nameUnlabelled(buildTrendQuery('cluster', liveInCluster, '$__range')),
  },
  unit: 'short',
};

/** The failing controls, but no count while an installation that reported within `period` does not. */
function buildTrendQuery(label: string, select: Select, period: string): string {
  return `${buildCountQuery(label, select)} unless on (${label}) (${buildAwayQuery(label, select, period)})`;
}
