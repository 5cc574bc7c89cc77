// The signs by which a part of a run shows that the rest is missing.
import type { JsonObject } from './json-scanner.js';
import type { LogLine } from './log-lines.js';
import { readText } from './read-entry.js';
import { Section } from './section.js';

/** The chapter that a part of a run belongs to: empty if it does not say, undefined if it is no such part. */
export function findChapter(part: unknown): string | undefined {
  if (part instanceof Section) return part.chapter;
  if (Array.isArray(part)) return findChapter(part.at(-1));
  if (typeof part !== 'object' || part === null) return undefined;

  const { id, version, node_type, tests, section, results, test_number, scanned_at, total_pass } =
    part as JsonObject;
  const number = test_number ?? (results === undefined ? undefined : section);
  if (number !== undefined) return /^\d{1,3}/.exec(readText(number))?.[0] ?? '';
  const chapter = /^\d{1,3}$/.exec(readText(id))?.[0];
  if (chapter !== undefined && (version ?? node_type) !== undefined) return chapter;
  return (node_type !== undefined && tests !== undefined) || (scanned_at ?? total_pass) !== undefined
    ? ''
    : undefined;
}

/** Whether text outside any document has keys that only kube-bench has, or the end of its totals. */
export function holdsRemains(noise: string): boolean {
  return /(?:test_number|actual_value|expected_result|total_(?:pass|fail|warn|info))"\s*:|"\s*:\s*\d+\s*\}+\]?\s*$/.test(
    noise,
  );
}

/** Whether `noise`, the first text after a value, is the rest of an array or envelope around it. */
export function goesOn(value: Section | Section[], endedOn: LogLine, noise: string, line: LogLine): boolean {
  const sameLine = endedOn === line || !endedOn.ends;
  if (value instanceof Section)
    return sameLine ? /^[,\]]/.test(noise) : /^(?:,|\]\s*[,}]?)(?:$|\s*")/.test(noise);
  return sameLine ? /^(?:\}|,\s*(?:"|$))/.test(noise) : isIndentedEnd(endedOn) && noise === '}';
}

/** In pretty-printed JSON, only an inner value ends on an indented line. */
export function isIndentedEnd({ text }: LogLine): boolean {
  return /^[ \t]+[\]}],?\s*$/.test(text);
}

/** Joins the first few lines of pretty-printed JSON into its compact form. A line that is not indented starts anew. */
export function unfold(opening: string, line: string): string {
  if (!/^\s/.test(line)) return line.trimEnd();
  return opening.length > 32 ? opening : opening + line.replace(/\s/g, '');
}

/** Whether a line is a run that was cut before its first keys could tell. */
export function isStartOfRun(line: string): boolean {
  const starts = ['{"Controls":', '[{"id":"', '{"id":"'];
  return (
    /^[^}\]]{1,32}$/.test(line) && starts.some((start) => start.startsWith(line) || line.startsWith(start))
  );
}
