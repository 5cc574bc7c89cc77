import type { ScanFailure } from '../../core/model/attempt.js';
import { cut, toOneLine } from '../../core/model/text.js';
import { redactOutput } from '../redact/redact.js';
import type { LatestRuns } from './latest-runs.js';
import type { LogLine } from './log-lines.js';

const textReport = /^\s*(?:\[(?:PASS|FAIL|WARN|INFO)\] (?:\d+(?:\.\d+)*|V-\d+) |== Summary)/;
const junitReport = /^\s*<testsuites?[ >]/;
/** gzip and zip, as they look once decoded. */
const archiveStarts = ['\x1f\ufffd', 'PK\x03\x04'];
/** Of the lines that `-v` logs, only errors are sure not to hold what an audit printed. */
const verboseLine = /^(?:[IW]\d{4} \d\d:|\s)/;

const firstLines = 100;
const truncated: ScanFailure = {
  reason: 'truncated',
  message:
    'The output holds only a part of a run: it was cut off or damaged. Scan again, or save all of it. If the kubelet rotated the log, raise its containerLogMaxSize.',
};

/** Watches the lines go by, to explain an output that turns out to hold no whole run. */
export class NoRunExplainer {
  #otherReport?: string;
  #otherFormat?: string;
  #lastLine = '';
  #lines = 0;

  read({ text, starts }: LogLine): void {
    if (!starts || text.trim() === '') return;
    if (this.#lines === 0 && archiveStarts.some((start) => text.startsWith(start))) {
      this.#otherFormat = 'compressed. Unpack it first';
    }
    if (++this.#lines <= firstLines)
      this.#otherReport ??= reports.find(([sign]) => sign.test(text.slice(0, 4000)))?.[1];
    if (textReport.test(text)) this.#otherFormat = "kube-bench's text report: run kube-bench with --json";
    else if (junitReport.test(text)) this.#otherFormat = 'a JUnit report: run kube-bench with --json';
    this.#lastLine = text;
  }

  /** Another tool's report can look like a damaged run, or like too large a one. */
  get otherReport(): ScanFailure | undefined {
    return this.#otherReport === undefined
      ? undefined
      : { reason: 'no_results', message: `The output is ${this.#otherReport}.` };
  }

  explain(runs: LatestRuns): ScanFailure {
    if (this.otherReport) return this.otherReport;
    if (runs.sawCut) return truncated;
    return { reason: 'no_results', message: this.#explainNoResults(runs) };
  }

  #explainNoResults({ stranger, documents }: LatestRuns): string {
    if (stranger !== undefined)
      return `The log is about node "${stranger}", and a pod speaks for its own node only. Remove node_name from the pod's output.`;
    if (this.#lines === 0)
      return 'The output is empty. Check that kube-bench ran, and run it with --json and without --outputfile.';
    if (this.#otherFormat) return `The output is ${this.#otherFormat}.`;
    const hasReply = [...documents.latest.values()].some((reply) => typeof reply !== 'string');
    const advice = hasReply
      ? "The output holds a kubelet's reply, but no kube-bench results. Add the output of kube-bench --json to it."
      : 'The output holds no kube-bench results. Check that kube-bench ran, and run it with --json.';
    const line = this.#lastLine.slice(0, 2000);
    const mayBeEvidence = verboseLine.test(line) || /^[[\]{}"]|"\s*:|\\n|\ufffd|\0/.test(line);
    return mayBeEvidence
      ? advice
      : `${advice} Its last line: ${structuredClone(cut(toOneLine(redactOutput(line)), 200))}`;
  }
}

const describeOurReport = (format: string): string =>
  `a ${format} report of kube-bench-exporter, which cannot be read back. Write it with --format kube-bench`;
const describeOtherReport = (tool: string): string =>
  `${tool} report, not kube-bench's own. Save the output of kube-bench --json`;

/** What people mistake for kube-bench's output, each with a sign from its first lines. */
const reports: readonly (readonly [RegExp, string])[] = [
  [/"generatedAt"\s*:/, describeOurReport('JSON')],
  [/^cluster,node,node_state,/, describeOurReport('CSV')],
  [/^(?:# )?CIS benchmark report\b/, describeOurReport('text')],
  [/"\$schema"\s*:\s*"[^"]{0,200}sarif/i, describeOtherReport('a SARIF')],
  [/"notApplicable"\s*:/, describeOtherReport('a Rancher')],
  [
    /"(?:SchemaVersion|ClusterName)"\s*:\s*[\d"]|"?kind"?: ?"?Cluster(?:Compliance|InfraAssessment)Report/,
    describeOtherReport('a Trivy'),
  ],
  [/"summaryDetails"\s*:/, describeOtherReport('a Kubescape')],
  [/"dockerbenchsecurity"\s*:/, describeOtherReport('a Docker Bench')],
  [/"?kind"?: ?"?(?:Cluster)?PolicyReport/, describeOtherReport('a policy')],
  [/^[\s-]*kind: CISKubeBenchReport/, 'a Starboard report in YAML. Save it with -o json'],
  [/^[\s-]*(?:test_number|node_type): /, 'YAML. Save it as JSON, with -o json if it comes from kubectl'],
  [/^<!doctype html/i, 'a web page. Save the output of kube-bench --json'],
];
