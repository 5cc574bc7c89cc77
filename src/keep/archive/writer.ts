import type { Logger } from 'pino';
import { ExpectedError } from '../../core/model/errors.js';
import { gapWords, isBreakCause, type BreakCause, type GapCause } from '../../core/model/gap.js';
import type { NodeRecord } from '../../core/model/record.js';
import { listNodeNames } from '../../decide/view/results.js';
import { Appender, maxClockStep, type AppenderParts } from './appender.js';
import { ClusterTraits, nameCluster } from './cluster-identity.js';
import { Journal, type Draft, type JournalSource, type Receipt } from './journal.js';
import type { ChainEnd } from './listing.js';
import { formatDay, type ArchiveSegment } from './segment.js';

interface WriterParts extends Omit<JournalSource, 'onNoted'>, AppenderParts {
  readonly log: Logger;
  /** The most that may wait to be written, in compressed bytes. */
  readonly maxPendingBytes?: number;
}

/** Holds what happens, in drafts, until they are in the archive. Only `write` waits for anything. */
export class ArchiveWriter {
  readonly #appender: Appender;
  readonly #receipts = new WeakMap<NodeRecord, Receipt>();
  #journal: Journal | undefined;
  #drafts: Draft[] = [];
  #gapCause: GapCause = 'not_running';
  writtenAt: number | undefined;
  /** The latest break that this writer came upon. */
  broken: { readonly cause: BreakCause | 'other_cluster'; readonly at: number } | undefined;

  constructor(private readonly parts: WriterParts) {
    this.#appender = new Appender(parts);
  }

