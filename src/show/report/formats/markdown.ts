import { oneLine, printable } from '../../../core/model/text.js';
import type { GroupedControl } from '../../analysis/group-findings.js';
import { outlineOf, type DecisionOutline } from '../outline.js';
import { outlineGroup } from '../outline-group.js';
import { groupLines } from '../../contract/group-words.js';
import { offenderName, offenderTraits } from '../../contract/offender-words.js';
import { pacer } from '../../../core/model/pace.js';
import type { Report } from '../report.js';
import { gapLabel, listed, markFor, spreadOf } from '../../contract/words.js';
import { legend } from '../../../core/model/status.js';

export async function* write(report: Report): AsyncIterable<string> {
  const { title, caveats, facts, notices, findings, waivers, reviews, controls } = await outlineOf(report);
  const { headline, coverage } = report.summary;
  const pace = pacer();
  yield `# ${text(title)}\n\n**${headline}. ${caveats.join('. ')}.**\n\n`;
  yield facts.map(([label, value]) => `- ${label}: ${text(value)}\n`).join('');
  yield table(
    'Gaps in coverage',
    ['State', 'Nodes', 'Message'],
    coverage.gaps.map((gap) => [gapLabel(gap), listed(gap.nodes), gap.message]),
  );
  for (const { heading, lines } of notices)
    yield `\n## ${heading}\n\n${lines.map((line) => `- ${text(line)}\n`).join('')}`;
  if (findings.length > 0) yield '\n## Findings\n';
  for (const control of findings) {
    yield findingText(control);
    await pace();
  }
  yield decisionTable('Waiver', waivers);
  yield decisionTable('Review', reviews);
  yield table(
    'Controls',
    ['Status', 'Control', 'Benchmark', 'Target', 'Nodes', 'Title'],
    controls.map((c) => [legend[markFor(c)].label, c.control, c.benchmark, c.target, spreadOf(c), c.title]),
  );
}

function findingText(control: GroupedControl): string {
  const remedy = printable(control.remediation).trim();
  const blocks = [
    `### ${text(`${control.control} ${control.title}`)}`,
    `Benchmark ${text(control.benchmark)}, target ${text(control.target)}.`,
    ...groupLines(control).map((line) => `${text(line)}.`),
    ...control.findings
      .map((group) => outlineGroup(group))
      .flatMap(({ heading, nodes, notes, offenders, moreOffenders, evidence }) => [
        `**${heading}:** ${text(nodes)}`,
        notes.map((note) => `- ${text(note)}`).join('\n'),
        grid(
          ['Status', 'Offender', 'What to change', 'Severity'],
          offenders.map((one) => [one.status, offenderName(one), one.detail, offenderTraits(one)]),
        ),
        moreOffenders,
        fenced(evidence.map(([label, value]) => `${label}: ${value}`).join('\n')),
      ]),
    remedy && `Remedy:\n\n${fenced(remedy)}`,
  ];
  return `\n${blocks.filter(Boolean).join('\n\n')}\n`;
}

function decisionTable(noun: string, decisions: DecisionOutline[]): string {
  return table(
    `${noun}s`,
    [noun, 'For', 'Terms', 'Standing', 'Reason'],
    decisions.map(({ id, covers, terms, standing, reason }) => [id, covers, terms, standing, reason]),
  );
}

function table(heading: string, head: string[], rows: string[][]): string {
  return rows.length > 0 ? `\n## ${heading}\n\n${grid(head, rows)}\n` : '';
}

function grid(head: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  const lines = [head, head.map(() => '---'), ...rows.map((row) => row.map(text))];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** An underscore inside a word, as in `not_linux`, means nothing and is left readable. */
function text(value: string): string {
  return oneLine(value)
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replace(/[\\`*[\]|~#$]|(?<![a-z\d])_|_(?![a-z\d])|^[-+](?=[ -])/gi, '\\$&')
    .replace(/^(\d+)([.)] )/, '$1\\$2');
}

/** The fence is longer than any run of backticks within, so the text cannot close it. */
function fenced(code: string): string {
  const longest = (code.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return code && `${fence}text\n${code}\n${fence}`;
}
