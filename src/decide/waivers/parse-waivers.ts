import type { z } from 'zod';
import { UsageError } from '../../core/model/errors.js';
import { cut, oneLine, plural } from '../../core/model/text.js';
import type { Waiver, Decisions } from '../../core/model/waiver.js';
import { parseYaml } from '../../core/config/yaml-file.js';
import { endOfDay } from './expiry-date.js';
import { knownKey, unknownKeyMessage, waiverKeys, waiverSchema } from './waiver-schema.js';

type Path = readonly PropertyKey[];
type Complain = (path: Path, message: string) => void;

const maxFaultsShown = 20;

/** Reads a waiver file. One that is wrong anywhere is refused whole, with a line for each fault. */
export function parseWaivers(text: string, source: string): Decisions {
  const file = parseYaml(text, source);
  const faults: { path: Path; message: string }[] = [];
  const complain: Complain = (path, message) => faults.push({ path, message });

  const { path, entries } = entriesOf(file.value, complain);
  const ids = new Set<string>();
  const waivers = entries.flatMap(
    (entry, index) =>
      waiverOf(entry, ids, (inner, message) => complain([...path, index, ...inner], message)) ?? [],
  );
  if (faults.length === 0) return { waivers };

  const lines = faults
    .slice(0, maxFaultsShown)
    .map(({ path, message }) => ({ line: file.lineOf(path) ?? 1, message }))
    .sort((a, b) => a.line - b.line)
    .map(({ line, message }) => `${source}, line ${line}: ${message.replace(/(?<![.?])$/, '.')}`);
  if (faults.length > lines.length)
    lines.push(`${source} has ${plural(faults.length - lines.length, 'more fault')}.`);
  throw new UsageError(lines.join('\n'));
}

function entriesOf(value: unknown, complain: Complain): { path: Path; entries: unknown[] } {
  if (value === null || Array.isArray(value)) return { path: [], entries: value ?? [] };
  if (!isMapping(value) || Object.keys(value).some((key) => knownKey(key, waiverKeys))) {
    complain(
      [],
      'this is not a list of waivers. Start the file with "waivers:", and each waiver with "- id:"',
    );
    return { path: [], entries: [] };
  }

  const { known, written } = respell(value, ['waivers'], complain);
  const path = [written.get('waivers') ?? 'waivers'];
  const entries = known.waivers ?? [];
  if (Array.isArray(entries)) return { path, entries };
  complain(path, '"waivers" must be a list. Start each waiver with "- id:"');
  return { path, entries: [] };
}

function waiverOf(entry: unknown, ids: Set<string>, complain: Complain): Waiver | undefined {
  if (!isMapping(entry)) {
    complain([], 'a waiver must have keys such as id, controls and reason. Check the indentation');
    return undefined;
  }
  const { known, written } = respell(entry, waiverKeys, complain);
  const id = typeof known.id === 'string' ? oneLine(known.id) : '';
  const of = id === '' ? '' : ` of waiver "${cut(id, 60)}"`;

  if (id !== '' && ids.has(id))
    complain(
      [written.get('id') ?? 'id'],
      `the id "${cut(id, 60)}" is taken. Give each waiver a name of its own`,
    );
  ids.add(id);
  if (known.benchmark === undefined && known.title === undefined) {
    complain(
      [],
      `benchmark${of} is missing. An id means different controls in different benchmarks: name one, like cis-1.12, or give a phrase from the control's title as "title"`,
    );
  }

  const { data, error } = waiverSchema.safeParse(known);
  for (const {
    path: [key = '', ...inner],
    message,
  } of error?.issues ?? []) {
    const joint = message.startsWith('"') ? ':' : '';
    complain([written.get(String(key)) ?? key, ...inner], `${String(key)}${of}${joint} ${message}`);
  }
  return data && toWaiver(data);
}

function toWaiver({ id, reason, owner, expires, ...scope }: z.output<typeof waiverSchema>): Waiver {
  return { id, scope, reason, owner, expires, endsAt: endOfDay(expires) };
}

/** Gives the values under the schema's spelling of their keys. A mistyped key would widen a waiver: refuse it. */
function respell(
  mapping: Record<string, unknown>,
  keys: readonly string[],
  complain: Complain,
): { known: Record<string, unknown>; written: Map<string, string> } {
  const known: Record<string, unknown> = {};
  const written = new Map<string, string>();
  for (const [key, value] of Object.entries(mapping)) {
    const name = knownKey(key, keys);
    if (name === undefined) complain([key], unknownKeyMessage(key, keys));
    else if (written.has(name)) complain([key], `"${name}" is given twice. Keep one`);
    else {
      known[name] = value;
      written.set(name, key);
    }
  }
  return { known, written };
}

function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
