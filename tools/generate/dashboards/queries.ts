// PromQL that several panels share. Every series is first reduced to one per cluster, so that a second
// replica counts nothing twice, and none needs a per-node series that `--detail failing` leaves out.

export const inCluster = 'cluster=~"$cluster"';
export const inTarget = `${inCluster}, target=~"$target"`;
export const onNode = `${inCluster}, node=~"$node"`;

/** The labels that identify a control. */
export const controlKey = 'cluster, benchmark, target, control';

/** Per control, the nodes with one status. */
export function controlNodes(status: string, scope: string): string {
  return `max by (${controlKey}) (kube_bench_control_nodes{${scope}, status="${status}"})`;
}

/** Per control and status, the nodes that have it. A WARN counts only where something was measured. */
export function measuredResults(statuses: string, scope: string): string {
  return `max by (${controlKey}, status) (
    kube_bench_control_nodes{${scope}, status=~"${statuses}"}
    unless (kube_bench_control_nodes{${scope}, status="WARN"} and on (${controlKey}) kube_bench_control_info{${scope}, check="manual"})
  )`;
}

/** Adds labels of `control_info`. `topk` picks one wording while replicas disagree. */
export function withControlInfo(query: string, labels: string, scope: string): string {
  return `(${query}) * on (${controlKey}) group_left (${labels}) topk by (${controlKey}) (1, kube_bench_control_info{${scope}})`;
}

export function nodesByState(states: string): string {
  return `max by (cluster, state) (kube_bench_nodes{${inCluster}, state=~"${states}"})`;
}

/** Per node, the seconds since its last good scan. */
export function resultAge(scope: string): string {
  return `(time() - max by (cluster, node) (kube_bench_node_scan_timestamp_seconds{${scope}}))`;
}

export const coverageLabels = { whole: 'all nodes fresh', partial: 'coverage incomplete' };

/** Gives a single number the label `coverage`, which says whether it speaks for every node of every chosen cluster. */
export function withCoverage(query: string): string {
  const gaps = `kube_bench_node_state{${inCluster}, state=~"stale|unscanned"}
    or (last_over_time(kube_bench_exporter_build_info{${inCluster}}[1d]) unless on (cluster) kube_bench_nodes{${inCluster}})`;
  return `(${query}) * on () group_left (coverage) (
    label_replace(group(${gaps}), "coverage", "${coverageLabels.partial}", "", "")
    or on () label_replace(vector(1), "coverage", "${coverageLabels.whole}", "", "")
  )`;
}

/** Counts series. Where there is none, it is 0 only if there are results at all. */
export function countOf(query: string): string {
  return `count(${query}) or 0 * group(kube_bench_control_nodes{${inTarget}, status="FAIL"})`;
}

/** Per node and control, the regressions of the last 24 hours that are not mended: what KubeBenchControlRegressed counts. */
export function openRegressions(scope: string): string {
  const changed = (matchers: string): string =>
    `max by (${controlKey}, node) (kube_bench_control_changed_timestamp_seconds{${scope}, ${matchers}})`;
  return `(
    ${changed('from="PASS", to=~"FAIL|ERROR"')}
    or ${changed('from="PASS", to="WARN"')} and on (${controlKey}) kube_bench_control_info{${scope}, check="automated"}
  ) unless ${changed('to="PASS"')} > ${changed('from="PASS", to=~"FAIL|ERROR|WARN"')}`;
}
