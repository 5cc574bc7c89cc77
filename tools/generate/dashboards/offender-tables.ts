import { column, statusColumn } from './columns.js';
import { controlKey, inTarget, withControlInfo } from './queries.js';
import type { Table } from './table-panel.js';

const namespace = { label: 'object_namespace', heading: 'Namespace', width: 160 };
const severity = { label: 'severity', heading: 'Severity', width: 90 };
const counted = (severities: string): string => `max by (${controlKey}, object_namespace, severity, status) (
  kube_bench_control_offenders{${inTarget}, severity=~"${severities}", status=~"FAIL|WARN"}
)`;
// Of too many, the grave ones are kept: their counts are ranked above any other.
const gravestFirst = `topk(500, 1e9 + ${counted('high')} or ${counted('.+')})`;

export const offenders: Table = {
  title: 'Offenders, by namespace',
  description:
    'Workloads and grants that no waiver covers. For their names, run: kube-bench-exporter offenders',
  width: 24,
  height: 9,
  columns: [
    column.cluster,
    namespace,
    column.control,
    severity,
    statusColumn('status', 'Status'),
    {
      query: withControlInfo(`${counted('.+')} and ${gravestFirst}`, 'title', inTarget),
      heading: 'Offenders',
      width: 100,
      unit: 'none',
    },
    column.title,
    column.benchmark,
    column.target,
  ],
  sortBy: { heading: 'Severity', descending: false },
  whenEmpty: 'No offender reported',
};

const firstSeen = `max by (${controlKey}, object_namespace, kind, name, severity) (
  kube_bench_offender_first_seen_timestamp_seconds{${inTarget}}
)`;

export const newOffenders: Table = {
  title: 'New offenders in the last 24 hours',
  description: 'Those that no waiver covers, even if they are gone again.',
  width: 24,
  height: 6,
  columns: [
    column.cluster,
    {
      query: withControlInfo(`time() - ${firstSeen}`, 'title', inTarget),
      heading: 'Age',
      width: 100,
      unit: 's',
    },
    namespace,
    { label: 'kind', heading: 'Kind', width: 150 },
    { label: 'name', heading: 'Name', width: 220 },
    column.control,
    severity,
    column.title,
    column.benchmark,
    column.target,
  ],
  sortBy: { heading: 'Age', descending: false },
  whenEmpty: 'No new offender reported',
};
