import { JsonScanner, type Container, type JsonListener, type JsonObject } from './json-scanner.js';
import type { LatestRuns } from './latest-runs.js';
import type { LogLine } from './log-lines.js';
import { isSection, sectionKeys, sectionReader } from './read-section.js';
import { chapterOf, goesOn, holdsRemains, isIndentedEnd, isStartOfRun } from './remains.js';
import { Section } from './section.js';
import type { SizeLimit } from './size-limit.js';
import { interruptionIn, isForeign } from './stderr.js';
import { Unreadable } from './unreadable.js';

/** A section or an array that ended outside any object. What follows it may show it to be an inner part. */
interface Unconfirmed {
  readonly value: Section | Section[];
  readonly line: LogLine;
}

/** Tells whole runs from noise, and from the inner parts of runs that were cut. */
export class RunFinder implements JsonListener {
  readonly #runs: LatestRuns;
  readonly #limit: SizeLimit;
  readonly #readSection = sectionReader();
  readonly #scanner = new JsonScanner(['controls', 'totals', 'total_pass', ...sectionKeys], this);
  #line: LogLine = { text: '', starts: true, ends: true };
  #unconfirmed?: Unconfirmed;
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

  closed({ value, start }: Container, parent: Container | undefined, end: number): unknown {
    if (Array.isArray(value)) {
      if (parent?.key !== 'controls' && value.some((item) => item instanceof Section)) {
        this.#confirm();
        this.#unconfirmed = { value: sectionsIn(value), line: this.#line };
        if (parent && !Array.isArray(parent.value)) this.#confirm();
        return [];
      }
    } else if (isEnvelope(value)) {
      this.#confirm();
      this.#accept(sectionsIn((value.controls ?? []) as unknown[]), this.#line);
      return {};
    } else if (isSection(value)) {
      const section = this.#readSection(value);
      if (section.node === undefined) this.#limit.countPart();
      else this.#limit.charge(section.node, end - start);
      if (Array.isArray(parent?.value)) return section;
      this.#confirm();
      if (parent) this.#accept(section, this.#line);
      else if (this.#afterComma || isIndentedEnd(this.#line)) this.#runs.addCut(section.chapter);
      else this.#unconfirmed = { value: section, line: this.#line };
    } else if (!parent) this.broken([{ value, start }]);
    return value;
  }

  broken(open: readonly Container[]): void {
    for (const container of open) {
      const chapter = chapterIn(container);
      if (chapter === undefined) continue;
      this.#confirm();
      this.#limit.countPart();
      this.#runs.addCut(chapter);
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

  #isBetweenLines(text: string): boolean {
    const { open } = this.#scanner;
    if (open.length === 0 || !isForeign(text)) return false;
    // What is open may itself be noise, and this line the start of a run.
    return !/[[{]\s*$/.test(text.slice(-64)) || open.some((container) => chapterIn(container) !== undefined);
  }

  #confirm(): void {
    if (this.#unconfirmed) this.#accept(this.#unconfirmed.value, this.#unconfirmed.line);
    this.#unconfirmed = undefined;
  }

  #accept(value: Section | Section[], { timestamp = '', pod }: LogLine): void {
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
