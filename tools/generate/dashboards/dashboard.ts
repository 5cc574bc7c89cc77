import {
  DashboardBuilder,
  DashboardCursorSync,
  DashboardLinkBuilder,
  DashboardLinkType,
  DatasourceVariableBuilder,
  QueryVariableBuilder,
  VariableRefresh,
  VariableSort,
  type DashboardLink,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { datasource } from './targets.js';

export const uids = {
  overview: 'kube-bench-overview',
  drillDown: 'kube-bench-drill-down',
  health: 'kube-bench-exporter-health',
};

const tag = 'kube-bench-exporter';

/** What the three share: links to each other, the data source and the cluster. */
export function dashboard(uid: string, title: string, description: string): DashboardBuilder {
  return new DashboardBuilder(`kube-bench / ${title}`)
    .uid(uid)
    .description(description)
    .tags([tag, 'kubernetes', 'security'])
    .refresh('1m')
    .tooltip(DashboardCursorSync.Crosshair)
    .link({ build: linksToEachOther })
    .withVariable(
      new DatasourceVariableBuilder('datasource')
        .label('Data source')
        .type('prometheus')
        .current({ text: 'default', value: 'default' }),
    )
    .withVariable(filter('cluster', 'Cluster', 'kube_bench_exporter_build_info'));
}

/** "All" is `.*`, which also matches where the label is absent, and stays short with 5,000 nodes. */
export function filter(label: string, heading: string, series: string): QueryVariableBuilder {
  return labelVariable(label, heading, series).allValue('.*');
}

export function labelVariable(label: string, heading: string, series: string): QueryVariableBuilder {
  const query = `label_values(${series}, ${label})`;
  return new QueryVariableBuilder(label)
    .label(heading)
    .datasource(datasource)
    .query(query)
    .definition(query)
    .refresh(VariableRefresh.OnTimeRangeChanged)
    .sort(VariableSort.NaturalAsc)
    .multi(true)
    .includeAll(true)
    .current({ text: 'All', value: '$__all' });
}

function linksToEachOther(): DashboardLink {
  const link = new DashboardLinkBuilder('kube-bench')
    .type(DashboardLinkType.Dashboards)
    .tags([tag])
    .includeVars(true)
    .keepTime(true);
  // The builder's default would hide the links in a menu.
  return { ...link.build(), placement: undefined };
}
