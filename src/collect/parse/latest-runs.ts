import type { Answers } from '../../core/model/attempt.js';
import { buildControlKey } from '../../core/model/control.js';
import { groupBy } from '../../core/model/maps.js';
import type { Result } from '../../core/model/result.js';
import { compareMarks } from '../../core/model/status.js';
import type { DocumentSource, StaticContainer } from '../../decide/sources/source.js';
import { judgeRun } from '../../decide/verdicts/judge-run.js';
import { assembleRuns } from './loose-sections.js';
import { Section, type Run } from './section.js';
import { checkRunSize, weighSections } from './size-limit.js';
import { SourceDocuments, type SourceReply } from './source-documents.js';
import { UnreadableOutputError } from './unreadable.js';

/** What kube-bench found on one node. */
export interface NodeRun extends Pick<
  Section,
  'node' | 'scannedAt' | 'image' | 'loggedAt' | 'detectedVersion'
> {
  /** Where it is joined from several runs: when the oldest of them was logged. */
  firstLoggedAt?: number;
  answers?: Answers;
  results: Result[];
}

interface Runs {
  printed: Run[];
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
  readonly documents = new SourceDocuments();
  readonly #byNode = new Map<string | undefined, Runs>();
  #loose: Section[] = [];

  constructor(private readonly ownNode: string | undefined) {}

