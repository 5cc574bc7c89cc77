import { changeKinds } from '../../core/model/history.js';
import { countBy } from '../../core/model/maps.js';
import { formatObject } from '../../core/model/offender.js';
import { formatNumber, pluralize } from '../../core/model/text.js';
import type { EpisodeJson } from '../analysis/episodes.js';
import { toIso } from '../contract/describe.js';
import type { ChangeJson, Summary } from '../contract/schemas.js';
import { changeTones, episodeTones } from '../contract/tones.js';
import { formatChangeNote, formatKind, formatNodes, formatOddity, formatUtc } from '../contract/words.js';
import { buildParagraph, buildTable, compose, type Block, type Columns } from '../document/blocks.js';

/** The document ends with the coverage, because a node that is not scanned shows no change. */
export function buildChanges(changes: ChangeJson[], since: number, summary: Summary): Block[] {
  const total = formatTotal(changes, 'change', ` since ${formatUtc(toIso(since))}`);
  return compose(
    buildChangeTable(changes, { when: true, node: true }),
    buildParagraph(
      ...summary.oddNodes.map((odd) => `Odd: ${formatNodes(odd.nodes, 10)} ${formatOddity(odd)}.`),
      `${total}. ${summary.coverage.headline}.`,
    ),
  );
}

export function buildDiff(changes: ChangeJson[], nodes: number): Block[] {
  const total = formatTotal(changes, 'difference');
  return compose(buildChangeTable(changes, { when: false, node: nodes > 1 }), buildParagraph(`${total}.`));
}

export function buildEpisodes(episodes: EpisodeJson[], since: number, { coverage }: Summary): Block[] {
  const open = episodes.filter(({ closedAt }) => closedAt === undefined).length;
  const columns: Columns<EpisodeJson> = {
    State: ({ state }) => ({ text: formatKind(state), tone: episodeTones[state] }),
    Where: ({ offender, group }) =>
      offender
        ? `${offender.namespace && `${offender.namespace}/`}${formatObject(offender)} ${offender.subject}`
        : group || '-',
    Control: ({ control }) => control,
    Opened: ({ openedAt }) => formatUtc(openedAt),
    Closed: ({ closedAt }) => (closedAt ? formatUtc(closedAt) : '-'),
    Detail: ({ regressed, waiver, title }) =>
      annotate(title, [regressed && 'regression', waiver && `waiver ${waiver}`].filter(Boolean).join('; ')),
  };
  const total = `${pluralize(episodes.length, 'episode')} since ${formatUtc(toIso(since))}, ${open} not closed`;
  return compose(
    buildTable(episodes, columns, { overflow: 'cut' }),
    buildParagraph(`${total}. ${coverage.headline}.`),
  );
}

function buildChangeTable(changes: ChangeJson[], shows: { when: boolean; node: boolean }): Block | undefined {
  const columns: Columns<ChangeJson> = {
    Change: ({ kind }) => ({ text: formatKind(kind), tone: changeTones[kind] }),
    When: shows.when && (({ at }) => formatUtc(at)),
    Group: changes.some(({ group }) => group !== '') && (({ group }) => group || '-'),
    Node: shows.node && (({ node }) => node || '-'),
    Control: (change) => (change.kind === 'benchmark' ? '-' : change.control),
    From: ({ from }) => from,
    To: ({ to }) => to,
    Detail: (change) =>
      change.kind === 'benchmark'
        ? formatChangeNote(change)
        : annotate(change.title, formatChangeNote(change)),
  };
  return buildTable(changes, columns, { overflow: 'cut' });
}

/** The note comes first, since a narrow terminal cuts off the end. */
function annotate(title: string, note: string): string {
  return note ? `(${note}) ${title}` : title;
}

/** `3 changes since …: 2 regressed, 1 fixed`. */
function formatTotal(changes: ChangeJson[], noun: string, period = ''): string {
  if (changes.length === 0) return `No ${noun}s${period}`;
  const counts = countBy(changeKinds, changes, ({ kind }) => kind);
  const kinds = changeKinds
    .filter((kind) => counts[kind] > 0)
    .map((kind) => `${formatNumber(counts[kind])} ${formatKind(kind)}`);
  return `${pluralize(changes.length, noun)}${period}: ${kinds.join(', ')}`;
}
