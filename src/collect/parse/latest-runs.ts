import { groupBy } from '../../core/model/group-by.js';
import { Replies } from './kubelet-reply.js';
import { wholeRuns, type Piece } from './loose-sections.js';
import { nodeRun, type NodeRun } from './node-run.js';
import { withoutReplaced } from './reruns.js';
import type { Printed, Section } from './section.js';
import { checkRunSize, weightOf } from './size-limit.js';
import { Unreadable } from './unreadable.js';

interface Runs {
  printed: Printed[];
  /** Of what was added since replaced runs were last let go. */
  added: number;
}

const weightBetweenSweeps = 1024 * 1024;

/** Keeps what counts of each node's whole runs, as documents and remains of documents go by. */
export class LatestRuns {
  /** Something was seen that is part of a run and not whole. */
  sawCut = false;
  /** A pod's log named this other node. */
  stranger?: string;
  cluster?: string;
  readonly replies = new Replies();
  readonly #ownNode: string | undefined;
  readonly #byNode = new Map<string | undefined, Runs>();
  #loose: Piece[] = [];

  constructor(ownNode: string | undefined) {
    this.#ownNode = ownNode;
  }

  /** A whole array or envelope. */
  addDocument(sections: readonly Section[], loggedAt: number | undefined): void {
    this.#settleLoose();
    if (sections.length === 0) this.#keep({ sections });
    const admitted = this.#admit(sections);
    for (const ofNode of groupBy(admitted, ({ node }) => node).values())
      this.#keep({ sections: ofNode, loggedAt });
  }

  addLoose(section: Section, loggedAt: number | undefined): void {
    if (this.#admit([section]).length > 0) this.#loose.push({ section, chapter: section.chapter, loggedAt });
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
    // A reply does not say whose it is.
    const reply = this.#byNode.size === 1 ? this.replies.latest : undefined;
    return [...this.#byNode.values()].map(({ printed }) => nodeRun(withoutReplaced(printed), reply));
  }

  #admit(sections: readonly Section[]): Section[] {
    const admitted = sections.filter((section) => {
      if (this.#ownNode === undefined || section.node === undefined) return true;
      if (section.node === this.#ownNode) section.node = undefined;
      else this.stranger = section.node;
      return section.node === undefined;
    });
    for (const { cluster } of admitted) {
      if (cluster === undefined || cluster === (this.cluster ??= cluster)) continue;
      throw new Unreadable(
        'no_results',
        `The output mixes the clusters "${this.cluster}" and "${cluster}", whose nodes may share names. Give one cluster at a time.`,
      );
    }
    if (admitted.some(({ target }) => target === 'node')) this.replies.addRun();
    return admitted;
  }

  #settleLoose(): void {
    const nodes = groupBy(this.#loose, ({ section }) => section?.node);
    // Where sections name their nodes, a cut may have taken whole nodes with it.
    const mayLackNodes = nodes.size > 1 && this.#loose.some(({ section }) => !section);
    this.#loose = [];
    for (const pieces of mayLackNodes ? [] : nodes.values()) {
      for (const run of wholeRuns(pieces))
        this.#keep({ sections: run.flatMap(({ section }) => section ?? []), loggedAt: run.at(-1)?.loggedAt });
    }
  }

  #keep(run: Printed): void {
    const node = run.sections[0]?.node;
    const runs = this.#byNode.get(node);
    if (!runs) return void this.#byNode.set(node, { printed: [run], added: 0 });
    runs.printed.push(run);
    runs.added += weightOf(run.sections);
    if (runs.added < weightBetweenSweeps) return;
    const printed = withoutReplaced(runs.printed);
    checkRunSize(printed.flatMap(({ sections }) => sections));
    this.#byNode.set(node, { printed, added: 0 });
  }
}
