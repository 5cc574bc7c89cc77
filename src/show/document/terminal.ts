import { styleText } from 'node:util';
import { cut, toOneLine, toPrintable } from '../../core/model/text.js';
import {
  mapLazily,
  toPlainText,
  toStyledText,
  type Block,
  type Table,
  type Text,
  type Tone,
} from './blocks.js';

export interface Terminal {
  readonly columns: number;
  readonly color: boolean;
}

const styles = {
  failing: 'red',
  error: 'magenta',
  warning: 'yellow',
  waived: 'blue',
  passing: 'green',
  neutral: 'dim',
  heading: 'bold',
} as const;

const plain: Terminal = { columns: Infinity, color: false };
const minCutWidth = 24;
const minLabelWidth = 10;

/** Plain text, with a blank line between the blocks. Without a terminal, nothing is coloured or cut. */
export function* render(blocks: Block[], terminal = plain): Iterable<string> {
  for (const [index, block] of blocks.filter(({ kind }) => kind !== 'chart').entries()) {
    if (index > 0) yield '\n';
    for (const line of listLines(block, terminal)) yield `${line}\n`;
  }
}

function* listLines(block: Block, terminal: Terminal): Iterable<string> {
  yield* listOwnLines(block, terminal);
  if (block.kind === 'table' && block.footer) yield toOneLine(block.footer);
  for (const child of 'blocks' in block ? block.blocks : []) {
    const lines = listLines(child, terminal);
    // A section's tables and articles need the whole width.
    yield* block.kind === 'section' && child.kind !== 'list' ? lines : indent(lines);
  }
}

/** A block without its footer or inner blocks. */
function listOwnLines(block: Block, terminal: Terminal): Iterable<string> {
  const paint = (style: Tone | 'heading', text: string): string => colour(style, toOneLine(text), terminal);
  switch (block.kind) {
    case 'title':
      return [paint('heading', block.text) + (block.note ? `, ${toOneLine(block.note)}` : '')];
    case 'verdict': {
      const { tone, headline, text } = block;
      return [headline ? `${paint(tone, `${headline}.`)} ${toOneLine(text)}` : paint(tone, text)];
    }
    case 'figures': {
      const rows = block.figures.map(([value, text, note]) => [value, { text, note }]);
      return alignColumns(rows, terminal);
    }
    case 'paragraph':
      return block.lines.map(toOneLine);
    case 'list':
      return block.items.map(toOneLine);
    case 'facts': {
      const facts = block.facts.map((fact) => fact.map(formatCell));
      return alignFacts(facts, terminal);
    }
    case 'details':
      return alignFacts([[toOneLine(block.label), toPrintable(block.text)]], terminal);
    case 'section':
      return [paint('heading', block.heading)];
    case 'article':
      return ['', `${paint('heading', block.heading)} ${paint('neutral', `[${block.note}]`)}`];
    case 'panel':
      return [`${paint(block.tone, block.label)}: ${toOneLine(block.text)}`];
    case 'table': {
      if (block.overflow === 'stack') return indent(stackCells(block, terminal));
      const head = block.head.length > 0 ? [block.head.map((name) => name.toUpperCase())] : [];
      const maxWidth = block.overflow === 'cut' ? terminal.columns : Infinity;
      return alignColumns([...head, ...block.rows], terminal, maxWidth);
    }
    case 'chart':
      return [];
  }
}

/** Columns as kubectl prints them. A table library would take minutes over a hundred thousand changes. */
function* alignColumns(rows: (readonly Text[])[], terminal: Terminal, maxWidth = Infinity): Iterable<string> {
  const texts = rows.map((cells) => cells.map(formatCell));
  const widths = (texts[0] ?? [])
    .slice(0, -1)
    .map((_, column) => texts.reduce((width, cells) => Math.max(width, cells[column]?.length ?? 0), 0) + 2);
  const lastWidth = Math.max(minCutWidth, maxWidth - widths.reduce((sum, width) => sum + width, 0));
  for (const [row, cells] of texts.entries()) {
    const padded = cells.map((text, column) => {
      const { tone } = toStyledText(rows[row]?.[column] ?? '');
      return colour(tone, widths[column] ? text.padEnd(widths[column]) : cut(text, lastWidth), terminal);
    });
    yield padded.join('').trimEnd();
  }
}

function* stackCells({ head, rows }: Table, terminal: Terminal): Iterable<string> {
  for (const [first = '', ...others] of rows) {
    const facts = others.map((cell, index) => [head[index + 1] ?? '', cell].map(formatCell));
    const known = facts.filter(([, text]) => text);
    yield* [formatCell(first), ...indent(alignFacts(known, terminal))];
  }
}

/** A value's further lines stand below its first. */
function alignFacts(facts: string[][], terminal: Terminal): string[] {
  const width = Math.max(minLabelWidth, ...facts.map(([label = '']) => label.length + 2));
  return facts.flatMap(([label = '', value = '']) => {
    const start = colour('neutral', label.padEnd(width), terminal);
    return value.split('\n').map((line, index) => (index === 0 ? start : ' '.repeat(width)) + line);
  });
}

function formatCell(cell: Text): string {
  return toOneLine(toPlainText(cell));
}

function indent(lines: Iterable<string>): Iterable<string> {
  return mapLazily(lines, (line) => `  ${line}`);
}

function colour(style: Tone | 'heading' | undefined, text: string, { color }: Terminal): string {
  return style && color ? styleText(styles[style], text, { validateStream: false }) : text;
}
