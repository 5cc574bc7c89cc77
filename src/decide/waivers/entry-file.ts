// What the waiver file and the mapping file have in common: lists of entries, each with an id, as people type them.
import type { z } from 'zod';
import { parseYaml, readYamlText } from '../../core/config/yaml-file.js';
import { getErrorCode, getErrorMessage, UsageError } from '../../core/model/errors.js';
import { isMapping } from '../../core/model/maps.js';
import { cut, pluralize, toOneLine } from '../../core/model/text.js';
import { describeUnknownKey, findKey } from './waiver-schema.js';

/** `path` leads to the fault, from what is being read. */
export type Complain = (path: readonly PropertyKey[], message: string) => void;

/** For faults that involve several keys. `of` names the entry, as in ` of waiver "cni"`. */
type CheckEntry = (entry: Record<string, unknown>, of: string, complain: Complain) => void;
/** A mapping under the schema's spelling of its keys, and a way to complain in that spelling. */
type Respelled = [known: Record<string, unknown>, complain: Complain];
type Schemas = Record<string, z.ZodObject>;
type Entries<Lists extends Schemas> = { [Key in keyof Lists]: z.output<Lists[Key]>[] };

interface EntryFormat<Lists> {
  /** The schema of each list's entries, by its key, which is a plural. A bare list is the first. */
  readonly lists: Lists;
  /** What stands under these keys is someone else's to read. */
  readonly otherKeys?: readonly string[];
  readonly check?: CheckEntry;
}

const maxFaultsShown = 20;

const causes: Record<string, string> = {
  ENOENT: 'does not exist. Check the path',
  EISDIR: 'is a folder. Name the YAML file in it',
  EACCES: 'may not be read by this user. Check its permissions',
};

/** `ifMissing` goes on from "Check the path". */
export function readEntryText(path: string, noun: string, ifMissing = ''): Promise<string> {
  return readYamlText(path, (error) => {
    const code = getErrorCode(error) ?? '';
    const cause = causes[code] ?? `cannot be read: ${getErrorMessage(error)}`;
    return `The ${noun} file ${path} ${cause}${code === 'ENOENT' ? ifMissing : ''}.`;
  });
}

/** A file that is wrong anywhere is refused whole, with a line for each fault. */
export function parseEntryFile<Lists extends Schemas>(
  text: string,
  source: string,
  format: EntryFormat<Lists>,
): Entries<Lists> {
  const file = parseYaml(text, source);
  const faults: { path: readonly PropertyKey[]; message: string }[] = [];
  const [known, complain] = findLists(file.value, format, (path, message) => faults.push({ path, message }));
  const lists = Object.entries(format.lists).map(([key, schema]) => {
    const entries = known[key] ?? [];
    if (!Array.isArray(entries)) complain([key], `"${key}" must be a list. Start each entry with "- id:"`);
    const kind = { noun: key.slice(0, -1), schema, check: format.check, ids: new Set<string>() };
    const read = (Array.isArray(entries) ? entries : []).map((entry, index) =>
      readEntry(entry, kind, (path, message) => complain([key, index, ...path], message)),
    );
    return [key, read] as const;
  });
  if (faults.length === 0) return Object.fromEntries(lists) as Entries<Lists>;

  const lines = faults
    .slice(0, maxFaultsShown)
    .map(({ path, message }) => ({ line: file.findLine(path) ?? 1, message }))
    .sort((a, b) => a.line - b.line)
    .map(({ line, message }) => `${source}, line ${line}: ${message.replace(/(?<![.?])$/, '.')}`);
  if (faults.length > lines.length)
    lines.push(`${source} has ${pluralize(faults.length - lines.length, 'more fault')}.`);
  throw new UsageError(lines.join('\n'));
}

function findLists(
  value: unknown,
  { lists, otherKeys }: EntryFormat<Schemas>,
  complain: Complain,
): Respelled {
  const [first, { shape }] = Object.entries(lists)[0] as [string, z.ZodObject];
  if (value === null || Array.isArray(value))
    return [{ [first]: value }, (path, message) => complain(path.slice(1), message)];
  const own = isMapping(value) && Object.entries(value).filter(([key]) => !otherKeys?.includes(key));
  if (own && !own.some(([key]) => findKey(key, Object.keys(shape))))
    return respell(own, Object.keys(lists), complain);
  const hint = `Start the file with "${first}:", and each ${first.slice(0, -1)} with "- id:"`;
  complain([], `this is not a list of ${first}. ${hint}`);
  return [{}, complain];
}

/** `ids` are those of the entries before it, and get its own. */
function readEntry(
  entry: unknown,
  { noun, schema, check, ids }: { noun: string; schema: z.ZodObject; check?: CheckEntry; ids: Set<string> },
  complainOfEntry: Complain,
): unknown {
  if (!isMapping(entry))
    return complainOfEntry([], `a ${noun} must have keys such as id and controls. Check the indentation`);
  const [known, complain] = respell(Object.entries(entry), Object.keys(schema.shape), complainOfEntry);
  const id = typeof known.id === 'string' ? toOneLine(known.id) : '';
  const of = id === '' ? '' : ` of ${noun} "${cut(id, 60)}"`;
  if (id !== '' && ids.has(id))
    complain(['id'], `the id "${cut(id, 60)}" is taken. Give each ${noun} a name of its own`);
  ids.add(id);
  check?.(known, of, complain);

  const { data, error } = schema.safeParse(known);
  for (const { path, message } of error?.issues ?? [])
    complain(path, `${String(path[0])}${of}${message.startsWith('"') ? ':' : ''} ${message}`);
  return data;
}

/** A mistyped key would widen a waiver, so it is refused. */
function respell(entries: [string, unknown][], keys: readonly string[], complain: Complain): Respelled {
  const known: Record<string, unknown> = {};
  const written = new Map<PropertyKey, string>();
  for (const [key, value] of entries) {
    const name = findKey(key, keys);
    if (name === undefined) complain([key], describeUnknownKey(key, keys));
    else if (written.has(name)) complain([key], `"${name}" is given twice. Keep one`);
    else {
      known[name] = value;
      written.set(name, key);
    }
  }
  const asWritten = (key: PropertyKey, depth: number): PropertyKey =>
    (depth === 0 && written.get(key)) || key;
  return [known, (path, message) => complain(path.map(asWritten), message)];
}