  /** Changes that wait. A segment that only says that nothing changed counts as one. */
  get pending(): number {
    return this.#drafts.reduce(
      (sum, draft) => sum + (draft.changeCount || 1),
      this.#journal?.open.changeCount ?? 0,
    );
  }

  has(record: NodeRecord): boolean {
    return this.#receipts.get(record)?.isWritten ?? false;
  }

  /** Begins to take notes, or goes on. Call it often: it also keeps what is held within bounds. */
  watch(): void {
    const { now, log, maxPendingBytes = 32 * 1024 * 1024 } = this.parts;
    if (!this.#journal) {
      if (this.#gapCause !== 'overflow' || this.#drafts.length === 0) this.#begin(now());
      return;
    }
    this.notice();
    const chunks = [...this.#drafts, this.#journal.open].flatMap((draft) => draft.chunks);
    if (chunks.reduce((sum, { length }) => sum + length, 0) <= maxPendingBytes) return;
    log.error('No more changes can be held for the archive. It has a gap from now until it can be written.');
    this.suspend(now(), 'overflow');
  }

  /** With no name, only the settings are checked for a change. */
  notice(name?: string): void {
    const now = this.parts.now();
    if (name === undefined) this.#journal?.noticeSettings(now);
    else this.#journal?.noticeNode(name, now);
  }

  noticeAll(): void {
    this.#journal?.noticeAll(this.parts.now());
  }

  /** Makes a draft of all that has happened. A new day begins with a checkpoint. */
  cut(): void {
    const draft = this.#journal?.cut(Math.floor(this.parts.now()));
    if (!draft) return;
    this.#drafts.push(draft);
    if (formatDay(draft.until) !== formatDay(draft.from)) this.#begin(draft.until);
  }

  /** Until the next `watch`, which begins with a checkpoint, the archive gets a gap. */
  suspend(since: number, cause: GapCause = 'not_running'): void {
    if (!this.#journal) return;
    this.#drafts.push(this.#journal.cut(Math.floor(since)));
    this.#journal = undefined;
    this.#gapCause = cause;
  }

  /** Writes the drafts in order. A draft that fails is kept for the next call. One call at a time. */
  async write(): Promise<void> {
    for (let draft = this.#drafts[0]; draft; draft = this.#drafts[0]) {
      await draft.ready;
      // The clock has stepped back since. Once its journal is closed, it goes, or it would undo a rewind.
      if (draft.part === 0 && draft.from > this.parts.now() + maxClockStep) {
        if (this.#journal?.open.journal === draft.journal) return;
        this.#drop(draft);
        continue;
      }
      const end = await this.#appender.findEnd();
      const { last } = end;
      await this.#refuseOtherCluster(end);
      const lastPart = last?.header.journal === draft.journal ? (last.header.part ?? 0) : -1;
      if (end.fault) await this.#recordFault(draft, end, end.fault);
      else if (draft.part === 0 && lastPart < 0 && this.#isAhead(last)) await this.#rewind(draft, end);
      // Another writer got in after the part that this draft builds on.
      else if (draft.part > lastPart + 1 || this.#isOutdated(draft, last)) this.#giveWay(draft);
      // The draft is there already: only the answer was lost.
      else if (draft.part <= lastPart) this.#finish(draft);
      else await this.#append(draft, end);
    }
  }

  /** Appends the draft, or first a gap where nothing is known of the time before it, or there was a break. */
  async #append(draft: Draft, end: ChainEnd): Promise<void> {
    const { journal, part, from } = draft;
    const last = end.last?.header;
    if (part === 0 && last?.signature && !this.parts.key) draft.cause = 'unsigned';
    const { cause } = draft;
    const isOwed = part === 0 && isBreakCause(cause) && last?.cause !== cause;
    if (last && (isOwed || from > Date.parse(last.until))) {
      if (await this.#appender.appendGap(end, cause, from)) this.#noteGap(draft);
      return;
    }
    const kind = part === 0 ? 'checkpoint' : 'changes';
    if (await this.#appender.append(end, { kind, journal, part }, draft, Buffer.concat(draft.chunks)))
      this.#finish(draft);
  }

  /** Changes are of no use without the segments before them, so the writer goes on from a checkpoint. */
  async #recordFault(draft: Draft, end: ChainEnd, cause: BreakCause): Promise<void> {
    if (draft.part > 0 && this.#drop(draft)) this.#begin(this.parts.now());
    const { from } = this.#drafts[0] ?? this.#journal?.open ?? draft;
    if (await this.#appender.appendGap(end, cause, from)) this.#alert(cause);
  }

  #isAhead(last: ArchiveSegment | undefined): boolean {
    return last !== undefined && Date.parse(last.header.until) > this.parts.now() + maxClockStep;
  }

  async #rewind(draft: Draft, end: ChainEnd): Promise<void> {
    const { storage, now } = this.parts;
    const until = Math.min(draft.from, now());
    draft.cause = 'clock';
    if (!(await this.#appender.mayRewind(until))) {
      this.broken = { cause: 'clock', at: now() };
      throw new ExpectedError(
        `The archive ${storage.description} ends at ${end.last?.header.until}, which is later than this clock. Check the clock.`,
      );
    }
    if (await this.#appender.appendGap(end, 'clock', until, { isRewind: true })) this.#noteGap(draft);
  }

  async #refuseOtherCluster(end: ChainEnd): Promise<void> {
    const { storage, results, clusterId, now } = this.parts;
    const theirs = await this.#appender.readLatestCluster(end);
    if (!theirs) return;
    const ours = Object.assign(new ClusterTraits(), { name: results.policy().cluster, id: clusterId });
    for (const name of listNodeNames(results))
      ours.add(name, { node: results.inventory.nodes.get(name), record: results.records.get(name) });
    if (theirs.isContinuedBy(ours)) return;
    if (!ours.hasNodes)
      throw new ExpectedError(
        `The exporter cannot tell yet from the nodes whether ${storage.description} is this cluster's archive.`,
      );
    this.broken = { cause: 'other_cluster', at: now() };
    throw new ExpectedError(
      `The archive ${storage.description} belongs to another cluster, ${nameCluster(theirs)}, so nothing is written to it. Give each cluster its own archive.`,
    );
  }

  #noteGap(draft: Draft): void {
    if (isBreakCause(draft.cause)) this.#alert(draft.cause);
    draft.cause = 'not_running';
  }

  #alert(cause: BreakCause): void {
    const { storage, log, now } = this.parts;
    this.broken = { cause, at: now() };
    log.error(
      { cause },
      `The archive ${storage.description} has a break: ${gapWords[cause]}. The exporter goes on from a checkpoint. Run "archive verify" for the details.`,
    );
  }

  #begin(now: number): void {
    const onNoted = (record: NodeRecord, receipt: Receipt): void => void this.#receipts.set(record, receipt);
    this.#journal = new Journal({ ...this.parts, onNoted }, Math.floor(now), this.#gapCause);
    this.#gapCause = 'not_running';
  }

  #finish({ receipt }: Draft): void {
    receipt.isWritten = true;
    this.#drafts.shift();
    this.writtenAt = this.parts.now();
  }

  /** A former leader's checkpoint must not displace what its successor has written since. */
  #isOutdated({ journal, part, from }: Draft, last: ArchiveSegment | undefined): boolean {
    if (this.#journal || part > 0 || !last || last.header.journal === journal) return false;
    return Date.parse(last.header.until) > Math.max(from, this.#drafts.at(-1)?.until ?? 0);
  }

  #giveWay(draft: Draft): void {
    const { log, storage, now } = this.parts;
    log.warn(
      `Another exporter has written to ${storage.description}. If this goes on, give each its own archive.`,
    );
    if (!this.#drop(draft)) return;
    this.#gapCause = 'two_writers';
    this.#begin(now());
  }

  /** Drops the drafts of a journal. True where that is the open one. */
  #drop({ journal }: Draft): boolean {
    this.#drafts = this.#drafts.filter((draft) => draft.journal !== journal);
    return this.#journal?.open.journal === journal;
  }
}
