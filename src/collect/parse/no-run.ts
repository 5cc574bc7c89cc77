import type { Failure } from '../../core/model/failure.js';
import { cut, oneLine } from '../../core/model/text.js';
import type { LatestRuns } from './latest-runs.js';
import type { LogLine } from './log-lines.js';
import { otherReportIn } from './other-reports.js';
import { redactOutput } from '../redact/redact.js';

const textReport = /^\s*(?:\[(?:PASS|FAIL|WARN|INFO)\] (?:\d+(?:\.\d+)*|V-\d+) |== Summary)/;
const junitReport = /^\s*<testsuites?[ >]/;
/** gzip and zip, as they look once decoded. */
const archiveStarts = ['\x1f\ufffd', 'PK\x03\x04'];
/** Of the lines that `-v` logs, only errors are sure not to hold what an audit printed. */
const verboseLine = /^(?:[IW]\d{4} \d\d:|\s)/;

const firstLines = 100;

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
    if (++this.#lines <= firstLines) this.#otherReport ??= otherReportIn(text.slice(0, 4000));
    if (textReport.test(text)) this.#otherFormat = "kube-bench's text report: run kube-bench with --json";
    else if (junitReport.test(text)) this.#otherFormat = 'a JUnit report: run kube-bench with --json';
    this.#lastLine = text;
  }

  /** Another tool's report can look like a damaged run, or like too large a one. */
  get otherReport(): Failure | undefined {
    return this.#otherReport === undefined
      ? undefined
      : { reason: 'no_results', message: `The output is ${this.#otherReport}.` };
  }

  explain({ sawCut, stranger, replies }: LatestRuns): Failure {
    if (this.otherReport) return this.otherReport;
    if (stranger !== undefined && !sawCut) {
      return {
        reason: 'no_results',
        message: `The log is about node "${stranger}", and a pod speaks for its own node only. Have it print no node_name.`,
      };
    }
    if (sawCut) {
      return {
        reason: 'truncated',
        message:
          'The output holds only a part of a run: it was cut off or damaged. Scan again, or save all of it. If the kubelet rotated the log, raise its containerLogMaxSize.',
      };
    }
    return { reason: 'no_results', message: this.#whyNoResults(typeof replies.latest === 'object') };
  }

  #whyNoResults(hasReply: boolean): string {
    if (this.#lines === 0)
      return 'The output is empty. Check that kube-bench ran, and run it with --json and without --outputfile.';
    if (this.#otherFormat) return `The output is ${this.#otherFormat}.`;
    const advice = hasReply
      ? "The output holds a kubelet's reply, but no kube-bench results. The output of kube-bench --json must be beside it."
      : 'The output holds no kube-bench results. Check that kube-bench ran, and run it with --json.';
    const line = this.#lastLine.slice(0, 2000);
    const mayBeEvidence = verboseLine.test(line) || /^[[\]{}"]|"\s*:|\\n|\ufffd|\0/.test(line);
    return mayBeEvidence
      ? advice
      : `${advice} Its last line: ${structuredClone(cut(oneLine(redactOutput(line)), 200))}`;
  }
}
