import { isFuture } from '../../core/model/clock.js';
import type { NodeRecord } from '../../core/model/record.js';

/** Whether `record` must not replace `other`. A time in the future outranks no plausible one. */
export function isOlder(record: NodeRecord, other: NodeRecord, now: number): boolean {
  const isBefore = (time = -1, otherTime = -1): boolean =>
    time < otherTime && (isFuture(time, now) || !isFuture(otherTime, now));
  if (record.uid !== other.uid) return isBefore(lastSecond(record), lastSecond(other));
  if (record.scan?.run !== other.scan?.run) return isBefore(record.scan?.at, other.scan?.at);
  if (record.objects?.at !== other.objects?.at) return isBefore(record.objects?.at, other.objects?.at);
  // With the same good scan, no failed attempt may mean "not yet" as well as "no longer".
  if (!record.attempt) return !record.scan && other.attempt !== undefined;
  return isBefore(record.attempt.at, other.attempt?.at);
}

function lastSecond({ scan, attempt }: NodeRecord): number {
  return Math.floor(Math.max(scan?.at ?? 0, attempt?.at ?? 0) / 1000) * 1000;
}
