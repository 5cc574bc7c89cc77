// How the page's search box and status chips choose controls. Downloads choose by the same functions.
import { shownStatuses, type Mark } from '../../core/model/status.js';
import type { ControlJson } from '../contract/schemas.js';
import { markFor } from '../contract/words.js';

type Row = Omit<ControlJson, 'remediation'>;

export function holdsWords({ control, title, sectionTitle, benchmark }: Row, words = ''): boolean {
  const text = `${control} ${title} ${sectionTitle} ${benchmark}`.toLowerCase();
  return words
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** A control has each mark that any of its nodes has, but passes only where they all do. */
export function hasMark(row: Row, mark: Mark): boolean {
  return mark === 'PASS'
    ? markFor(row) === mark
    : shownStatuses.some((status) => row.counts[status] > 0 && markFor({ ...row, status }) === mark);
}
