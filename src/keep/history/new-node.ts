import { recentChangeWindow, type Episode, type History, type Pool } from '../../core/model/history.js';
import type { ScanNode } from '../../core/model/node.js';
import type { Change, ControlRef } from '../../core/model/record.js';
import type { Outcome } from '../../core/model/result.js';
import { counterpartAmong, counterpartIn, refOf, type Counterpart } from '../../core/model/same-control.js';
import { isFailing } from '../../core/model/status.js';
import { benchmarkChange } from './changes.js';
import { roleOf } from './pools.js';

export type Newcomer = Pick<ScanNode, 'uid' | 'group' | 'createdAt'>;

/** What a node's first scan is held against. */
export interface Baseline {
  readonly before: readonly ControlRef[];
  readonly changes: readonly Change[];
  readonly began: Counterpart<number>;
}

/**
 * On an autoscaled cluster a bad image changes no node: it arrives as new ones. So a new node is held against
 * what its group had before it was made, or in a new group, against the other nodes of its role.
 * In a first round nothing was there before, so a first round has no regressions.
 */
export function onArrival(
  node: Newcomer,
  outcomes: readonly Outcome[],
  history: History,
  at: number,
): Baseline {
  const elders = history.pools.filter((pool) => isElder(pool, node));
  const own = elders.filter(({ group }) => group === node.group);
  const role = roleOf(outcomes);
  const models =
    own.length > 0
      ? own
      : lastAlive(
          elders.filter((pool) => pool.role === role),
          at,
        );
  const groups = new Set(models.map(({ group }) => group));

  const open = history.episodes.filter(({ closed }) => !closed);
  const isRecent = ({ regressed, openedAt }: Episode): boolean =>
    Boolean(regressed) && at - openedAt < recentChangeWindow;
  const among = (wanted: (episode: Episode) => boolean): Counterpart<Episode> =>
    counterpartAmong(open.filter(wanted), ({ control }) => control);
  const ownEpisode = among(({ group }) => group === node.group);
  const spreading = among((episode) => groups.has(episode.group) && isRecent(episode));
  // What another pool may fail by a waiver, this one may not.
  const usual = among(({ group, regressed, waived }) => groups.has(group) && !regressed && !waived);
  const passed = counterpartIn(models.flatMap((pool) => pool.passed));

  // The first node of a bad image must not excuse the second, nor the loss of the last good one.
  const regresses = (control: ControlRef): boolean => {
    const episode = ownEpisode(control);
    if (episode) return isRecent(episode) || Boolean(episode.regressed && passed(control));
    return !usual(control) && Boolean(passed(control) ?? spreading(control));
  };
  const regressions = outcomes
    .filter((outcome) => isFailing(outcome.status, outcome.control) && regresses(refOf(outcome)))
    .map((outcome): Change => {
      return {
        kind: 'regressed',
        at,
        control: refOf(outcome),
        from: 'PASS',
        to: outcome.status,
        newNode: true,
      };
    });

  const before = models.flatMap((pool) => [...pool.passed, ...pool.others]);
  const switched = benchmarkChange(before, outcomes.map(refOf), at);
  return {
    before,
    changes: switched ? [switched, ...regressions] : regressions,
    began: (control) =>
      models.length > 0 ? (ownEpisode(control) ?? spreading(control))?.openedAt : undefined,
  };
}

function isElder({ firstAt, alongside }: Pool, { uid, createdAt }: Newcomer): boolean {
  return firstAt <= createdAt && !alongside.includes(uid);
}

/** A pool that went long ago says nothing of today's nodes, unless there is no other. */
function lastAlive(pools: readonly Pool[], at: number): Pool[] {
  const latest = pools.reduce((last, { emptyAt = at }) => Math.max(last, emptyAt), 0);
  return pools.filter(({ emptyAt = at }) => latest - emptyAt < recentChangeWindow);
}
