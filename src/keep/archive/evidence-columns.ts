import { noEvidence, type Evidence } from '../../core/model/result.js';

/**
 * A scan's evidence, in the order of its outcomes. From scan to scan little changes but a line of `ps` at
 * the head of `actual`, so that has a column of its own, and the other columns are seldom written again.
 */
export type EvidenceColumns = Record<keyof Evidence | 'actualRest', string[]>;

export function toColumns(all: readonly Evidence[]): EvidenceColumns {
  const endOfLine = (text: string): number => text.indexOf('\n') + 1 || text.length;
  return {
    actual: all.map(({ actual }) => actual.slice(0, endOfLine(actual))),
    actualRest: all.map(({ actual }) => actual.slice(endOfLine(actual))),
    expected: all.map(({ expected }) => expected),
    reason: all.map(({ reason }) => reason),
    audit: all.map(({ audit }) => audit),
  };
}

export function rowOf(columns: EvidenceColumns | undefined, index: number | undefined): Evidence {
  if (!columns || index === undefined) return noEvidence;
  const cell = (column: keyof EvidenceColumns): string => columns[column][index] ?? '';
  return {
    actual: cell('actual') + cell('actualRest'),
    expected: cell('expected'),
    reason: cell('reason'),
    audit: cell('audit'),
  };
}
