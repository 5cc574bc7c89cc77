import { oneLine, printable } from '../../../core/model/text.js';
import type { GroupedControl } from '../../analysis/group-findings.js';
import { outlineGroup, outlineOf } from '../outline.js';
import { pacer } from '../../../core/model/pace.js';
import type { Report } from '../report.js';
import { gapLabel, listed, markFor, spreadOf, waiverStanding } from '../../contract/words.js';
import { legend } from '../../../core/model/status.js';

export async function* write(report: Report): AsyncIterable<string> {
  const { title, facts, odd, findings, waivers, controls } = await outlineOf(report);
  const { headline, coverage } = report.summary;
  const pace = pacer();
  yield `# ${text(title)}\n\n**${headline}. ${coverage.headline}.**\n\n`;
  yield facts.map(([label, value]) => `- ${label}: ${text(value)}\n`).join('');
  yield table(
    'Gaps in coverage',
    ['State', 'Nodes', 'Message'],
    coverage.gaps.map((gap) => [gapLabel(gap), listed(gap.nodes), gap.message]),
  );
  if (odd.length > 0) yield `\n## Odd nodes\n\n${odd.map((line) => `- ${text(line)}\n`).join('')}`;
  if (findings.length > 0) yield '\n## Findings\n';
  for (const control of findings) {
    yield findingText(control);
    await pace();
  }
  yield table(
    'Waivers',
    ['Waiver', 'Owner', 'Last day', 'Standing', 'Reason'],
    waivers.map((waiver) => [waiver.id, waiver.owner, waiver.expires, waiverStanding(waiver), waiver.reason]),
  );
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
    ...control.findings
      .map((group) => outlineGroup(group))
      .flatMap(({ heading, nodes, notes, evidence }) => [
        `**${heading}:** ${text(nodes)}`,
        notes.map((note) => `- ${text(note)}`).join('\n'),
        fenced(evidence.map(([label, value]) => `${label}: ${value}`).join('\n')),
      ]),
    remedy && `Remedy:\n\n${fenced(remedy)}`,
  ];
  return `\n${blocks.filter(Boolean).join('\n\n')}\n`;
}

function table(heading: string, head: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  const lines = [head, head.map(() => '---'), ...rows.map((row) => row.map(text))];
  return `\n## ${heading}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |\n`).join('')}`;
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
