import { oneLine, printable } from '../../../core/model/text.js';
import type { GroupedControl } from '../../analysis/group-findings.js';
import { outlineOf, type DecisionOutline } from '../outline.js';
import { outlineGroup, printedNothing, type GroupOutline } from '../outline-group.js';
import { groupLines } from '../../contract/group-words.js';
import { offenderLine, offenderTraits } from '../../contract/offender-words.js';
import { pacer } from '../../../core/model/pace.js';
import type { Report } from '../report.js';
import { columnsOf, painter, type Style, type Terminal } from '../terminal.js';
import { gapLabel, listed, markFor, spreadOf, toneOf } from '../../contract/words.js';
import { legend, type Mark } from '../../../core/model/status.js';

type Paint = ReturnType<typeof painter>;

const styles: Record<Mark, Style> = {
  FAIL: 'red',
  ERROR: 'magenta',
  WARN: 'yellow',
  UNRUN: 'magenta',
  STALE: 'yellow',
  WAIVED: 'blue',
  MANUAL: 'dim',
  INFO: 'dim',
  PASS: 'green',
};

const room = { evidence: 240, offenders: 20 };

/** A terminal shows the end of what was printed, so findings come after the long list, and the verdict last. */
export async function* write(report: Report, terminal?: Terminal): AsyncIterable<string> {
  const { title, caveats, facts, controls, findings, notices, waivers, reviews } = await outlineOf(report);
  const { headline, coverage, benchmarks } = report.summary;
  const pace = pacer();
  const paint = painter(terminal);
  const section = (name: string, lines: string[]): string =>
    lines.length > 0 ? `\n${paint('bold', name)}\n${lines.map((line) => `  ${line}\n`).join('')}` : '';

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
  yield section('Waivers', waivers.flatMap(decisionLines));
  yield section('Reviews', reviews.flatMap(decisionLines));
  for (const { heading, lines } of notices) yield section(heading, lines.map(oneLine));
  yield section(
    'Gaps in coverage',
    coverage.gaps.map((gap) =>
      oneLine(`${gapLabel(gap)}: ${listed(gap.nodes)}${gap.message && `. ${gap.message}`}`),
    ),
  );
  const style = ({ failing: 'red', inconclusive: 'yellow', warning: 'yellow', passing: 'green' } as const)[
    toneOf(report.summary)
  ];
  yield `\n${paint(style, `${headline}.`)} ${caveats.join('. ')}.\n`;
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

function decisionLines({ id, terms, standing, covers, reason }: DecisionOutline): string[] {
  return [oneLine(`${id} (${terms}) ${standing}: ${reason}`), `  ${oneLine(`For ${covers}`)}`];
}

function findingText(control: GroupedControl, paint: Paint): string {
  const remedy = printable(control.remediation).trim();
  const lines = [
    `${paint('bold', oneLine(`${control.control} ${control.title}`))} ${paint('dim', oneLine(`[${control.benchmark}, ${control.target}]`))}`,
    ...groupLines(control).map((line) => `  ${oneLine(line)}`),
    ...control.findings.flatMap((group) => groupText(outlineGroup(group, room), paint)),
    ...(remedy ? [labelled('  ', 'Remedy', remedy, paint)] : []),
  ];
  return `\n${lines.join('\n')}\n`;
}

function groupText(group: GroupOutline, paint: Paint): string[] {
  const { mark, heading, nodes, notes, offenders, moreOffenders, evidence } = group;
  // A command is long, and only worth its room where nothing else tells what was looked at.
  const tellsNothing = evidence.every(([label, text]) => label !== 'Actual' || text === printedNothing);
  return [
    `  ${paint(styles[mark], heading)}: ${oneLine(nodes)}`,
    ...notes.map((note) => `    ${oneLine(note)}`),
    ...offenders.map((offender) => {
      const traits = paint('dim', oneLine(`(${offenderTraits(offender)})`));
      return labelled('    ', offender.status, `${oneLine(offenderLine(offender))} ${traits}`, paint);
    }),
    ...(moreOffenders ? [`    ${moreOffenders}`] : []),
    ...evidence
      .filter(([label]) => label !== 'Audit' || tellsNothing)
      .map(([label, text]) => labelled('    ', label, oneLine(text), paint)),
  ];
}

function labelled(indent: string, label: string, text: string, paint: Paint): string {
  return `${indent}${paint('dim', label.padEnd(10))}${text.replaceAll('\n', `\n${indent}${' '.repeat(10)}`)}`;
}
