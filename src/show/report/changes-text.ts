import { number, oneLine, plural } from '../../core/model/text.js';
import { changeKinds } from '../analysis/changes.js';
import { iso } from '../contract/describe.js';
import type { ChangeJson, Summary } from '../contract/schemas.js';
import { columnsOf, type Row, type Style, type Terminal } from './terminal.js';
import { changeNote, listed, oddPredicate, utc } from '../contract/words.js';
import { countBy } from '../../core/model/group-by.js';

const styles: Record<ChangeJson['kind'], Style> = {
  regressed: 'red',
  mended: 'green',
  changed: 'yellow',
  benchmark: 'blue',
  offender: 'magenta',
};

/** It ends with the coverage, because a node that is not scanned shows no change. */
export function changesText(
  changes: ChangeJson[],
  since: number,
  summary: Summary,
  terminal?: Terminal,
): string[] {
  const hasGroups = changes.some(({ group }) => group !== '');
  const period = `since ${utc(iso(since))}`;
  const total =
    changes.length > 0
      ? `${plural(changes.length, 'change')} ${period}: ${kindsOf(changes)}`
      : `No changes ${period}`;
  return [
    ...tableOf(changes, hasGroups ? ['WHEN', 'GROUP', 'NODE'] : ['WHEN', 'NODE'], terminal),
    ...summary.oddNodes.map((odd) => `Odd: ${oneLine(`${listed(odd.nodes, 10)} ${oddPredicate(odd)}`)}.\n`),
    `${total}. ${summary.coverage.headline}.\n`,
  ];
}

export function diffText(changes: ChangeJson[], nodes: number, terminal?: Terminal): string[] {
  const total =
    changes.length > 0 ? `${plural(changes.length, 'difference')}: ${kindsOf(changes)}` : 'No differences';
  return [...tableOf(changes, nodes > 1 ? ['NODE'] : [], terminal), `${total}.\n`];
}

const places = {
  WHEN: ({ at }: ChangeJson): string => utc(at),
  GROUP: ({ group }: ChangeJson): string => group || '-',
  NODE: ({ node }: ChangeJson): string => node || '-',
};

function tableOf(changes: ChangeJson[], columns: (keyof typeof places)[], terminal?: Terminal): string[] {
  if (changes.length === 0) return [];
  const head: Row = { cells: ['CHANGE', ...columns, 'CONTROL', 'FROM', 'TO', 'DETAIL'], style: 'reset' };
  const rows = changes.map((change): Row => {
    const { kind, from, to } = change;
    const note = changeNote(change);
    const [control, detail] =
      kind === 'benchmark' ? ['-', note] : [change.control, `${note && `(${note}) `}${change.title}`];
    return {
      cells: [kind, ...columns.map((name) => places[name](change)), control, from, to, detail],
      style: styles[kind],
    };
  });
  return [...columnsOf([head, ...rows], terminal), '\n'];
}

function kindsOf(changes: ChangeJson[]): string {
  const counts = countBy(changeKinds, changes, ({ kind }) => kind);
  return changeKinds
    .filter((kind) => counts[kind] > 0)
    .map((kind) => `${number(counts[kind])} ${kind}`)
    .join(', ');
}
