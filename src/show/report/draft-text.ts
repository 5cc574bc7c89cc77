import type { Control } from '../../core/model/control.js';
import { escapeGlob } from '../../core/model/globs.js';
import { cut, toOneLine } from '../../core/model/text.js';
import type { Decisions, Scope } from '../../core/model/waiver.js';
import { placeholder } from '../../decide/waivers/waiver-schema.js';
import { formatDay } from '../contract/describe.js';

const defaultTerm = 90 * 24 * 3_600_000;

/** What one waiver or review is about: its `rules` if it has any, else its control. */
export interface DraftEntry {
  readonly control?: Control;
  readonly rules?: readonly string[] | undefined;
  readonly comment: string;
  /** Plain names, which are escaped when the entry is written. */
  readonly narrowing?: Pick<Scope, 'groups' | 'nodes' | 'namespaces' | 'objects' | 'subjects'>;
  /** The end of the entry's id. By default that is its namespaces. */
  readonly suffix?: string;
}

/** What a draft is narrowed to, and the comment that says so. */
export type DraftScope = Pick<DraftEntry, 'comment' | 'narrowing'>;

/** The same in every entry of a draft. */
export type DraftFields = Readonly<Record<string, string>>;

/** A draft's fields, with a placeholder wherever a person has yet to answer. */
export function buildFields(
  list: keyof Decisions,
  now: number,
  given: { expires?: string; reason?: string; owner?: string } = {},
): DraftFields {
  const { expires = formatDay(now + defaultTerm), reason = placeholder, owner = placeholder } = given;
  return list === 'reviews'
    ? { verdict: placeholder, reason, reviewer: owner, reviewed: formatDay(now), expires }
    : { reason, owner, expires };
}

/** The items of a list in a waiver file. No entry gets an id that is `taken`. */
export function formatEntries(
  entries: readonly DraftEntry[],
  fields: DraftFields,
  taken: readonly string[],
): string {
  const ids = new Set(taken);
  return entries.map((entry) => formatEntry(entry, fields, claimId(buildId(entry), ids))).join('\n');
}

/**
 * An entry is written line by line, to keep its comments. A JSON string is a YAML string, whatever it holds.
 * Placeholders are quoted too, so that a ` #` in what replaces them starts no comment.
 */
function formatEntry(
  { control, rules, comment, narrowing = {} }: DraftEntry,
  fields: DraftFields,
  id: string,
): string {
  const quote = (text: string): string => JSON.stringify(text);
  const formatList = ([key, names]: [string, readonly string[]]): string[] => {
    const items = names.map((name) => quote(isTakenAsWritten(key, name) ? name : escapeGlob(name)));
    return items.join().length <= 80
      ? [`  ${key}: [${items.join(', ')}]`]
      : [`  ${key}:`, ...items.map((item) => `    - ${item}`)];
  };
  const formatControl = ({ id, benchmark, title, target }: Control): string[] => [
    ...formatList(['controls', [id]]),
    benchmark
      ? `  benchmark: ${quote(escapeGlob(benchmark))}`
      : `  title: ${quote(toOneLine(title).slice(0, 200))}`,
    ...(target ? [`  target: ${quote(escapeGlob(target))}`] : []),
  ];
  const lines = [
    ...(control ? [`# ${cut(toOneLine(`${control.id} ${control.title}`), 200)}`] : []),
    `# ${cut(toOneLine(comment), 200)}`,
    `- id: ${quote(id)}`,
    ...(control && !rules ? formatControl(control) : formatList(['rules', rules ?? []])),
    ...Object.entries(narrowing).flatMap(formatList),
    ...Object.entries(fields).map(([key, value]) => `  ${key}: ${quote(value)}`),
  ];
  return lines.map((line) => `  ${line}\n`).join('');
}

/** The items of these lists may hold spaces and commas, so only a name that reads as a glob needs escapes. */
function isTakenAsWritten(key: string, name: string): boolean {
  return (key === 'objects' || key === 'subjects') && !/[*?[\]{}“”‘’]|\s$/.test(name);
}

function buildId({ control, rules, narrowing = {}, suffix }: DraftEntry): string {
  const { namespaces = [], objects } = narrowing;
  const subject = control ? (rules ?? [control.benchmark, control.id]) : [];
  return [...subject, ...(suffix ? [suffix] : [...namespaces, ...(objects?.slice(0, 1) ?? [])])]
    .join('-')
    .replace(/[^\w.]+/g, '-')
    .replace(/^\W+|-$/g, '')
    .toLowerCase()
    .slice(0, 200);
}

/** `base`, with a number after it where it is taken. */
export function claimId(base: string, taken: Set<string>): string {
  let free = base;
  for (let number = 2; taken.has(free); number++) free = `${base}-${number}`;
  taken.add(free);
  return free;
}
