import { groupBy } from '../../../core/model/group-by.js';
import { objectOf } from '../../../core/model/offender.js';
import { number } from '../../../core/model/text.js';
import type { OffenderJson, OmittedJson } from '../../../show/contract/schemas.js';
import { columnsOf, type Style, type Terminal } from '../../../show/report/terminal.js';
import { ageOf } from '../age.js';

const styles: Record<OffenderJson['status'], Style> = {
  FAIL: 'red',
  WARN: 'yellow',
  WAIVED: 'blue',
  EXPECTED: 'dim',
};

export function offenderTable(offenders: OffenderJson[], now: number, terminal?: Terminal): string {
  if (offenders.length === 0) return '';
  const head = ['STATUS', 'CONTROL', 'SEVERITY', 'AGE', 'NAMESPACE', 'OBJECT', 'WHAT TO CHANGE'];
  const rows = offenders.map((offender) => {
    const { status, control, severity, firstSeen, namespace, subject, detail, waiver } = offender;
    const change = `${subject && `${subject}: `}${detail}${waiver ? ` (waived by ${waiver.id})` : ''}`;
    return {
      cells: [status, control, severity, ageOf(firstSeen, now), namespace || '-', objectOf(offender), change],
      style: styles[status],
    };
  });
  // What to change is the point of the list, so it is never cut.
  const lines = columnsOf([{ cells: head }, ...rows], terminal && { ...terminal, columns: Infinity });
  return `${lines.join('')}\n`;
}

export function omittedLines(omitted: OmittedJson[]): string[] {
  return [...groupBy(omitted, ({ control }) => control)].map(([control, some]) => {
    const total = some.reduce((sum, { count }) => sum + count, 0);
    return `${control} has ${number(total)} more, which are counted but past the limit of what is kept.`;
  });
}
