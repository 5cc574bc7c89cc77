import { oneLine } from '../../../core/model/text.js';
import { columnsOf, painter, type Terminal } from '../../report/terminal.js';
import type { Audit } from '../audit.js';
import { outlineOf } from '../outline.js';

export function* write(audit: Audit, terminal?: Terminal): Iterable<string> {
  const { title, period, figures, caveat, sections, facts } = outlineOf(audit, 50);
  const paint = painter(terminal);
  yield `${paint('bold', oneLine(title))}, ${period}\n\n`;
  yield* columnsOf(figures.map(({ value, label, note }) => ({ cells: [value, `${label} (${note})`] })));
  if (caveat) yield `\n${paint('yellow', caveat)}\n`;
  for (const { heading, columns, rows, note } of sections) {
    yield `\n${paint('bold', heading)}\n`;
    yield* columnsOf(
      [columns.map((name) => name.toUpperCase()), ...rows].map((cells) => ({ cells })),
      terminal,
    );
    if (note) yield `${note}\n`;
  }
  yield '\n';
  yield* columnsOf(facts.map((cells) => ({ cells })));
}
