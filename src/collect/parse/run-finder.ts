import { JsonScanner, type JsonContainer, type JsonListener, type JsonObject } from './json-scanner.js';
import type { LatestRuns } from './latest-runs.js';
import type { LogLine } from './log-lines.js';
import { readText } from './read-entry.js';
import { createSectionReader, isSection, sectionKeys } from './read-section.js';
import { Section } from './section.js';
import type { SizeLimit } from './size-limit.js';
import { findSource, sourceKeys } from './source-documents.js';
import { UnreadableOutputError } from './unreadable.js';
import { WrappedRuns, wrapperKeys, type ParsedDocument } from './wrapped-runs.js';

/** The reader remembers what it has seen, to share it. A new one is started after this much input. */
const readerSpan = 4 * 1024 * 1024;
const keys = ['controls', 'totals', 'total_pass', ...sectionKeys, ...sourceKeys, ...wrapperKeys];

/** Tells whole runs from noise, and from the inner parts of runs that were cut. */
export class RunFinder implements JsonListener {
  readonly #wrapped = new WrappedRuns();
  readonly #scanner = new JsonScanner(keys, this);
  #reader = { read: createSectionReader(), since: 0 };
  #line: LogLine = { text: '', starts: true, ends: true };
  /** How the last document or line of noise began. */
  #opening = '';
  /** It ended outside any object. What follows it may show it to be an inner part. */
  #unconfirmed?: ParsedDocument;
  #afterComma = false;
  #interrupted = false;
  #pod?: string;

  constructor(
    private readonly runs: LatestRuns,
    private readonly limit: SizeLimit,
  ) {}

