import type { NodeRecord } from '../../core/model/record.js';

export function isOlder(record: NodeRecord, other: NodeRecord): boolean {
  if (record.uid !== other.uid) return lastSecond(record) < lastSecond(other);
  if (record.scan?.run !== other.scan?.run) return (record.scan?.at ?? -1) < (other.scan?.at ?? -1);
  if (record.objects?.at !== other.objects?.at) return (record.objects?.at ?? -1) < (other.objects?.at ?? -1);
  // With the same good scan, no failed attempt may mean "not yet" as well as "no longer".
  if (!record.attempt) return !record.scan && other.attempt !== undefined;
  return record.attempt.at < (other.attempt?.at ?? -1);
}

function lastSecond({ scan, attempt }: NodeRecord): number {
  return Math.floor(Math.max(scan?.at ?? 0, attempt?.at ?? 0) / 1000);
}
