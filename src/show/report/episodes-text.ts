import { objectOf } from '../../core/model/offender.js';
import { plural } from '../../core/model/text.js';
import type { EpisodeJson } from '../analysis/episodes.js';
import { iso } from '../contract/describe.js';
import type { Summary } from '../contract/schemas.js';
import { utc } from '../contract/words.js';
import { columnsOf, type Row, type Style, type Terminal } from './terminal.js';

const styles: Record<EpisodeJson['state'], Style> = {
  open: 'red',
  waived: 'blue',
  mended: 'green',
  unmeasured: 'yellow',
};

export function episodesText(
  episodes: EpisodeJson[],
  since: number,
  summary: Summary,
  terminal?: Terminal,
): string[] {
  const head: Row = { cells: ['STATE', 'WHERE', 'CONTROL', 'OPENED', 'CLOSED', 'DETAIL'], style: 'reset' };
  const open = episodes.filter(({ closedAt }) => closedAt === undefined).length;
  return [
    ...(episodes.length > 0 ? [...columnsOf([head, ...episodes.map(rowOf)], terminal), '\n'] : []),
    `${plural(episodes.length, 'episode')} since ${utc(iso(since))}, ${open} not closed. ${summary.coverage.headline}.\n`,
  ];
}

function rowOf({
  state,
  group,
  offender,
  control,
  title,
  regressed,
  openedAt,
  closedAt,
  waiver,
}: EpisodeJson): Row {
  const where = offender
    ? `${offender.namespace && `${offender.namespace}/`}${objectOf(offender)} ${offender.subject}`
    : group || '-';
  const note = [regressed && 'regression', waiver && `waiver ${waiver}`].filter(Boolean).join('; ');
  return {
    cells: [
      state,
      where,
      control,
      utc(openedAt),
      closedAt ? utc(closedAt) : '-',
      `${note && `(${note}) `}${title}`,
    ],
    style: styles[state],
  };
}
