import { oneLine, printable } from '../../../core/model/text.js';
import type { GroupedControl } from '../../analysis/group-findings.js';
import { outlineGroup, outlineOf } from '../outline.js';
import { pacer } from '../../../core/model/pace.js';
import type { Report } from '../report.js';
import { columnsOf, painter, type Style, type Terminal } from '../terminal.js';
import { gapLabel, listed, markFor, spreadOf, waiverStanding } from '../../contract/words.js';
import { legend, type Mark } from '../../../core/model/status.js';

type Paint = ReturnType<typeof painter>;

const styles: Record<Mark, Style> = {
  FAIL: 'red',
  ERROR: 'magenta',
  WARN: 'yellow',
  STALE: 'yellow',
  WAIVED: 'blue',
  MANUAL: 'dim',
  INFO: 'dim',
  PASS: 'green',
};

/** A terminal shows the end of what was printed, so findings come after the long list, and the verdict last. */
export async function* write(report: Report, terminal?: Terminal): AsyncIterable<string> {
  const { title, facts, controls, findings, odd, waivers } = await outlineOf(report);
  const { headline, coverage, verdict, benchmarks } = report.summary;
  const pace = pacer();
  const paint = painter(terminal);
  const section = (name: string, lines: string[]): string =>
    lines.length > 0
      ? `\n${paint('bold', name)}\n${lines.map((line) => `  ${oneLine(line)}\n`).join('')}`
      : '';

  yield `${paint('bold', oneLine(title))}\n`;
  yield* columnsOf(
    facts.map((cells) => ({ cells, style: 'dim' })),
    terminal && { ...terminal, columns: Infinity },
  );
  if (controls.length > 0) yield `\n${controlTable(controls, benchmarks.length > 1, terminal)}`;
  for (const control of findings) {
    await pace();
    yield findingText(control, paint);
  }
  yield section(
    'Waivers',
    waivers.map((w) => `${w.id} (${w.owner}, through ${w.expires}) ${waiverStanding(w)}: ${w.reason}`),
  );
  yield section('Odd nodes', odd);
  yield section(
    'Gaps in coverage',
    coverage.gaps.map((gap) => `${gapLabel(gap)}: ${listed(gap.nodes)}${gap.message && `. ${gap.message}`}`),
  );
  const style = ({ failing: 'red', inconclusive: 'yellow', warning: 'yellow', passing: 'green' } as const)[
    verdict
  ];
  yield `\n${paint(style, `${headline}.`)} ${coverage.headline}.\n`;
}

function controlTable(controls: GroupedControl[], mixed: boolean, terminal?: Terminal): string {
  const head = ['STATUS', 'CONTROL', ...(mixed ? ['BENCHMARK'] : []), 'TARGET', 'NODES', 'TITLE'];
  const rows = controls.map((control) => ({
    cells: [
      legend[markFor(control)].label,
      control.control,
      ...(mixed ? [control.benchmark] : []),
      control.target,
      spreadOf(control),
      control.title,
    ],
    style: styles[markFor(control)],
  }));
  return columnsOf([{ cells: head, style: 'reset' }, ...rows], terminal).join('');
}

function findingText(control: GroupedControl, paint: Paint): string {
  const labelled = (indent: string, label: string, text: string): string =>
    `${indent}${paint('dim', label.padEnd(10))}${text.replaceAll('\n', `\n${indent}${' '.repeat(10)}`)}`;
  const remedy = printable(control.remediation).trim();
  const lines = [
    `${paint('bold', oneLine(`${control.control} ${control.title}`))} ${paint('dim', oneLine(`[${control.benchmark}, ${control.target}]`))}`,
    ...control.findings
      .map((group) => outlineGroup(group, 240))
      .flatMap(({ mark, heading, nodes, notes, evidence }) => [
        `  ${paint(styles[mark], heading)}: ${oneLine(nodes)}`,
        ...notes.map((note) => `    ${oneLine(note)}`),
        ...evidence
          .filter(([label]) => label !== 'Audit')
          .map(([label, text]) => labelled('    ', label, oneLine(text))),
      ]),
    ...(remedy ? [labelled('  ', 'Remedy', remedy)] : []),
  ];
  return `\n${lines.join('\n')}\n`;
}
