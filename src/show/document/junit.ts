import { create } from 'xmlbuilder2';
import { groupBy } from '../../core/model/maps.js';
import { createPacer } from '../../core/model/pace.js';
import { toOneLine, toPrintable } from '../../core/model/text.js';

export type TestOutcome = 'failure' | 'error' | 'skipped';

export interface TestCase {
  readonly suite: string;
  readonly name: string;
  /** Undefined for a pass. */
  readonly outcome?: TestOutcome | undefined;
  readonly type?: string;
  readonly message?: string;
  readonly detail?: string;
}

export interface TestRun {
  readonly title: string;
  /** In ISO form. */
  readonly time: string;
  /** Each suite has them as its properties. */
  readonly facts: readonly (readonly [label: string, value: string])[];
  readonly cases: TestCase[];
}

export async function renderJunit({ title, time, facts, cases }: TestRun): Promise<string> {
  const pace = createPacer();
  const root = create({ version: '1.0', encoding: 'UTF-8', invalidCharReplacement: '\ufffd' });
  const suites = root.ele('testsuites', { name: escapeAttribute(title), ...countOutcomes(cases) });
  for (const [name, members] of groupBy(cases, ({ suite }) => escapeAttribute(suite))) {
    const suite = suites.ele('testsuite', { name, timestamp: time.slice(0, 19), ...countOutcomes(members) });
    const properties = suite.ele('properties');
    for (const [label, value] of facts) {
      properties.ele('property', {
        name: label.toLowerCase().replace(' ', '_'),
        value: escapeAttribute(value),
      });
    }
    for (const { outcome, type, message = '', detail = '', ...member } of members) {
      const testCase = suite.ele('testcase', {
        classname: name,
        name: escapeAttribute(member.name),
        time: 0,
      });
      const attributes = { message: escapeAttribute(message), ...(outcome !== 'skipped' && { type }) };
      if (outcome) testCase.ele(outcome, attributes).txt(escapeContent(detail));
      else if (detail) testCase.ele('system-out').txt(escapeContent(detail));
      await pace();
    }
  }
  return `${root.end({ prettyPrint: true })}\n`;
}

function countOutcomes(cases: TestCase[]): Record<string, number> {
  const count = (wanted: TestOutcome): number => cases.filter(({ outcome }) => outcome === wanted).length;
  return {
    tests: cases.length,
    failures: count('failure'),
    errors: count('error'),
    skipped: count('skipped'),
    time: 0,
  };
}

function escapeAttribute(text: string): string {
  return escapeContent(toOneLine(text));
}

/** xmlbuilder2 lets through what looks like an entity, so a literal `&lt;` would come back as `<`. */
function escapeContent(text: string): string {
  return toPrintable(text).trim().replaceAll('&', '&amp;');
}
