import { buildControlKey, compareControls, compareText } from '../../core/model/control.js';
import type { Episode, EpisodeOutcome } from '../../core/model/history.js';
import { groupBy, memoize } from '../../core/model/maps.js';
import type { ControlRef } from '../../core/model/record.js';
import { findCounterpart } from '../../core/model/same-control.js';
import { listStandingRegressions } from '../view/changes.js';
import type { EpisodeCohort, ScanRecord } from './cohorts.js';
import {
  findClosing,
  listOffenderFixes,
  listSightings,
  mayStillFail,
  toSubjectKey,
  type Sighting,
} from './evidence.js';

/**
 * One group's episodes, as its nodes have it at `now`. The store's history and the audit's replay both run this
 * whenever a group may have changed. It needs no account of what happened in between, and a second run changes nothing.
 */
export function reduceEpisodes(
  group: string,
  previous: readonly Episode[],
  cohorts: readonly EpisodeCohort[],
  now: number,
): Episode[] {
  const lastFixAt = findLastOffenderFix(previous)?.closed?.at ?? 0;
  const known = groupBy(previous, toSubjectKey);
  const newFixes = cohorts.flatMap((cohort) => listOffenderFixes(cohort, lastFixAt));
  const fixes = groupBy(newFixes, toSubjectKey);
  const sightings = groupBy(cohorts.flatMap(listSightings), toSubjectKey);

  function closeIfEnded({ unknownSince = now, ...episode }: Episode): Episode {
    const closed = findClosing(episode, cohorts, now);
    return closed ? { ...episode, closed } : { ...episode, unknownSince };
  }

  return [...new Set([...known.keys(), ...fixes.keys(), ...sightings.keys()])].flatMap((subject) => {
    let episodes: Episode[] = known.get(subject) ?? [];
    for (const fix of fixes.get(subject) ?? []) {
      // Where the history's limits have dropped a closed episode, its fix is read again, and must end no later one.
      const later = episodes.filter(({ openedAt }) => openedAt >= fix.endedAt);
      const earlier = episodes.filter((episode) => !later.includes(episode));
      const { sighted, unsighted, closed } = applySightings(group, earlier, [fix], fix.endedAt);
      const fixed = sighted.map((one): Episode => ({ ...one, closed: { at: fix.endedAt, as: 'mended' } }));
      episodes = [...closed, ...fixed, ...unsighted, ...later];
    }
    const { sighted, unsighted, closed } = applySightings(group, episodes, sightings.get(subject) ?? [], now);
    return [...closed, ...sighted, ...unsighted.map(closeIfEnded)];
  });
}

/** A group's episodes after a node with this record has changed to another group. */
export function noteMove(episodes: readonly Episode[], record: ScanRecord): Episode[] {
  return episodes.map((one) => (!one.closed && mayStillFail(record, one) ? { ...one, moved: true } : one));
}

/** Only `mended` has a time to fix. What ends by itself, as a Job or a CI runner's pod does, was fixed by nobody. */
export function findOutcome({ closed, offender, waiver }: Episode): EpisodeOutcome {
  if (!closed) return waiver === undefined ? 'open' : 'waived';
  if (closed.as === 'unmeasured' || closed.as === 'removed') return closed.as;
  return offender?.kind === 'Job' || offender?.name.endsWith('*') ? 'removed' : 'mended';
}

/** The reducer reads on in `_cluster`'s changes from this episode's end, so whoever drops episodes keeps this one. */
export function findLastOffenderFix(episodes: readonly Episode[]): Episode | undefined {
  let last: Episode | undefined;
  for (const episode of episodes)
    if (isOffenderFix(episode) && (episode.closed?.at ?? 0) > (last?.closed?.at ?? 0)) last = episode;
  return last;
}

/** An order that depends on nothing but the episodes: the earliest to open comes first. */
export function compareEpisodes(a: Episode, b: Episode): number {
  return a.openedAt - b.openedAt || compareSubjects(a, b);
}

export function compareSubjects(a: Episode, b: Episode): number {
  return (
    compareText(a.group, b.group) ||
    compareControls(a.control, b.control) ||
    Number(!a.offender) - Number(!b.offender) ||
    compareText(toSubjectKey(a), toSubjectKey(b))
  );
}

