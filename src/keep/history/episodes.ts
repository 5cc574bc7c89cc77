import { entryOf, groupBy } from '../../core/model/group-by.js';
import type { Closing, Episode } from '../../core/model/history.js';
import { memoize } from '../../core/model/memoize.js';
import type { Change, ControlRef } from '../../core/model/record.js';
import type { Outcome } from '../../core/model/result.js';
import { counterpartAmong, counterpartIn, outcomeIn, refOf } from '../../core/model/same-control.js';
import { isFailing } from '../../core/model/status.js';
import { standingRegressions } from './changes.js';
import type { Group, Member } from './group.js';

/** The id of a waiver that covers a control on a node. */
export type WaiverOn = (member: Member, control: ControlRef) => string | undefined;

/** Nodes that have the same outcomes, and the place of one of those that fails. */
interface Failure {
  readonly members: readonly Member[];
  readonly outcome: Outcome;
  readonly index: number;
}

/** A group's episodes, as its nodes now have it. Without `waiverOn`, what is waived stays as it was. */
export function episodesOf(
  group: Group,
  known: readonly Episode[],
  now: number,
  waiverOn?: WaiverOn,
): Episode[] {
  const open = known.filter(({ closed }) => !closed);
  const failures = failuresIn(group.members, open);
  const ended = open.filter((episode) => !failures.has(episode));
  const closed = new Set(known.filter((episode) => episode.closed));
  const lastClosed = counterpartAmong([...closed].reverse(), ({ control }) => control);

  const going = [...failures].map(([key, alike]): Episode => {
    const { outcome } = alike[0] as Failure;
    const isReported =
      'openedAt' in key && alike.some((one) => one.outcome.control.benchmark === key.control.benchmark);
    let episode = 'openedAt' in key ? key : opened(group.name, alike);
    // A process that had not yet seen this node's record closed it by mistake.
    const mistaken = 'openedAt' in key ? undefined : lastClosed(key);
    if (mistaken && episode.openedAt <= mistaken.openedAt && closed.delete(mistaken))
      episode = without('closed', mistaken);
    // Results do not come in the order of their scans. Asking every node for its start would cost too much.
    const earlier = alike.filter(({ members }) => earliestScanOf(members) < episode.openedAt);
    if (earlier.length > 0) episode = { ...episode, openedAt: startOf(earlier) };
    if (!isReported) episode = { ...episode, control: refOf(outcome) };
    return waiverOn ? withWaiver(episode, alike, waiverOn, now) : episode;
  });
  const closings = ended.map((episode) => {
    const closing = closingOf(episode, group, now);
    return closing ? { ...episode, closed: closing } : episode;
  });
  return [...closed, ...going, ...closings];
}

/** By the open episode that they belong to, or else by control. */
function failuresIn(
  members: readonly Member[],
  open: readonly Episode[],
): Map<Episode | ControlRef, Failure[]> {
  const episodeOf = counterpartAmong(open, ({ control }) => control);
  const all = [...groupBy(members, ({ scan }) => scan.outcomes)].flatMap(([outcomes, alike]) =>
    failingIn(outcomes).map(([index, outcome]) => ({ members: alike, outcome, index })),
  );
  const first = counterpartIn(all.map(({ outcome }) => refOf(outcome)));
  const failures = new Map<Episode | ControlRef, Failure[]>();
  for (const failure of all) {
    const control = refOf(failure.outcome);
    entryOf(failures, episodeOf(control) ?? first(control) ?? control, () => []).push(failure);
  }
  return failures;
}

function opened(group: string, failures: readonly Failure[]): Episode {
  const { outcome } = failures[0] as Failure;
  const regressed = failures.every(({ members, outcome }) =>
    members.every(({ record }) => regressionIn(record.changes)(refOf(outcome)) !== undefined),
  );
  return {
    group,
    control: refOf(outcome),
    status: outcome.status,
    openedAt: startOf(failures),
    ...(regressed && { regressed }),
  };
}

function startOf(failures: readonly Failure[]): number {
  let start = Infinity;
  for (const { members, index } of failures)
    for (const { scan } of members) start = Math.min(start, scan.failingSince[index] ?? scan.at);
  return start;
}

function withWaiver(
  episode: Episode,
  failures: readonly Failure[],
  waiverOn: WaiverOn,
  now: number,
): Episode {
  let waiver: string | undefined;
  for (const { members, outcome } of failures) {
    for (const member of members) {
      const id = waiverOn(member, refOf(outcome));
      if (id === undefined) return without('waived', episode);
      if (waiver === undefined || id < waiver) waiver = id;
    }
  }
  return { ...episode, waived: { at: episode.waived?.at ?? now, waiver: waiver ?? '' } };
}

/** It takes a node that is there to show it: a group that has shrunk to nothing is not mended. */
function closingOf({ control, openedAt }: Episode, group: Group, at: number): Closing | undefined {
  const witnesses = group.members.filter(({ node, record }) => node.ready && !record.attempt);
  const passing = witnesses.filter(({ scan }) => outcomeIn(scan.outcomes)(control)?.status === 'PASS');
  const hasMended = ({ record }: Member): boolean =>
    mendingIn(record.changes.filter((change) => change.at >= openedAt))(control) !== undefined;
  if (passing.some(hasMended)) return { at, as: 'mended' };
  if (witnesses.length === 0 || (group.isAwaited && !passing.some(({ scan }) => scan.firstAt >= openedAt)))
    return undefined;
  if (passing.length === 0) return { at, as: 'unmeasured' };
  const [first] = passing
    .filter(({ scan }) => scan.firstAt >= openedAt)
    .sort((a, b) => a.scan.firstAt - b.scan.firstAt);
  return { at, as: 'replaced', ...(first && { node: first.record.node }) };
}

function without(field: 'closed' | 'waived', episode: Episode): Episode {
  const rest = { ...episode };
  delete rest[field];
  return rest;
}

const earliestScanOf = memoize((members: readonly Member[]) =>
  members.reduce((earliest, { scan }) => Math.min(earliest, scan.at), Infinity),
);
const failingIn = memoize((outcomes: readonly Outcome[]) =>
  [...outcomes.entries()].filter(([, { status, control }]) => isFailing(status, control)),
);
const regressionIn = memoize((changes: readonly Change[]) =>
  counterpartIn(standingRegressions(changes).map(({ control }) => control)),
);
const mendingIn = (changes: readonly Change[]): ReturnType<typeof counterpartIn> =>
  counterpartIn(changes.flatMap((change) => (change.kind === 'mended' ? [change.control] : [])));
