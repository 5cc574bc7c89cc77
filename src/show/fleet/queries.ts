// The fleet's PromQL, for the command and the dashboards alike. No query reads a metric that has series per node.
// Replicas, and installations that share a cluster's name, count once, and the worst of them counts.

/** Gives the series of a metric, as an expression that can stand wherever an instant vector can. */
export type Select = (metric: string, ...matchers: string[]) => string;

export interface Selectors {
  /** The label that names a cluster. */
  readonly label: string;
  /** The current series, and the last ones of an installation that is silent. */
  readonly known: Select;
  /** The series of clusters that are not silent. Only they can prove a pass. */
  readonly current: Select;
}

/** Worst first. PARTIAL passes on the nodes that have a fresh result, while others have none. */
// prettier-ignore
export const ruleStatuses = ['FAIL', 'ERROR', 'WARN', 'STALE', 'WAIVED', 'MANUAL', 'INFO', 'PARTIAL', 'PASS'] as const;
export type RuleStatus = (typeof ruleStatuses)[number];

export type FigureName =
  | 'failing'
  | 'errors'
  | 'coverage'
  | 'clusterChecksMissing'
  | 'highOffenders'
  | 'unconfirmedKubelets';

/** Each control has this series, zero or not, so an installation that has results has some. */
export const results = ['kube_bench_control_nodes', 'status="FAIL"'] as const;

/** In seconds: Prometheus's default lookback, whatever the engine's own is. */
const maxSampleAge = 300;

/** Replicas and restarts share these labels. Two releases of the chart in one cluster do not. */
export function listInstallationLabels(label: string): string[] {
  return [...new Set([label, 'namespace', 'service'])];
}

export function createSelect(...scope: string[]): Select {
  return (metric, ...matchers) => `${metric}{${[...scope, ...matchers].join(', ')}}`;
}

/** An installation is silent if it is `seen` and not `reporting`. */
export function buildPresenceQueries(
  label: string,
  select: Select,
  period: string,
): Record<'reporting' | 'seen', string> {
  const by = `by (${listInstallationLabels(label).join(', ')})`;
  const exporters = [select('kube_bench_exporter_build_info'), select('kube_bench_nodes', 'state="fresh"')];
  return {
    /** With when it was last scraped. */
    reporting: `(max ${by} (timestamp(${select(...results)})) > time() - ${maxSampleAge})`,
    // A target that has been down for longer than the period is known by Prometheus's own series alone.
    seen: `group ${by} (${exporters.map((series) => `last_over_time(${series}[${period}])`).join(' or ')}
      or on (${label}) ${select('up', 'job=~".*kube-bench-exporter.*"')} == 0)`,
  };
}

/** Per series, the end of the last step of the period in which it has a sample. */
export function buildLastStepQuery(series: string, period: string, step: string): string {
  return `max_over_time((present_over_time(${series}[${step}]) * time())[${period}:${step}])`;
}

/** Per cluster, the controls that have a status on any node. A cluster without results has no count. */
export function buildCountQuery(label: string, select: Select, status = 'FAIL'): string {
  const nodes = select('kube_bench_control_nodes', `status="${status}"`);
  return `sum by (${label}) (max by (${label}, benchmark, target, control) (${nodes}) > bool 0)`;
}

/** The installations that reported within `period`, and do not now. */
export function buildAwayQuery(label: string, select: Select, period: string): string {
  const nodes = select('kube_bench_nodes', 'state="fresh"');
  return `last_over_time(${nodes}[${period}])
    unless on (${listInstallationLabels(label).join(', ')}) ${nodes}`;
}

/** The failing controls of a period ago. If a restart hides that moment, the hour before it answers. */
export function buildBeforeQuery(label: string, select: Select, period: string): string {
  return `(${buildCountQuery(label, (...selector) => `${select(...selector)} offset ${period}`)}
    or ${buildCountQuery(label, (...selector) => `last_over_time(${select(...selector)}[1h] offset ${period})`)})`;
}

