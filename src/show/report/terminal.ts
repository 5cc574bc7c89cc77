import { styleText } from 'node:util';
import { cut, oneLine } from '../../core/model/text.js';

export interface Terminal {
  readonly columns: number;
  readonly color: boolean;
}

export type Style = Parameters<typeof styleText>[0];

export interface Row {
  readonly cells: readonly string[];
  /** For its first cell. */
  readonly style?: Style;
}

const leastRoom = 24;

export function painter(terminal: Terminal | undefined): (style: Style | undefined, text: string) => string {
  return (style, text) =>
    style && terminal?.color ? styleText(style, text, { validateStream: false }) : text;
}

export function terminalOf(stream: NodeJS.WriteStream): Terminal | undefined {
  return stream.isTTY ? { columns: stream.columns || 100, color: stream.hasColors() } : undefined;
}

/**
 * Lines of columns, as kubectl prints them; on a terminal the last is cut to fit. A table library would
 * take minutes over the hundred thousand changes of a large cluster.
 */
export function columnsOf(rows: readonly Row[], terminal?: Terminal): string[] {
  const paint = painter(terminal);
  const safe = rows.map(({ cells, style }) => ({ cells: cells.map(oneLine), style }));
  const widths = (safe[0]?.cells ?? [])
    .slice(0, -1)
    .map(
      (_, column) => safe.reduce((width, { cells }) => Math.max(width, cells[column]?.length ?? 0), 0) + 2,
    );
  const room = terminal
    ? Math.max(
        leastRoom,
        widths.reduce((left, width) => left - width, terminal.columns),
      )
    : Infinity;
  return safe.map(({ cells, style }) => {
    const [first = '', ...rest] = cells.map((cell, column) =>
      widths[column] ? cell.padEnd(widths[column]) : cut(cell, room),
    );
    return `${[paint(style, first), ...rest].join('').trimEnd()}\n`;
  });
}
