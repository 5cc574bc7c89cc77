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
};

/** It ends with the coverage, because a node that is not scanned shows no change. */
export function changesText(
  changes: ChangeJson[],
  since: number,
  summary: Summary,
  terminal?: Terminal,
): string[] {
  const head: Row = { cells: ['CHANGE', 'WHEN', 'NODE', 'CONTROL', 'FROM', 'TO', 'DETAIL'], style: 'reset' };
  const counts = countBy(changeKinds, changes, ({ kind }) => kind);
  const kinds = changeKinds
    .filter((kind) => counts[kind] > 0)
    .map((kind) => `${number(counts[kind])} ${kind}`);
  const period = `since ${utc(iso(since))}`;
  const total =
    changes.length > 0
      ? `${plural(changes.length, 'change')} ${period}: ${kinds.join(', ')}`
      : `No changes ${period}`;
  return [
    ...(changes.length > 0 ? [...columnsOf([head, ...changes.map(rowOf)], terminal), '\n'] : []),
    ...summary.oddNodes.map((odd) => `Odd: ${oneLine(`${listed(odd.nodes, 10)} ${oddPredicate(odd)}`)}.\n`),
    `${total}. ${summary.coverage.headline}.\n`,
  ];
}

function rowOf(change: ChangeJson): Row {
  const { kind, at, node, from, to } = change;
  const note = changeNote(change);
  const [control, detail] =
    kind === 'benchmark' ? ['-', note] : [change.control, `${note && `(${note}) `}${change.title}`];
  return { cells: [kind, utc(at), node, control, from, to, detail], style: styles[kind] };
}
