import { groupBy } from '../../core/model/group-by.js';
import { latestWholeRun, type Piece } from './loose-sections.js';
import { nodeRun, oldestScan, type NodeRun } from './node-run.js';
import type { Section } from './section.js';

interface Candidate {
  readonly sections: readonly Section[];
  readonly loggedAt?: number;
}

/** Keeps each node's latest whole run, as documents and remains of documents go by. */
export class LatestRuns {
  /** Something was seen that is part of a run and not whole. */
  sawCut = false;
  readonly #byNode = new Map<string | undefined, Candidate>();
  #loose: Piece[] = [];

  /** A whole array or envelope. */
  addDocument(sections: readonly Section[], loggedAt: number | undefined): void {
    this.#settleLoose();
    if (sections.length === 0) this.#byNode.set(undefined, { sections });
    for (const ofNode of groupBy(sections, ({ node }) => node).values())
      this.#keep({ sections: newestOfEachTarget(ofNode), loggedAt });
  }

  addLoose(section: Section, loggedAt: number | undefined): void {
    this.#loose.push({ section, chapter: section.chapter, loggedAt });
  }

  /** Remains with nothing whole between them are one cut, unless they are of different chapters. */
  addCut(chapter: string): void {
    this.sawCut = true;
    const last = this.#loose.at(-1);
    if (last && !last.section) {
      if (chapter === '' || chapter === last.chapter) return;
      if (last.chapter === '') this.#loose.pop();
    }
    this.#loose.push({ chapter });
  }

  finish(): NodeRun[] {
    this.#settleLoose();
    return [...this.#byNode.values()].map(({ sections, loggedAt }) => nodeRun(sections, loggedAt));
  }

  #settleLoose(): void {
    const nodes = groupBy(this.#loose, ({ section }) => section?.node);
    // Where sections name their nodes, a cut may have taken whole nodes with it.
    const mayLackNodes = nodes.size > 1 && this.#loose.some(({ section }) => !section);
    this.#loose = [];
    for (const pieces of mayLackNodes ? [] : nodes.values()) {
      const run = latestWholeRun(pieces);
      if (run)
        this.#keep({ sections: run.flatMap(({ section }) => section ?? []), loggedAt: run.at(-1)?.loggedAt });
    }
  }

  #keep(candidate: Candidate): void {
    const node = candidate.sections[0]?.node;
    const kept = this.#byNode.get(node)?.sections ?? [];
    const isOlder = (oldestScan(candidate.sections) ?? Infinity) < (oldestScan(kept) ?? -Infinity);
    if (!isOlder) this.#byNode.set(node, candidate);
  }
}

/** Merged files that were joined hold a node more than once. */
function newestOfEachTarget(sections: readonly Section[]): Section[] {
  const newest = new Map<string, number>();
  for (const { target, scannedAt } of sections)
    newest.set(target, Math.max(scannedAt || 0, newest.get(target) ?? 0));
  return sections.filter(({ target, scannedAt }) => !scannedAt || scannedAt === newest.get(target));
}
