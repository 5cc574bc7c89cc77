import { legend, type Mark } from '../../../core/model/status.js';
import { isUncovered } from '../../analysis/coverage.js';
import type { FindingGroup, GroupedControl } from '../../analysis/group-findings.js';
import { listGroupShares } from '../../contract/finding-words.js';
import { formatOffender } from '../../contract/offender-words.js';
import type { Summary } from '../../contract/schemas.js';
import { formatGap, formatNodes, formatSpread, getMark } from '../../contract/words.js';
import { renderJunit, type TestCase, type TestOutcome } from '../../document/junit.js';
import { formatTitle, listFacts } from '../document.js';
import { explainFinding, listExplainedControls } from '../finding.js';
import type { Report } from '../report.js';

const outcomes: Record<Mark, TestOutcome | undefined> = {
  FAIL: 'failure',
  WARN: 'failure',
  ERROR: 'error',
  UNRUN: 'error',
  STALE: 'error',
  WAIVED: 'skipped',
  MANUAL: 'skipped',
  INFO: 'skipped',
  PASS: undefined,
};

const limits = { evidenceLength: 600, offenders: 100 };

/** A suite for each benchmark and target, a case for each control, and a suite that tests the coverage. */
export async function* write(report: Report): AsyncIterable<string> {
  const { summary } = report;
  const controls = await listExplainedControls(report);
  const cases = [...listCoverageCases(summary), ...controls.map(buildControlCase)];
  yield renderJunit({
    title: formatTitle(summary),
    time: summary.generatedAt,
    facts: listFacts(report),
    cases,
  });
}

function buildControlCase(control: GroupedControl): TestCase {
  const mark = getMark(control.findings[0] ?? control);
  // A plain pass needs no words. One that overturned kube-bench, or rests on a review, does.
  const lines =
    mark === 'PASS'
      ? control.findings.filter(({ scannerStatus }) => scannerStatus).flatMap(listFindingLines)
      : [
          ...listGroupShares(control),
          ...control.findings.flatMap(listFindingLines),
          ...(control.fix ? [`Fix: ${control.fix}`] : []),
          `Remedy: ${control.remediation}`,
        ];
  return {
    suite: `${control.benchmark} ${control.target}`,
    name: `${control.control} ${control.title}`,
    outcome: outcomes[mark],
    type: mark,
    message: `${legend[mark].label}: ${legend[mark].meaning}. Nodes: ${formatSpread(control)}`,
    detail: lines.join('\n'),
  };
}

function listFindingLines(group: FindingGroup): string[] {
  const { label, where, notes, offenders, moreOffenders, evidence } = explainFinding(group, limits);
  const lines = [
    ...notes,
    ...offenders.map(formatOffender),
    moreOffenders,
    ...evidence.map(([name, text]) => `${name}: ${text}`),
  ];
  return [`${label}: ${where}`, ...lines.filter(Boolean).map((line) => `  ${line}`)];
}

function listCoverageCases({ coverage, kubelets }: Summary): TestCase[] {
  const whole: TestCase = {
    suite: 'coverage',
    name: 'Every node has a fresh result',
    outcome: coverage.whole ? undefined : 'error',
    type: 'coverage',
    message: coverage.headline,
    detail: coverage.whole ? '' : coverage.headline,
  };
  const gaps = coverage.gaps.map((gap): TestCase => ({
    suite: 'coverage',
    name: `Nodes that are ${formatGap(gap)}`,
    outcome: isUncovered(gap) ? 'error' : 'skipped',
    type: gap.state,
    message: formatNodes(gap.nodes, 5),
    detail: `${formatNodes(gap.nodes)}\n${gap.message}`,
  }));
  const unconfirmed = kubelets.causes.map(({ answer, cause, cure, nodes }): TestCase => ({
    suite: 'coverage',
    name: `Nodes where ${cause}`,
    outcome: 'skipped',
    type: answer,
    message: kubelets.headline,
    detail: `${formatNodes(nodes)}\n${cure}`,
  }));
  return [whole, ...gaps, ...unconfirmed];
}
