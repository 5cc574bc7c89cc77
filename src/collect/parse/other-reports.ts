const ours = (format: string): string =>
  `a ${format} report of kube-bench-exporter, which cannot be read back. Write it with --format kube-bench`;
const theirs = (tool: string): string =>
  `${tool} report, not kube-bench's own. Save the output of kube-bench --json`;

/** What people mistake for kube-bench's output, each with a sign from its first lines. */
const reports: readonly (readonly [RegExp, string])[] = [
  [/"generatedAt"\s*:/, ours('JSON')],
  [/^cluster,node,node_state,/, ours('CSV')],
  [/^(?:# )?CIS benchmark report\b/, ours('text')],
  [/"\$schema"\s*:\s*"[^"]{0,200}sarif/i, theirs('a SARIF')],
  [/"notApplicable"\s*:/, theirs('a Rancher')],
  [
    /"(?:SchemaVersion|ClusterName)"\s*:\s*[\d"]|"?kind"?: ?"?Cluster(?:Compliance|InfraAssessment)Report/,
    theirs('a Trivy'),
  ],
  [/"summaryDetails"\s*:/, theirs('a Kubescape')],
  [/"dockerbenchsecurity"\s*:/, theirs('a Docker Bench')],
  [/"?kind"?: ?"?(?:Cluster)?PolicyReport/, theirs('a policy')],
  [/^[\s-]*kind: CISKubeBenchReport/, 'a Starboard report in YAML. Save it with -o json'],
  [/^[\s-]*(?:test_number|node_type): /, 'YAML. Save it as JSON, with -o json if it comes from kubectl'],
  [/^<!doctype html/i, 'a web page. Save the output of kube-bench --json'],
];

/** What the output is, and what to do about it, if this line tells. */
export function otherReportIn(line: string): string | undefined {
  return reports.find(([sign]) => sign.test(line))?.[1];
}
