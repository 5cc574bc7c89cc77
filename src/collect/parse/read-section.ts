import type { Answers } from '../../core/model/attempt.js';
import { isMapping } from '../../core/model/maps.js';
import { documentSources } from '../../decide/sources/sources.js';
import type { JsonObject } from './json-scanner.js';
import { createEntryReader, entryKeys, readName, readText, readTitle } from './read-entry.js';
import { Section } from './section.js';
import { checkControlCount } from './size-limit.js';

/** The keys that are read, at any level. */
export const sectionKeys = [
  ...['id', 'version', 'text', 'node_type', 'tests', 'detected_version'],
  ...['node_name', 'cluster_name', 'scanned_at', 'scanner_image'],
  ...documentSources.map(({ exportKey }) => exportKey),
  ...['section', 'desc', 'results'],
  ...entryKeys,
];

export function isSection(value: JsonObject): boolean {
  const isGroup = (one: unknown): boolean => isMapping(one) && 'section' in one && 'results' in one;
  if (!('node_type' in value)) return Array.isArray(value.tests) && value.tests.some(isGroup);
  return 'tests' in value || ['id', 'version', 'text'].every((key) => key in value);
}

/** Returns a function that reads sections, sharing all that they have in common. */
export function createSectionReader(): (raw: JsonObject) => Section {
  const readEntry = createEntryReader();
  return (raw) => {
    const section = new Section(readName(raw.id), readName(raw.node_type).toLowerCase());
    section.node = readName(raw.node_name, 253) || undefined;
    section.cluster = readName(raw.cluster_name, 512) || undefined;
    section.answers = readAnswers(raw);
    section.detectedVersion = readName(raw.detected_version).replace(/^none$/, '') || undefined;
    section.image = readName(raw.scanner_image, 512) || undefined;
    section.scannedAt = readTime(readText(raw.scanned_at).trim());
    if (Number.isNaN(section.scannedAt))
      section.flaw = 'its scanned_at is not a time like 2027-01-31T08:00:00Z';

    const chapter = {
      benchmark: readName(raw.version),
      target: section.target,
      chapter: section.chapter,
      chapterTitle: readTitle(raw.text),
    };
    for (const group of listObjects(raw, 'tests', section)) {
      const place = { ...chapter, section: readName(group.section), sectionTitle: readTitle(group.desc) };
      const read = readEntry(place);
      const results = listObjects(group, 'results', section);
      checkControlCount(section.entries.length + results.length);
      for (const entry of results.map(read)) {
        if (entry.result.control.id === '') section.flaw = 'a result has no test_number';
        section.entries.push(entry);
      }
    }
    return section;
  };
}

function readAnswers(raw: JsonObject): Answers {
  return Object.fromEntries(
    documentSources.flatMap(({ name, exportKey, errors }) =>
      ['confirmed', 'unreadable', ...errors]
        .filter((one) => one === raw[exportKey])
        .map((one) => [name, one]),
    ),
  );
}

/** Skipping what is not an object could hide a FAIL, so it spoils the section. */
function listObjects(parent: JsonObject, key: string, section: Section): JsonObject[] {
  const items = parent[key] ?? [];
  if (Array.isArray(items) && items.every(isMapping)) return items;
  section.flaw = `its "${key}" is not a list of objects`;
  return [];
}

/** ISO 8601, in UTC unless it says otherwise, or seconds or milliseconds since 1970. NaN for anything else. */
export function readTime(text: string): number | undefined {
  if (text === '') return undefined;
  if (/^\d{10}(?:\.\d+)?$/.test(text)) return Math.round(Number(text) * 1000);
  if (/^\d{13}$/.test(text)) return Number(text);
  const [, day, time = '00:00', zone = 'Z'] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:UTC|(Z|[+-]\d\d:?\d\d))?)?$/i.exec(text) ??
    [];
  return day ? Date.parse(`${day}T${time}${zone.toUpperCase()}`) : NaN;
}