  read(line: LogLine): void {
    this.#line = line;
    // The last line of a pretty-printed section, whose other lines are lost.
    if (this.#opening === '' && line.text.trim() === '}') this.runs.addCut('');
    if (line.starts) {
      this.#opening = unfold(this.#opening, line.text);
      this.#afterComma = false;
    }
    if (line.starts && line.ends && !this.#interrupted && this.#isBetweenLines(line.text)) return;
    const interruption = line.ends ? findInterruption(line.text) : -1;
    this.#interrupted = interruption > 0;
    if (this.#interrupted) this.#scanner.write(line.text.slice(0, interruption), false);
    else this.#scanner.write(line.text, line.ends);
  }

  end(): void {
    this.#scanner.write('', true);
    this.#confirm();
    this.#scanner.abandon();
    if (isStartOfRun(this.#opening)) this.runs.addCut('');
  }

  closed(container: JsonContainer, parent: JsonContainer | undefined, end: number): unknown {
    const { value, start } = container;
    const kept = Array.isArray(value)
      ? this.#closedArray(value, start, parent)
      : this.#closedObject(value, start, parent, end);
    if (!parent) for (const found of this.#wrapped.take()) this.#accept(found);
    return kept;
  }

  broken(open: readonly JsonContainer[]): void {
    const remains = open.filter((container) => findContainerChapter(container) !== undefined);
    if (this.#wrapped.isCut(remains))
      throw new UnreadableOutputError(
        'The output is a list of runs that was cut off or damaged. Save all of it.',
        'truncated',
      );
    for (const found of this.#wrapped.take()) this.#accept(found);
    for (const [depth, { key }] of open.entries())
      this.runs.documents.readBroken(key, open[depth + 1]?.value);
    for (const container of remains) {
      this.#confirm();
      this.limit.countPart();
      this.runs.addCut(findContainerChapter(container) ?? '');
    }
  }

  noise(text: string): void {
    const trimmed = text.trim();
    if (trimmed === '') return;
    if (this.#unconfirmed && goesOn(this.#unconfirmed.value, this.#unconfirmed.line, trimmed, this.#line)) {
      this.runs.addCut(findChapter(this.#unconfirmed.value) ?? '');
      this.#unconfirmed = undefined;
    }
    this.#confirm();
    if (holdsRemains(text)) this.runs.addCut('');
    this.#afterComma = trimmed === ',' || trimmed.endsWith('},');
  }

  #closedArray(items: unknown[], start: number, parent: JsonContainer | undefined): unknown {
    if (parent?.key === 'controls' || !items.some((item) => item instanceof Section)) return items;
    this.#hold(findSections(items), start, parent);
    return [];
  }

  #closedObject(value: JsonObject, start: number, parent: JsonContainer | undefined, end: number): unknown {
    const source = findSource(value);
    if (source) {
      this.#confirm();
      this.runs.documents.read(source, value);
    }
    if (isEnvelope(value)) {
      this.#hold(findSections((value.controls ?? []) as unknown[]), start, parent);
      this.#confirm();
      return {};
    }
    if (!isSection(value)) {
      this.#wrapped.closed(value, start);
      if (!parent && findContainerChapter({ value, start }) !== undefined) this.broken([{ value, start }]);
      return value;
    }

    if (end - this.#reader.since > readerSpan) this.#reader = { read: createSectionReader(), since: end };
    const section = this.#reader.read(value);
    this.limit.charge(section, end - start, this.#scanner.open);
    if (Array.isArray(parent?.value)) return section;
    if (parent || !(this.#afterComma || isIndentedEnd(this.#line))) this.#hold(section, start, parent);
    else {
      this.#confirm();
      this.runs.addCut(section.chapter);
    }
    return value;
  }

  #hold(value: Section | Section[], start: number, parent: JsonContainer | undefined): void {
    const found = { value, line: this.#line, start };
    this.#confirm();
    if (parent) this.#wrapped.add(found);
    else this.#unconfirmed = found;
  }

  #isBetweenLines(text: string): boolean {
    const { open } = this.#scanner;
    if (open.length === 0 || !isForeign(text)) return false;
    // A saved reply may lack its last line break, so that kube-bench's first words follow its brace.
    if (open.length === 1 && text.startsWith('}')) return false;
    // What is open may itself be noise, and this line the start of a run.
    return (
      !/[[{]\s*$/.test(text.slice(-64)) ||
      open.some((container) => findContainerChapter(container) !== undefined)
    );
  }

  #confirm(): void {
    if (this.#unconfirmed) this.#accept(this.#unconfirmed);
    this.#unconfirmed = undefined;
  }

  #accept({ value, line: { timestamp = '', pod } }: ParsedDocument): void {
    if (pod !== undefined && pod !== (this.#pod ??= pod)) {
      throw new UnreadableOutputError(
        "The log holds the runs of several pods, and does not say which node each is about. Save each pod's log in a file named after its node.",
      );
    }
    for (const section of [value].flat()) section.loggedAt = Date.parse(timestamp) || undefined;
    if (value instanceof Section) this.runs.addLoose(value);
    else this.runs.addDocument(value);
  }
}

function findContainerChapter({ key, value }: JsonContainer): string | undefined {
  return key === 'controls' || 'controls' in value ? '' : findChapter(value);
}

function isEnvelope({ controls, totals }: JsonObject): boolean {
  if (Array.isArray(controls) && controls.length > 0) return controls.some((item) => item instanceof Section);
  return controls !== undefined && totals !== undefined;
}

function findSections(items: unknown[]): Section[] {
  const stranger = Object.assign(new Section('', ''), { flaw: 'one of its sections has no "tests"' });
  return Array.isArray(items) ? items.map((item) => (item instanceof Section ? item : stranger)) : [];
}

const ownKey = new RegExp(`"(?:controls|${sectionKeys.join('|')})"\\s*:`, 'i');
const structuralKey =
  /"(?:controls|tests|results|test_number|node_type|total_pass|kubeletconfig(?:_error)?)"\s*:/i;
const glogHeader = /[IWEF]\d{4} \d\d:\d\d:\d\d\.\d{6} +\d+ \w+\.go:\d+\] /;

/** A line of stderr between the lines of a document. Skipping it must never lose a part of the document. */
function isForeign(line: string): boolean {
  const text = line.trim();
  if (text.startsWith('{"') && text.endsWith('}')) return !structuralKey.test(text);
  return !/^[\s[\]{},]*(?:"|$)/.test(text) && !ownKey.test(text);
}

/**
 * A container runtime stores a long line in parts, and a line of stderr can land between two of them.
 * Gives where kube-bench's own logging starts in such a line, else -1.
 */
function findInterruption(line: string): number {
  const at = line.length < 1024 ? -1 : line.search(glogHeader);
  // JSON after it means that the header is part of some evidence.
  return at > 0 && !ownKey.test(line.slice(at)) ? at : -1;
}

/** The chapter that a part of a run belongs to: empty if it does not say, undefined if it is no such part. */
function findChapter(part: unknown): string | undefined {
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
function holdsRemains(noise: string): boolean {
  return /(?:test_number|actual_value|expected_result|total_(?:pass|fail|warn|info))"\s*:|"\s*:\s*\d+\s*\}+\]?\s*$/.test(
    noise,
  );
}

/** Whether `noise`, the first text after a value, is the rest of an array or envelope around it. */
function goesOn(value: Section | Section[], endedOn: LogLine, noise: string, line: LogLine): boolean {
  const sameLine = endedOn === line || !endedOn.ends;
  if (value instanceof Section)
    return sameLine ? /^[,\]]/.test(noise) : /^(?:,|\]\s*[,}]?)(?:$|\s*")/.test(noise);
  return sameLine ? /^(?:\}|,\s*(?:"|$))/.test(noise) : isIndentedEnd(endedOn) && noise === '}';
}

/** In pretty-printed JSON, only an inner value ends on an indented line. */
function isIndentedEnd({ text }: LogLine): boolean {
  return /^[ \t]+[\]}],?\s*$/.test(text);
}

/** Joins the first few lines of pretty-printed JSON into its compact form. A line that is not indented starts anew. */
function unfold(opening: string, line: string): string {
  if (!/^\s/.test(line)) return line.trimEnd();
  return opening.length > 32 ? opening : opening + line.replace(/\s/g, '');
}

/** Whether a line is a run that was cut before its first keys could tell. */
function isStartOfRun(line: string): boolean {
  const starts = ['{"Controls":', '[{"id":"', '{"id":"'];
  return (
    /^[^}\]]{1,32}$/.test(line) && starts.some((start) => start.startsWith(line) || line.startsWith(start))
  );
}