/** Opens or continues an episode for each control that is sighted. All are of one offender, or of none. */
function applySightings(
  group: string,
  episodes: readonly Episode[],
  sightings: readonly Sighting[],
  now: number,
): Record<'sighted' | 'unsighted' | 'closed', Episode[]> {
  const closed = new Set(episodes.filter((episode) => episode.closed));
  const latestFirst = [...closed].sort((a, b) => compareEpisodes(b, a));
  const findLastClosed = findCounterpart(latestFirst, ({ control }) => control);

  function openOrReopen(seen: readonly Sighting[]): Episode {
    const opened = openEpisode(group, seen, now);
    const last = findLastClosed(opened.control);
    if (!last?.closed) return opened;
    // An offender that overflowed the list has lost its date, and cannot be older than its last fix.
    if (isOffenderFix(last)) return { ...opened, openedAt: Math.max(opened.openedAt, last.closed.at) };
    // A failure as old as a closed episode was only out of sight, as for a process that had not yet seen its record.
    return opened.openedAt <= last.openedAt && closed.delete(last) ? omit(last, 'closed') : opened;
  }

  const sighted: Episode[] = [];
  const unsighted: Episode[] = [];
  const open = episodes.filter((episode) => !episode.closed);
  for (const { episode, seen } of matchSightings(open, sightings)) {
    if (episode && seen.length === 0) unsighted.push(episode);
    else if (episode ?? !seen.every(({ isByOffenders }) => isByOffenders))
      sighted.push(continueEpisode(episode ?? openOrReopen(seen), seen, now));
  }
  return { sighted, unsighted, closed: [...closed] };
}

interface Match {
  readonly control: ControlRef;
  readonly episode?: Episode;
  readonly seen: Sighting[];
}

/** One benchmark at a time, so that a control that two of them number differently is one episode. */
function matchSightings(open: Episode[], sightings: readonly Sighting[]): Match[] {
  const matches = open
    .sort(compareEpisodes)
    .map((episode): Match => ({ control: episode.control, episode, seen: [] }));
  const sorted = sightings.toSorted((a, b) => compareText(a.control.benchmark, b.control.benchmark));
  for (const ofBenchmark of groupBy(sorted, ({ control }) => control.benchmark).values()) {
    const findMatch = findCounterpart([...matches], ({ control }) => control);
    for (const seen of groupBy(ofBenchmark, ({ control }) => buildControlKey(control)).values()) {
      const match = findMatch(seen[0].control);
      if (match) match.seen.push(...seen);
      else matches.push({ control: seen[0].control, seen });
    }
  }
  return matches;
}

function openEpisode(group: string, seen: readonly Sighting[], now: number): Episode {
  const { control, offender, status } = seen.reduce((a, b) => (findStart(b) < findStart(a) ? b : a));
  const openedAt = Math.min(now, ...seen.map((one) => findStart(one)));
  const opened = { group, control, status, openedAt, waivers: [] };
  if (offender) {
    const { namespace, kind, name, subject, severity } = offender;
    return { ...opened, offender: { namespace, kind, name, subject, severity } };
  }
  const regressed = seen.every(
    ({ start, control }) =>
      typeof start !== 'number' &&
      start.cohort.records.every(({ changes }) => indexRegressions(changes)(control)),
  );
  return regressed ? { ...opened, regressed } : opened;
}

function continueEpisode(episode: Episode, seen: readonly Sighting[], now: number): Episode {
  const ids = seen.flatMap(({ waiver }) => waiver ?? []).sort();
  const isSameBenchmark = seen.some(({ control }) => control.benchmark === episode.control.benchmark);
  // Results do not come in the order of their scans.
  const earlier = seen.map((one) =>
    typeof one.start === 'number' ? Infinity : findStart(one, episode.openedAt),
  );
  return {
    ...omit(episode, 'waiver', 'unknownSince'),
    control: isSameBenchmark ? episode.control : (seen[0] as Sighting).control,
    openedAt: Math.min(episode.openedAt, ...earlier),
    waivers: [...new Set([...episode.waivers, ...ids])],
    ...(seen.some(({ isByRule }) => isByRule) && { byRule: true }),
    ...(ids.length === seen.length && { waiver: ids[0], waivedAt: episode.waivedAt ?? now }),
  };
}

/** With `scannedBefore`, most runs ask no node at all, which keeps a large group's run cheap. */
function findStart({ start }: Sighting, scannedBefore = Infinity): number {
  if (typeof start === 'number') return start;
  let first = Infinity;
  for (const { scan } of start.cohort.oldestScanAt < scannedBefore ? start.cohort.records : [])
    if (scan.at < scannedBefore) first = Math.min(first, scan.failingSince[start.index] ?? scan.at);
  return first;
}

function isOffenderFix({ offender, closed }: Episode): boolean {
  return offender !== undefined && closed?.as === 'mended';
}

function omit(episode: Episode, ...fields: ('closed' | 'waiver' | 'unknownSince')[]): Episode {
  const rest = { ...episode };
  for (const field of fields) if (field in rest) delete rest[field];
  return rest;
}

const indexRegressions = memoize((changes: ScanRecord['changes']) =>
  findCounterpart(listStandingRegressions(changes), ({ control }) => control),
);
