import type { JsonContainer, JsonObject } from './json-scanner.js';
import type { LogLine } from './log-lines.js';
import { readName, readText } from './read-entry.js';
import { readTime } from './read-section.js';
import type { Section } from './section.js';
import { UnreadableOutputError } from './unreadable.js';

export const wrapperKeys = ['kind', 'metadata', 'name', 'report', 'updatetimestamp'];

/** A document, or a section that stands alone. */
export interface ParsedDocument {
  readonly value: Section | Section[];
  readonly line: LogLine;
  readonly start: number;
}

/** Holds the runs that lie within other JSON until it ends: only that can say whose they are. */
export class WrappedRuns {
  #found: ParsedDocument[] = [];

  add(found: ParsedDocument): void {
    this.#found.push(found);
  }

  /** Hears of each object that ends. A Starboard report is named after its node. */
  closed({ kind, metadata, report }: JsonObject, start: number): void {
    if (kind !== 'CISKubeBenchReport') return;
    const node = readName((metadata as JsonObject | null)?.name, 253) || undefined;
    const scannedAt = readTime(readText((report as JsonObject | null)?.updatetimestamp)) || undefined;
    const within = this.#found.slice(this.#found.findLastIndex((found) => found.start < start) + 1);
    for (const section of within.flatMap(({ value }) => value)) {
      section.node ??= node;
      section.scannedAt ??= scannedAt;
    }
  }

  /** Whether a list of runs broke off, so that some may be missing. Noise can leave a bracket open too. */
  isCut(remains: readonly JsonContainer[]): boolean {
    const last = this.#found.at(-1);
    if (!last) return false;
    const isNamed = [last.value].flat().some(({ node }) => node !== undefined);
    return this.#found.length > 1 || isNamed || remains.some(({ start }) => start > last.start);
  }

  /** Runs side by side in one list are no reruns: names or targets must tell them apart. */
  take(): ParsedDocument[] {
    const found = this.#found;
    if (found.length > 0) this.#found = [];
    const seen = new Set<string>();
    for (const { value } of found.length > 1 ? found : []) {
      const keys = [value]
        .flat()
        .map(({ node, target, scannedAt }) => `${node}\0${target}\0${node && scannedAt}`);
      if (keys.some((key) => seen.has(key))) {
        throw new UnreadableOutputError(
          'The output lists several runs of the same target, and does not say which node each is about. Save each run in a file named after its node, or give each section a node_name.',
        );
      }
      for (const key of keys) seen.add(key);
    }
    return found;
  }
}
