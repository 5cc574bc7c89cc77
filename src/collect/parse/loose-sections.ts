import { compareMarks } from '../../core/model/status.js';
import type { Run, Section } from './section.js';

/**
 * Up to 0.3.0, kube-bench printed a section a line, with nothing to mark where a run starts or ends.
 * A run therefore starts where the chapters start over, and is whole if nothing shows that it is not.
 */
export function assembleRuns(sections: readonly Section[]): Run[] {
  const runs = splitRuns(sections);
  return runs.filter((run, index) => !run.some(({ isCut }) => isCut) && !stopsShort(run, runs[index - 1]));
}

function splitRuns(sections: readonly Section[]): Run[] {
  const targets = new Map(sections.filter(({ isCut }) => !isCut).map((one) => [one.chapter, one.target]));
  const buildKey = ({ chapter, target, isCut }: Section): string =>
    `${chapter}\0${isCut ? targets.get(chapter) : target}`;
  const isKnown = ({ chapter, isCut }: Section): boolean => !isCut || chapter !== '';
  const known = sections.filter(isKnown);
  const repeats = new Set(known.map(buildKey)).size < known.length;
  const lowest = known.reduce((min, { chapter }) => Math.min(min, parseInt(chapter) || min), Infinity);
  // No run has anything before chapter 1. Another chapter is known to be first only once runs repeat.
  const isFirst = ({ chapter }: Section): boolean => repeats && chapter === String(lowest);

  const runs: Section[][] = [];
  let seen = new Set<string>();
  for (const section of sections) {
    const run = runs.at(-1) ?? [];
    const startsOver = isKnown(section)
      ? seen.has(buildKey(section)) ||
        (isFirst(section) && run.at(-1)?.chapter !== section.chapter) ||
        (section.chapter === '1' && run.length === 1 && run[0]?.isCut)
      : run.length === runs.at(-2)?.length;
    if (startsOver || runs.length === 0) {
      runs.push([section]);
      seen = new Set();
    } else run.push(section);
    seen.add(buildKey(section));
  }
  return runs;
}

/**
 * A run that is only the beginning of the run before it was cut between two lines. It may also be a rerun of
 * fewer targets, so it counts where the run before it would hide a worse result.
 */
function stopsShort(run: Run, previous: Run = []): boolean {
  const before = previous.filter(({ chapter }) => chapter !== '');
  const addsNothing = (section: Section, index: number): boolean =>
    section.chapter === before[index]?.chapter && !isWorse(section, before[index]);
  return run.length < before.length && run.every(addsNothing);
}

function isWorse(section: Section, earlier: Section): boolean {
  if (earlier.isCut) return false;
  const statuses = new Map(earlier.entries.map(({ result }) => [result.control.id, result.status]));
  return section.entries.some(
    ({ result }) => compareMarks(result.status, statuses.get(result.control.id) ?? 'PASS') < 0,
  );
}
