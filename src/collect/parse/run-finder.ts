import { JsonScanner, type Container, type JsonListener, type JsonObject } from './json-scanner.js';
import { replyIn, replyKeys } from './kubelet-reply.js';
import type { LatestRuns } from './latest-runs.js';
import type { LogLine } from './log-lines.js';
import { isSection, sectionKeys, sectionReader } from './read-section.js';
import { chapterOf, goesOn, holdsRemains, isIndentedEnd, isStartOfRun } from './remains.js';
import { Section } from './section.js';
import type { SizeLimit } from './size-limit.js';
import { interruptionIn, isForeign } from './stderr.js';
import { Unreadable } from './unreadable.js';
import { WrappedRuns, wrapperKeys, type Found } from './wrapped-runs.js';

/** The reader remembers what it has seen, to share it. A new one is started after this much input. */
const readerSpan = 4 * 1024 * 1024;
const keys = ['controls', 'totals', 'total_pass', ...sectionKeys, ...replyKeys, ...wrapperKeys];

/** Tells whole runs from noise, and from the inner parts of runs that were cut. */
export class RunFinder implements JsonListener {
  readonly #runs: LatestRuns;
  readonly #limit: SizeLimit;
  readonly #wrapped = new WrappedRuns();
  readonly #scanner = new JsonScanner(keys, this);
  #reader = { read: sectionReader(), since: 0 };
  #line: LogLine = { text: '', starts: true, ends: true };
  /** It ended outside any object. What follows it may show it to be an inner part. */
  #unconfirmed?: Found;
  #afterComma = false;
  #interrupted = false;
  #pod?: string;

  constructor(runs: LatestRuns, limit: SizeLimit) {
    this.#runs = runs;
    this.#limit = limit;
  }

  read(line: LogLine): void {
    this.#line = line;
    if (line.starts) this.#afterComma = false;
    if (line.starts && line.ends && !this.#interrupted && this.#isBetweenLines(line.text)) return;
    const interruption = line.ends ? interruptionIn(line.text) : -1;
    this.#interrupted = interruption > 0;
    if (this.#interrupted) this.#scanner.write(line.text.slice(0, interruption), false);
    else this.#scanner.write(line.text, line.ends);
  }

  end(): void {
    this.#scanner.write('', true);
    this.#confirm();
    this.#scanner.abandon();
    if (this.#line.starts && isStartOfRun(this.#line.text)) this.#runs.addCut('');
  }

  closed(container: Container, parent: Container | undefined, end: number): unknown {
    const { value, start } = container;
    const kept = Array.isArray(value)
      ? this.#closedArray(value, start, parent)
      : this.#closedObject(value, start, parent, end);
    if (!parent) for (const found of this.#wrapped.take()) this.#accept(found);
    return kept;
  }

  broken(open: readonly Container[]): void {
    const remains = open.filter((container) => chapterIn(container) !== undefined);
    if (this.#wrapped.isCut(remains))
      throw new Unreadable(
        'truncated',
        'The output is a list of runs that was cut off or damaged. Save all of it.',
      );
    for (const found of this.#wrapped.take()) this.#accept(found);
    if (open.some(({ key }) => key === 'kubeletconfig')) this.#runs.replies.add('unreadable');
    for (const container of remains) {
      this.#confirm();
      this.#limit.countPart();
      this.#runs.addCut(chapterIn(container) ?? '');
    }
  }

  noise(text: string): void {
    const trimmed = text.trim();
    if (trimmed === '') return;
    if (this.#unconfirmed && goesOn(this.#unconfirmed.value, this.#unconfirmed.line, trimmed, this.#line)) {
      this.#runs.addCut(chapterOf(this.#unconfirmed.value) ?? '');
      this.#unconfirmed = undefined;
    }
    this.#confirm();
    if (holdsRemains(text)) this.#runs.addCut('');
    this.#afterComma = trimmed === ',' || trimmed.endsWith('},');
  }

  #closedArray(items: unknown[], start: number, parent: Container | undefined): unknown {
    if (parent?.key === 'controls' || !items.some((item) => item instanceof Section)) return items;
    this.#hold({ value: sectionsIn(items), line: this.#line, start }, parent);
    return [];
  }

  #closedObject(value: JsonObject, start: number, parent: Container | undefined, end: number): unknown {
    const reply = replyIn(value);
    if (reply) {
      this.#confirm();
      this.#runs.replies.add(reply);
    }
    if (isEnvelope(value)) {
      this.#hold({ value: sectionsIn((value.controls ?? []) as unknown[]), line: this.#line, start }, parent);
      this.#confirm();
      return {};
    }
    if (!isSection(value)) {
      this.#wrapped.closed(value, start);
      if (!parent && chapterIn({ value, start }) !== undefined) this.broken([{ value, start }]);
      return value;
    }

    const section = this.#readSection(value, end);
    this.#limit.charge(section, end - start);
    this.#limit.checkRun(section, this.#scanner.open);
    if (Array.isArray(parent?.value)) return section;
    if (parent || !(this.#afterComma || isIndentedEnd(this.#line)))
      this.#hold({ value: section, line: this.#line, start }, parent);
    else {
      this.#confirm();
      this.#runs.addCut(section.chapter);
    }
    return value;
  }

  #readSection(raw: JsonObject, at: number): Section {
    if (at - this.#reader.since > readerSpan) this.#reader = { read: sectionReader(), since: at };
    return this.#reader.read(raw);
  }

  #hold(found: Found, parent: Container | undefined): void {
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
    return !/[[{]\s*$/.test(text.slice(-64)) || open.some((container) => chapterIn(container) !== undefined);
  }

  #confirm(): void {
    if (this.#unconfirmed) this.#accept(this.#unconfirmed);
    this.#unconfirmed = undefined;
  }

  #accept({ value, line: { timestamp = '', pod } }: Found): void {
    if (pod !== undefined && pod !== (this.#pod ??= pod)) {
      throw new Unreadable(
        'no_results',
        "The log holds the runs of several pods, and does not say which node each is about. Save each pod's log in a file named after its node.",
      );
    }
    const loggedAt = Date.parse(timestamp) || undefined;
    if (value instanceof Section) this.#runs.addLoose(value, loggedAt);
    else this.#runs.addDocument(value, loggedAt);
  }
}

function chapterIn({ key, value }: Container): string | undefined {
  return key === 'controls' || 'controls' in value ? '' : chapterOf(value);
}

function isEnvelope({ controls, totals }: JsonObject): boolean {
  if (Array.isArray(controls) && controls.length > 0) return controls.some((item) => item instanceof Section);
  return controls !== undefined && totals !== undefined;
}

function sectionsIn(items: unknown[]): Section[] {
  const stranger = Object.assign(new Section('', ''), { flaw: 'one of its sections has no "tests"' });
  return Array.isArray(items) ? items.map((item) => (item instanceof Section ? item : stranger)) : [];
}
