/** The causes that a writer puts on record when it finds the archive, its clock or its key amiss. */
const breakWords = {
  damaged: 'a segment of the archive is damaged',
  lost: 'segments of the archive are missing',
  clock: "the exporter's clock was wrong",
  unsigned: 'an exporter started without the signing key',
};
export type BreakCause = keyof typeof breakWords;

/** Why the archive knows nothing of a time. */
export const gapWords = {
  not_running: 'no exporter was running, or one ended before it could write',
  overflow: 'the archive was unreachable for longer than changes could be held in memory',
  two_writers: 'two exporters wrote at once, and one gave way',
  before_archive: 'the archive had not begun, or has been pruned',
  after_archive: 'nothing later has been archived',
  nodes_unknown: "the cluster's nodes could not be listed",
  ...breakWords,
};
export type GapCause = keyof typeof gapWords;
export const gapCauses = Object.keys(gapWords) as GapCause[];

export function isBreakCause(cause: GapCause | undefined): cause is BreakCause {
  return cause !== undefined && cause in breakWords;
}

export interface ArchiveGap {
  readonly from: number;
  readonly to: number;
  readonly cause: GapCause;
}