  /** A whole array or envelope. */
  addDocument(sections: readonly Section[]): void {
    this.#settleLoose();
    if (sections.length === 0) this.#keep([]);
    for (const run of groupBy(this.#admit(sections), ({ node }) => node).values()) this.#keep(run);
  }

  addLoose(section: Section): void {
    this.#loose.push(...this.#admit([section]));
  }

  /** Remains with nothing whole between them are one cut, unless they are of different chapters. */
  addCut(chapter: string): void {
    this.sawCut = true;
    const last = this.#loose.at(-1);
    if (last?.isCut) {
      if (chapter === '' || chapter === last.chapter) return;
      if (last.chapter === '') this.#loose.pop();
    }
    this.#loose.push(Object.assign(new Section(chapter, ''), { isCut: true }));
  }

  /** No release that prints a section a line has --exit-code, so one that fails has stopped between two lines. */
  addCrash(): void {
    if (this.#loose.length > 0) this.addCut('');
  }

  finish(staticContainers?: readonly StaticContainer[]): NodeRun[] {
    this.#settleLoose();
    // A source's document does not say whose it is.
    const replies = this.#byNode.size === 1 ? this.documents.latest : new Map<DocumentSource, SourceReply>();
    return [...this.#byNode.values()].map(({ printed }) =>
      buildNodeRun(dropReplaced(printed), replies, staticContainers),
    );
  }

  #admit(sections: readonly Section[]): Section[] {
    const admitted = sections.filter((section) => {
      if (this.ownNode === undefined || section.node === undefined) return true;
      if (section.node === this.ownNode) section.node = undefined;
      else this.stranger = section.node;
      return section.node === undefined;
    });
    for (const { cluster } of admitted) {
      if (cluster === undefined || cluster === (this.cluster ??= cluster)) continue;
      throw new UnreadableOutputError(
        `The output mixes the clusters "${this.cluster}" and "${cluster}", whose nodes may share names. Give one cluster at a time.`,
      );
    }
    if (admitted.some(({ target }) => target === 'node')) this.documents.addRun();
    return admitted;
  }

  #settleLoose(): void {
    const nodes = groupBy(this.#loose, ({ node }) => node);
    // Where sections name their nodes, a cut may have taken whole nodes with it.
    const mayLackNodes = nodes.size > 1 && this.#loose.some(({ isCut }) => isCut);
    this.#loose = [];
    if (mayLackNodes) return;
    for (const run of [...nodes.values()].flatMap(assembleRuns)) {
      for (const section of run) section.loggedAt = run.at(-1)?.loggedAt;
      this.#keep(run);
    }
  }

  #keep(run: Run): void {
    const node = run[0]?.node;
    const runs = this.#byNode.get(node);
    if (!runs) return void this.#byNode.set(node, { printed: [run], added: 0 });
    runs.printed.push(run);
    runs.added += weighSections(run);
    if (runs.added < weightBetweenSweeps) return;
    const printed = dropReplaced(runs.printed);
    checkRunSize(printed.flat());
    this.#byNode.set(node, { printed, added: 0 });
  }
}

/**
 * What still counts of one node's runs, oldest first. A later run replaces only what it checked again,
 * so runs of different targets or checks add up.
 */
function dropReplaced(runs: readonly Run[]): Run[] {
  const isNewest = pickNewestOfEachTarget(runs.flat());
  const laterTargets = new Map<string, Section>();
  const laterControls = new Set<string>();
  const kept: Run[] = [];
  for (const [age, run] of runs.toReversed().entries()) {
    const sections = run.filter(isNewest).flatMap((section) => {
      const later = laterTargets.get(section.target);
      return later ? keepUnrepeated(section, later, laterControls) : [section];
    });
    if (sections.length > 0 || (age === 0 && run.length === 0)) kept.unshift(sections);
    if (age === runs.length - 1) break;
    for (const section of sections) {
      if (!laterTargets.has(section.target)) laterTargets.set(section.target, section);
      for (const { result } of section.entries) laterControls.add(buildControlKey(result.control));
    }
  }
  return kept;
}

function keepUnrepeated(section: Section, later: Section, checkedAgain: ReadonlySet<string>): Section[] {
  // After an upgrade of the cluster, the same command picks another benchmark.
  const { detectedVersion } = section;
  if (detectedVersion && later.detectedVersion && detectedVersion !== later.detectedVersion) return [];
  const entries = section.entries.filter(({ result }) => !checkedAgain.has(buildControlKey(result.control)));
  return entries.length > 0
    ? [Object.assign(new Section(section.chapter, section.target), section, { entries })]
    : [];
}

/** Merged files that were joined hold a node more than once, in any order. */
function pickNewestOfEachTarget(sections: readonly Section[]): (section: Section) => boolean {
  const newest = new Map<string, number>();
  for (const { target, scannedAt } of sections)
    newest.set(target, Math.max(scannedAt || 0, newest.get(target) ?? 0));
  return ({ target, scannedAt }) => !scannedAt || scannedAt === newest.get(target);
}

/** Joins what counts of one node's runs, and judges it. */
function buildNodeRun(
  runs: readonly Run[],
  replies: ReadonlyMap<DocumentSource, SourceReply>,
  staticContainers?: readonly StaticContainer[],
): NodeRun {
  const sections = runs.flat();
  checkSections(sections, runs.at(-1) ?? []);
  const answers = [
    ...Object.entries(sections[0]?.answers ?? {}),
    ...[...replies].map(
      ([{ name }, reply]) => [name, typeof reply === 'string' ? reply : 'confirmed'] as const,
    ),
  ];
  const scannedAt = sections.reduce((time, { scannedAt = Infinity }) => Math.min(time, scannedAt), Infinity);
  const entries = sections.flatMap((section) => section.entries);
  return {
    node: sections[0]?.node,
    scannedAt: scannedAt === Infinity ? undefined : scannedAt,
    image: sections[0]?.image,
    loggedAt: sections.at(-1)?.loggedAt,
    firstLoggedAt: runs.length > 1 ? sections[0]?.loggedAt : undefined,
    detectedVersion: sections.findLast(({ detectedVersion }) => detectedVersion)?.detectedVersion,
    answers: answers.length > 0 ? Object.fromEntries(answers) : undefined,
    results: keepWorstOfEach(judgeRun(entries, replies, staticContainers)),
  };
}

function checkSections(sections: readonly Section[], latest: readonly Section[]): void {
  const node = sections[0]?.node;
  const subject = node === undefined ? 'The run' : `The run of node "${node}"`;
  const flaw = sections.find((section) => section.flaw)?.flaw;
  if (flaw) {
    throw new UnreadableOutputError(
      `${subject} is not as kube-bench prints it: ${flaw}. Save the output of kube-bench --json unchanged.`,
    );
  }
  if (latest.every(({ entries }) => entries.length === 0)) {
    throw new UnreadableOutputError(
      `${subject} holds no checks. Make sure that kube-bench's --targets, --check and --group select some.`,
    );
  }
  checkRunSize(sections);
}

function keepWorstOfEach(results: readonly Result[]): Result[] {
  const worst = new Map<string, Result>();
  for (const result of results) {
    const key = buildControlKey(result.control);
    const other = worst.get(key);
    if (!other || compareMarks(result.status, other.status) < 0) worst.set(key, result);
  }
  return [...worst.values()];
}
