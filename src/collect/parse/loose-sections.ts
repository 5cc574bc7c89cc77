import { compareMarks } from '../../core/model/status.js';
import type { Section } from './section.js';

/** A section that stood alone, or what is left of one. */
export interface Piece {
  /** Absent where it was cut. */
  readonly section?: Section;
  /** Empty where too little is left to tell. */
  readonly chapter: string;
  readonly loggedAt?: number;
}

/**
 * Up to 0.3.0, kube-bench printed a section a line, with nothing to mark where a run starts or ends.
 * A run therefore starts where the chapters start over, and is whole if nothing shows that it is not.
 */
export function assembleRuns(pieces: readonly Piece[]): Piece[][] {
  const runs = splitRuns(pieces);
  return runs.filter(
    (run, index) => run.every(({ section }) => section) && !stopsShort(run, runs[index - 1]),
  );
}

function splitRuns(pieces: readonly Piece[]): Piece[][] {
  const targets = new Map(
    pieces.flatMap(({ section }) => (section ? [[section.chapter, section.target]] : [])),
  );
  const buildKey = ({ chapter, section }: Piece): string =>
    `${chapter}\0${section?.target ?? targets.get(chapter)}`;
  const known = pieces.filter(({ section, chapter }) => section ?? chapter !== '');
  const repeats = new Set(known.map(buildKey)).size < known.length;
  const lowest = known.reduce(
    (least, { chapter }) => Math.min(least, parseInt(chapter) || Infinity),
    Infinity,
  );
  // No run has anything before chapter 1. Another chapter is known to be first only once runs repeat.
  const isFirst = ({ chapter }: Piece): boolean => repeats && chapter === String(lowest);

  const runs: Piece[][] = [];
  let seen = new Set<string>();
  for (const piece of pieces) {
    const run = runs.at(-1) ?? [];
    const startsOver =
      piece.section || piece.chapter !== ''
        ? seen.has(buildKey(piece)) ||
          (isFirst(piece) && run.at(-1)?.chapter !== piece.chapter) ||
          (piece.chapter === '1' && run.length === 1 && !run[0]?.section)
        : run.length === runs.at(-2)?.length;
    if (startsOver || runs.length === 0) {
      runs.push([piece]);
      seen = new Set();
    } else run.push(piece);
    seen.add(buildKey(piece));
  }
  return runs;
}

/**
 * A run that is only the beginning of the run before it was cut between two lines. It may also be a rerun of
 * fewer targets, so it counts where the run before it would hide a worse result.
 */
function stopsShort(run: readonly Piece[], previous: readonly Piece[] = []): boolean {
  const before = previous.filter(({ chapter }) => chapter !== '');
  return (
    run.length < before.length &&
    run.every(
      ({ chapter, section }, index) =>
        chapter === before[index]?.chapter && !isWorse(section, before[index].section),
    )
  );
}

function isWorse(section: Section | undefined, earlier: Section | undefined): boolean {
  if (!section || !earlier) return false;
  const statuses = new Map(earlier.entries.map(({ result }) => [result.control.id, result.status]));
  return section.entries.some(
    ({ result }) => compareMarks(result.status, statuses.get(result.control.id) ?? 'PASS') < 0,
  );
}
