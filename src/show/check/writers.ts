// The formats of `check` that programs read.
import { relative, sep } from 'node:path';
import type * as Sarif from 'sarif';
import { productName } from '../../core/model/names.js';
import type { ManifestFinding } from '../../decide/check/check.js';
import type { Rule } from '../../decide/rules/rule.js';
import { findRule } from '../../decide/rules/rules.js';
import { describeWaiverTerms, toIso } from '../contract/describe.js';
import { formatChange } from '../contract/offender-words.js';
import type { TestCase } from '../document/junit.js';
import { buildFingerprints, buildLevel, buildMessage, encodePath, sarifSchema } from '../document/sarif.js';
import { formatName, formatPlace, type CheckResult } from './document.js';

export function* writeJson({ findings }: CheckResult): Iterable<string> {
  for (const finding of findings) {
    const { file, line, rule, severity, status, namespace, kind, name, subject, detail } = finding;
    const waiver = finding.waiver && describeWaiverTerms(finding.waiver);
    const fields = { file, line, rule, severity, status, namespace, kind, name, subject, detail, waiver };
    yield `${JSON.stringify(fields)}\n`;
  }
}

export function* writeSarif({ findings, trips }: CheckResult): Iterable<string> {
  const rules = [...new Set(findings.map(({ rule }) => rule))].flatMap((name) => findRule(name) ?? []);
  const describeRule = ({ name, expects, fix }: Rule): Sarif.ReportingDescriptor => ({
    id: name,
    shortDescription: buildMessage([expects]),
    fullDescription: buildMessage([expects]),
    help: buildMessage([fix]),
  });
  const describeResult = (finding: ManifestFinding): Sarif.Result => {
    const { file, line, rule, status, waiver, subject } = finding;
    const uri = encodePath(relative('.', file).split(sep));
    return {
      ruleId: rule,
      ...buildLevel({ status: trips(finding) ? 'FAIL' : status === 'ERROR' ? status : 'WARN', waiver }),
      message: buildMessage([`${formatName(finding)}: ${formatChange(finding)}`]),
      locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: line } } }],
      ...buildFingerprints(`${uri} ${rule} ${formatName(finding)} ${subject}`),
    };
  };
  const run = {
    tool: { driver: { name: productName, rules: rules.map(describeRule) } },
    results: findings.map(describeResult),
  };
  yield `${JSON.stringify({ $schema: sarifSchema, version: '2.1.0', runs: [run] } satisfies Sarif.Log)}\n`;
}

/** A suite for each file. Only what fails the check fails its case, so that the two agree. */
export async function* writeJunit(result: CheckResult): AsyncIterable<string> {
  const { findings, files, trips, benchmark, at } = result;
  const { renderJunit } = await import('../document/junit.js');
  const withFindings = new Set(findings.map(({ file }) => file));
  const cases = [
    ...findings.map((finding): TestCase => ({
      suite: finding.file,
      name: [formatName(finding), finding.subject, finding.rule].filter(Boolean).join(' '),
      outcome: trips(finding) ? 'failure' : finding.status === 'ERROR' ? 'error' : 'skipped',
      type: finding.severity,
      message: formatChange(finding),
      detail: `${formatPlace(finding)}: ${formatChange(finding)}`,
    })),
    ...files.filter((file) => !withFindings.has(file)).map((suite) => ({ suite, name: 'Breaks no rule' })),
  ];
  yield renderJunit({
    title: `${productName} check`,
    time: toIso(at),
    facts: [['Benchmark', benchmark]],
    cases,
  });
}
