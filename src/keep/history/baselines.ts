import { buildControlKey, compareControls } from '../../core/model/control.js';
import {
  isControlPlaneTarget,
  recentChangeWindow,
  type Episode,
  type GroupBaseline,
  type History,
} from '../../core/model/history.js';
import { groupBy, memoize } from '../../core/model/maps.js';
import type { ScanNode } from '../../core/model/node.js';
import type { Change, ControlRef, Scan } from '../../core/model/record.js';
import type { Outcome } from '../../core/model/result.js';
import { findCounterpart, toControlRef, type Counterpart } from '../../core/model/same-control.js';
import { isFailing } from '../../core/model/status.js';
import type { RecordedNode } from '../../decide/episodes/cohorts.js';
import { isComparable, listSight, type Sight } from '../../decide/verdicts/sight.js';
import { findBenchmarkChange, type Comparison } from './changes.js';

type NewNode = Pick<ScanNode, 'uid' | 'group' | 'createdAt'>;

/**
 * On an autoscaled cluster a bad image changes no node: it arrives as new ones. So a new node is compared with
 * what its group had before it was made, or in a new group, with the other nodes of its role.
 * In a first round nothing was there before, so a first round has no regressions.
 */
export function compareWithGroup(
  node: NewNode,
  outcomes: readonly Outcome[],
  sight: Sight,
  history: History,
  at: number,
): Comparison {
  const elders = history.baselines.filter((baseline) => isElder(baseline, node));
  const own = elders.filter(({ group }) => group === node.group);
  const role = findRole(outcomes);
  const ofRole = elders.filter((one) => one.role === role);
  const models = own.length > 0 ? own : keepLastAlive(ofRole, at);
  const groups = new Set(models.map(({ group }) => group));

  const open = history.episodes.filter(({ closed }) => !closed);
  const isRecent = ({ regressed, openedAt }: Episode): boolean =>
    Boolean(regressed) && at - openedAt < recentChangeWindow;
  const among = (wanted: (episode: Episode) => boolean): Counterpart<Episode> =>
    findCounterpart(open.filter(wanted), ({ control }) => control);
  const ownEpisode = among(({ group }) => group === node.group);
  const spreading = among((episode) => groups.has(episode.group) && isRecent(episode));
  // A waiver of another group's failure does not excuse this group.
  const usual = among(({ group, regressed, waiver }) => groups.has(group) && !regressed && !waiver);
  const passedBefore = models.flatMap((model) => model.passed);
  const passed = findCounterpart(passedBefore, (control) => control);

  // The first node of a bad image must not excuse the second, nor the loss of the last good one.
  const regresses = (control: ControlRef): boolean => {
    const episode = ownEpisode(control);
    if (episode) return isRecent(episode) || Boolean(episode.regressed && passed(control));
    return !usual(control) && Boolean(passed(control) ?? spreading(control));
  };
  const theirSight = models.flatMap((model) => model.sight);
  const regressions = outcomes
    .filter((outcome) => isFailing(outcome.status, outcome.control) && regresses(toControlRef(outcome)))
    .filter((outcome) => isComparable(outcome, sight, theirSight))
    .map((outcome): Change => ({
      kind: 'regressed',
      at,
      control: toControlRef(outcome),
      from: 'PASS',
      to: outcome.status,
      newNode: true,
    }));

  const before = models.flatMap((model) => [...model.passed, ...model.others]);
  const switched = findBenchmarkChange(before, outcomes.map(toControlRef), at);
  return {
    before,
    changes: switched ? [switched, ...regressions] : regressions,
    began: (control) =>
      models.length > 0 ? (ownEpisode(control) ?? spreading(control))?.openedAt : undefined,
  };
}

/** The baselines of these groups, as their nodes have it. A role that has no node keeps what it last had. */
export function updateBaselines(
  known: readonly GroupBaseline[],
  groups: ReadonlyMap<string, readonly RecordedNode[]>,
  allNodes: ReadonlyMap<string, ScanNode>,
  now: number,
): GroupBaseline[] {
  const empty = new Set(known);
  const current = [...groups].flatMap(([group, members]) => {
    const scanned = members.filter(
      (one): one is RecordedNode & Pick<Scan, 'outcomes'> => one.outcomes !== undefined,
    );
    return [...groupBy(scanned, ({ outcomes }) => findRole(outcomes))].map(([role, ofRole]) => {
      const earlier = known.find((one) => one.group === group && one.role === role);
      if (earlier) empty.delete(earlier);
      const firstAt =
        earlier?.firstAt ??
        ofRole.reduce((first, { record }) => Math.min(first, record?.scan?.firstAt ?? now), now);
      const alongside =
        earlier?.alongside ??
        [...allNodes.values()].flatMap(({ createdAt, uid }) => (uid && createdAt === firstAt ? uid : []));
      const scans = new Map(ofRole.map(({ outcomes, record }) => [outcomes, record?.scan ?? {}]));
      return {
        group,
        role,
        firstAt,
        alongside,
        sight: [...new Set([...scans.values()].flatMap(listSight))].sort(),
        ...listReported(scans.keys()),
      };
    });
  });
  return [...current, ...[...empty].map((baseline) => ({ emptyAt: now, ...baseline }))];
}

function listReported(lists: Iterable<readonly Outcome[]>): Pick<GroupBaseline, 'passed' | 'others'> {
  const distinct = new Set<Outcome>();
  for (const list of lists) for (const one of list) distinct.add(one);
  const passed: ControlRef[] = [];
  const others: ControlRef[] = [];
  for (const alike of groupBy(distinct, ({ control }) => buildControlKey(control)).values()) {
    const passing = alike.find(({ status }) => status === 'PASS');
    (passing ? passed : others).push(toControlRef(passing ?? alike[0]));
  }
  return { passed: passed.sort(compareControls), others: others.sort(compareControls) };
}

const findRole = memoize((outcomes: readonly Outcome[]): GroupBaseline['role'] =>
  outcomes.some(({ control }) => isControlPlaneTarget(control.target)) ? 'control-plane' : 'worker',
);

function isElder({ firstAt, alongside }: GroupBaseline, { uid, createdAt }: NewNode): boolean {
  return firstAt <= createdAt && !alongside.includes(uid);
}

/** A group that went long ago says nothing of today's nodes, unless there is no other. */
function keepLastAlive(baselines: readonly GroupBaseline[], at: number): GroupBaseline[] {
  const latest = baselines.reduce((last, { emptyAt = at }) => Math.max(last, emptyAt), 0);
  return baselines.filter(({ emptyAt = at }) => latest - emptyAt < recentChangeWindow);
}
