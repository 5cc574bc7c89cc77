import { stringify } from 'csv-stringify/sync';
import { printable } from '../../../core/model/text.js';
import { scopeInWords } from '../../contract/decision-words.js';
import { offenderName } from '../../contract/offender-words.js';
import { referenceOf } from '../../contract/words.js';
import type { Audit } from '../audit.js';
import { secondsOf } from '../summary.js';

// prettier-ignore
const columns = [
  'type', 'cluster', 'name', 'uid', 'group', 'from', 'to', 'seconds', 'state', 'reason',
  'scans', 'covered_seconds', 'title', 'offender', 'status', 'waivers', 'covers', 'by',
] as const;
type Row = Partial<Record<(typeof columns)[number], string | number>>;

/** One table, whose `type` is gap, episode, waiver, review, node or lapse. */
export function* write(audit: Audit): Iterable<string> {
  // Without the byte order mark, Excel reads UTF-8 as the machine's legacy code page.
  yield `\ufeff${columns.join(',')}\r\n`;
  const cell = (value: string | number = ''): string => printable(String(value)).trim();
  for (const rows of rowsOf(audit)) {
    yield stringify(
      rows.map((row) => columns.map((column) => cell(column === 'cluster' ? audit.cluster : row[column]))),
      { escape_formulas: true, record_delimiter: 'windows', quoted_match: /[\n\t;]/ },
    );
  }
}

function* rowsOf({ gaps, episodes, waivers, reviews, nodes }: Audit): Iterable<Row[]> {
  yield gaps.map((gap) => ({ type: 'gap', ...gap, seconds: secondsOf(gap), reason: gap.cause }));
  yield episodes.map((episode) => ({
    type: 'episode',
    name: referenceOf(episode),
    group: episode.group,
    from: episode.openedAt,
    to: episode.closedAt,
    seconds: episode.secondsToMend,
    state: episode.outcome,
    title: episode.title,
    offender: episode.offender && offenderName(episode.offender),
    status: episode.status,
    waivers: episode.waivers.join(' '),
  }));
  yield waivers.map((one) => ({
    type: 'waiver',
    ...one,
    name: one.id,
    covers: scopeInWords(one.scope),
    by: one.owner,
  }));
  yield reviews.map((one) => ({
    type: 'review',
    ...one,
    name: one.id,
    covers: scopeInWords(one.scope),
    by: one.reviewer,
    state: one.verdict,
  }));
  for (const { name, uid, group, from, to, deleted, scans, coveredSeconds, lapses } of nodes) {
    const life = { from, to, seconds: secondsOf({ from, to }), state: deleted ? 'deleted' : 'present' };
    yield [
      { type: 'node', name, uid, group, ...life, scans, covered_seconds: coveredSeconds },
      ...lapses.map((lapse) => ({ type: 'lapse', name, uid, group, ...lapse, seconds: secondsOf(lapse) })),
    ];
  }
}