/** Each gives one number per cluster, or none where that is unknown. */
export function buildFigureQueries(selectors: Selectors): Record<FigureName, string> {
  const { label, known } = selectors;
  const offenders = 'kube_bench_control_offenders';
  return {
    failing: buildCountQuery(label, known),
    errors: buildCountQuery(label, known, 'ERROR'),
    coverage: buildCoverageQuery(selectors),
    // An exporter without the first metric shows its stale passes as controls that no node has a status for.
    clusterChecksMissing: `group by (${label}) (${known('kube_bench_cluster_checks', 'state=~"stale|unscanned"')} > 0
      or sum without (status) (${known('kube_bench_control_nodes', 'target="policies"')}) == 0)`,
    // Kubernetes' own roles are always among the offenders, as EXPECTED. So with no series, nothing looked.
    highOffenders: `sum by (${label}) (max by (${label}, benchmark, target, control, object_namespace, status) (
      ${known(offenders, 'severity="high"', 'status=~"FAIL|WARN"')})) or 0 * group by (${label}) (${known(offenders)})`,
    unconfirmedKubelets: `max by (${label}) (sum without (answer) (${known('kube_bench_kubelets', 'answer!="confirmed"')}))`,
  };
}

function buildCoverageQuery({ label, current }: Selectors): string {
  const countNodes = (matcher: string): string =>
    `sum without (state) (${current('kube_bench_nodes', matcher)})`;
  return `min by (${label}) (${countNodes('state="fresh"')} / clamp_min(${countNodes('state!="skipped"')}, 1))`;
}

/**
 * Per cluster and rule, the index of its worst status in `ruleStatuses`.
 * A control without a rule has a title, and `benchmark/target/control` as its `rule`.
 */
export function buildRulesQuery(selectors: Selectors): string {
  const { label, known, current } = selectors;
  const key = `${label}, benchmark, target, control`;
  const rank = (status: RuleStatus): number => ruleStatuses.indexOf(status);
  const having = (status: string, select = known): string =>
    `${select('kube_bench_control_nodes', `status=~"${status}"`)} > 0`;
  const mark = (status: RuleStatus, series = having(status)): string =>
    `${rank(status)} * group by (${key}) (${series})`;
  const pickOne = (metric: string): string => `topk by (${key}) (1, ${known(metric)})`;

  // A table of ranks keeps the dashboard's query short: VictoriaMetrics takes 16 KiB, and each `known` is long.
  const findings = { FAIL: 'FAIL', ERROR: 'ERROR', WAIVED: 'WAIVED', WARN: 'MANUAL' } as const;
  const findingRanks = Object.entries(findings).map(
    ([status, shown]) => `label_replace(vector(${rank(shown)}), "status", "${status}", "", "")`,
  );
  const manual = known('kube_bench_control_info', 'check="manual"');
  const passRank = `${rank('PARTIAL')} + (${buildCoverageQuery(selectors)} == bool 1)`;
  // The first of these that a control has counts. Passes that nothing current proves fall through to STALE.
  const ranks = [
    `min by (${key}) (${mark('WARN', `${having('WARN')} unless on (${key}, instance) ${manual}`)}
      or group by (${key}, status) (${having(Object.keys(findings).join('|'))})
        * on (status) group_left () (${findingRanks.join(' or ')}))`,
    `group by (${key}) (${having('PASS', current)}) * on (${label}) group_left () (${passRank})`,
    mark('INFO'),
    mark('STALE', known(...results)),
  ];
  const names = `${pickOne('kube_bench_control_rule')} or on (${key}) label_join(
    ${pickOne('kube_bench_control_info')} or on (${key}) group by (${key}) (${known(...results)}),
    "rule", "/", "benchmark", "target", "control")`;
  return `min by (${label}, rule, severity, title) ((${ranks.join('\n or ')})
    * on (${key}) group_left (rule, severity, title) (${names}))`;
}
