import { colouredWords, stateColours, statusColours } from './colours.js';
import { uids } from './dashboard.js';
import type { Column } from './table-panel.js';

const drillDown = `/d/${uids.drillDown}?\${__url_time_range}&\${datasource:queryparam}&\${cluster:queryparam}`;

/** The columns that several tables have. `cluster` shows only where the series have that label. */
export const column = {
  cluster: { label: 'cluster', heading: 'Cluster', width: 120 },
  benchmark: { label: 'benchmark', heading: 'Benchmark', width: 110 },
  target: { label: 'target', heading: 'Target', width: 110 },
  control: {
    label: 'control',
    heading: 'Control',
    width: 90,
    link: {
      title: 'Nodes and remedy of this control',
      url: `${drillDown}&var-benchmark=\${__data.fields.benchmark}&var-target=\${__data.fields.target}&var-control=\${__data.fields.control}`,
    },
  },
  title: { label: 'title', heading: 'Title' },
  node: {
    label: 'node',
    heading: 'Node',
    width: 260,
    link: { title: 'Findings of this node', url: `${drillDown}&var-node=\${__data.fields.node}` },
  },
  group: { label: 'group', heading: 'Group', width: 140 },
  state: { label: 'state', heading: 'State', width: 100, words: [colouredWords(stateColours)] },
  reason: { label: 'reason', heading: 'Reason', width: 130 },
} satisfies Record<string, Column>;

export function statusColumn(label: string, heading: string): Column {
  return { label, heading, width: 90, words: [colouredWords(statusColours)] };
}

/** A count, in its status's colour unless it is 0. A count of passes is no verdict, and has none. */
export function countColumn(
  status: keyof typeof statusColours,
  query: string,
  heading: string = status,
): Column {
  return {
    query,
    heading,
    width: 85,
    unit: 'none',
    steps: status === 'PASS' ? [] : [[1, statusColours[status]]],
  };
}

export function ageColumn(heading: string, query: string): Column {
  return { query, heading, width: 120, unit: 's' };
}
