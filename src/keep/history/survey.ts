import { compareControls, compareText, controlKey } from '../../core/model/control.js';
import { groupBy } from '../../core/model/group-by.js';
import {
  changesApartFrom,
  keptFor,
  pastChangesOf,
  type History,
  type PastChange,
} from '../../core/model/history.js';
import type { NodeRecord } from '../../core/model/record.js';
import { episodesOf, type WaiverOn } from './episodes.js';
import { groupsIn, type Cluster } from './group.js';
import { poolsOf } from './pools.js';

export const historyLimits = { pools: 500, episodes: 5000, changes: 5000, alike: 100 };

export interface Survey extends Cluster {
  readonly now: number;
  /** Without it, every group is looked at. */
  readonly group?: string | undefined;
  readonly waiverOn?: WaiverOn | undefined;
}

/** Brings pools and episodes in line with the records. It needs no account of what happened in between. */
export function afterSurvey(history: History, survey: Survey): History {
  const { now, group: only, waiverOn } = survey;
  const pools = groupBy(history.pools, ({ group }) => group);
  const episodes = groupBy(history.episodes, ({ group }) => group);
  const groups = groupsIn(survey, only === undefined ? pools.keys() : [only], only === undefined);
  const seen = new Set(groups.map(({ name }) => name));
  const isUnseen = ({ group }: { group: string }): boolean => !seen.has(group);
  return withinLimits(
    {
      pools: [
        ...history.pools.filter(isUnseen),
        ...groups.flatMap((group) => poolsOf(group, pools.get(group.name) ?? [], now)),
      ],
      episodes: [
        ...history.episodes.filter(isUnseen),
        ...groups.flatMap((group) => episodesOf(group, episodes.get(group.name) ?? [], now, waiverOn)),
      ],
      changes: history.changes,
    },
    now,
  );
}

/** Takes over the changes of nodes whose records are about to go. Doing so twice changes nothing. */
export function afterDepartures(history: History, departed: readonly NodeRecord[]): History {
  const told = departed.filter(({ changes }) => changes.length > 0);
  if (told.length === 0) return history;
  const all = [
    ...changesApartFrom(history, new Map(told.map((record) => [record.node, record]))),
    ...told.flatMap(pastChangesOf),
  ].sort((a, b) => a.change.at - b.change.at || compareText(a.node, b.node));
  return { ...history, changes: thinned(all, kindOf).slice(-historyLimits.changes) };
}

/** What is over goes before what still stands, and the oldest first. The order depends on nothing but the content. */
export function withinLimits({ pools, episodes, changes }: History, now: number, share = 1): History {
  const isKept = (endedAt = now): boolean => now - endedAt < keptFor;
  const latest = <T>(all: T[], most: number): T[] =>
    all.slice(Math.max(0, all.length - Math.floor(most * share)));
  const never = Number.MAX_SAFE_INTEGER;
  const keptPools = latest(
    pools
      .filter(({ emptyAt }) => isKept(emptyAt))
      .sort(
        (a, b) =>
          (a.emptyAt ?? never) - (b.emptyAt ?? never) || compareText(a.group + a.role, b.group + b.role),
      ),
    historyLimits.pools,
  );
  const groups = new Set(keptPools.map(({ group }) => group));
  const keptEpisodes = episodes
    .filter(({ group, closed }) => (closed ? isKept(closed.at) : groups.has(group)))
    .sort(
      (a, b) =>
        (a.closed?.at ?? never) - (b.closed?.at ?? never) ||
        a.openedAt - b.openedAt ||
        compareText(a.group, b.group) ||
        compareControls(a.control, b.control),
    );
  return {
    pools: keptPools,
    episodes: latest(
      thinned(keptEpisodes, ({ group, control }) => `${group}\0${controlKey(control)}`),
      historyLimits.episodes,
    ),
    changes: latest(
      changes.filter(({ change }) => isKept(change.at)),
      historyLimits.changes,
    ),
  };
}

/** A pool that churns must not push out all else: the first of a kind stays, with the latest. */
function thinned<T>(oldestFirst: T[], kind: (item: T) => string): T[] {
  if (oldestFirst.length <= historyLimits.alike) return oldestFirst;
  const kinds = [...groupBy(oldestFirst, kind).values()];
  const kept = new Set(kinds.flatMap(([first, ...rest]) => [first, ...rest.slice(1 - historyLimits.alike)]));
  return oldestFirst.filter((item) => kept.has(item));
}

function kindOf({ group, change }: PastChange): string {
  return [group, change.kind === 'benchmark' ? '' : controlKey(change.control), change.from, change.to].join(
    '\0',
  );
}
