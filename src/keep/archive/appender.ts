import type { KeyObject } from 'node:crypto';
import type { Clock } from '../../core/model/clock.js';
import { ExpectedError } from '../../core/model/errors.js';
import type { GapCause } from '../../core/model/gap.js';
import { isBreak, readChain } from './chain.js';
import { ClusterTraits, MixDetector } from './cluster-identity.js';
import {
  findSpan,
  listArchive,
  listSegmentPaths,
  readChainEnd,
  rewindFolder,
  type ChainEnd,
} from './listing.js';
import type { ObjectStorage } from './object-storage.js';
import { findFirstDay } from './replay.js';
import {
  decodeSegment,
  encodeSegment,
  formatDay,
  formatPath,
  parseNumber,
  sha256,
  type ArchiveSegment,
  type UnsealedHeader,
} from './segment.js';

export interface AppenderParts {
  readonly storage: ObjectStorage;
  readonly key?: KeyObject | undefined;
  /** See `SegmentHeader.cluster`. */
  readonly clusterId?: string | undefined;
  readonly now: Clock;
}

/** A smaller step of the clock is absorbed. */
export const maxClockStep = 60_000;
/** A clock that nothing else speaks for must have run this long before it voids anything. */
const minClockTrial = 10_000;

/** Puts segments at the end of the chain, and finds that end again whatever has happened to it. */
export class Appender {
  /** The last segment that this process wrote, and the paths of those since its checkpoint. */
  #written: ArchiveSegment | undefined;
  #paths: string[] = [];
  /** False after a failure, and once another writer has got in. */
  #isAtEnd = false;
  #latest: { hash: string; traits: ClusterTraits | undefined } | undefined;

  constructor(private readonly parts: AppenderParts) {}

  /** The chain's end, with what is wrong there. */
  async findEnd(): Promise<ChainEnd & { fault?: 'damaged' | 'lost' | undefined }> {
    const written = this.#written;
    const isInPlace = await this.#isInPlace();
    if (isInPlace && this.#isAtEnd) return { last: written };
    const { last, damaged } = await readChainEnd(await listArchive(this.parts.storage));
    const number = damaged ? parseNumber(damaged.path) : (last?.header.segment ?? 0);
    // A writer that has begun the archive anew since has no part in what this one remembers.
    const isOurs = written && (!last || last.header.writtenAt <= written.header.writtenAt);
    if (isOurs && number < written.header.segment) return { last: written, fault: 'lost' };
    if (damaged) return { last, damaged, fault: 'damaged' };
    return { last, fault: !isInPlace && written && last?.hash === written.hash ? 'lost' : undefined };
  }

  /** False where another writer was quicker. Only a gap with `isRewind` may end before it begins. */
  async append(
    { last, damaged }: ChainEnd,
    fields: Pick<UnsealedHeader, 'kind' | 'cause' | 'journal' | 'part'>,
    span: { from: number; until: number; isRewind?: boolean },
    body: Buffer = Buffer.alloc(0),
  ): Promise<boolean> {
    const { storage, key, clusterId, now } = this.parts;
    const iso = (time: number): string => new Date(time).toISOString();
    // Each segment begins where the last one ends, also where two writers' times overlap.
    const from = Math.max(
      last ? Date.parse(last.header.until) : span.from,
      damaged ? Date.parse(damaged.path.slice(0, 10)) || 0 : 0,
    );
    const header = {
      segment: (damaged ? parseNumber(damaged.path) : (last?.header.segment ?? 0)) + 1,
      ...fields,
      cluster: clusterId,
      from: iso(from),
      until: iso(span.isRewind ? span.until : Math.max(span.until, from)),
      writtenAt: iso(now()),
      // People prune by folder, and a bucket's lifecycle rule by the day of writing.
      opensDay:
        !last ||
        formatDay(from) !== formatDay(last.header.from) ||
        formatDay(now()) !== formatDay(last.header.writtenAt),
      previous: (damaged ?? last)?.hash,
    };
    if (last && last.header.until < last.header.from)
      await storage.create(`${rewindFolder}${last.path.slice(10)}`, await storage.read(last.path));

    const [path, bytes] = [formatPath(header), encodeSegment(header, body, key)];
    this.#isAtEnd = false;
    if (!(await storage.create(path, bytes))) {
      if ((await storage.list(formatDay(from))).includes(path.slice(11))) return false;
      throw new ExpectedError(
        `The next segment's name is taken in ${storage.description}, but it is not listed.`,
      );
    }
    this.#written = decodeSegment(path, bytes) as ArchiveSegment;
    this.#paths = [...(fields.kind === 'changes' ? this.#paths : []), path];
    return (this.#isAtEnd = true);
  }

  appendGap(end: ChainEnd, cause: GapCause, until: number, { isRewind = false } = {}): Promise<boolean> {
    return this.append(end, { kind: 'gap', cause }, { from: until, until, isRewind });
  }

  /** The cluster that last wrote its nodes here, unless the header shows that it is this one. */
  async readLatestCluster({ last }: ChainEnd): Promise<ClusterTraits | undefined> {
    const { storage, clusterId } = this.parts;
    if (!last || last.hash === this.#written?.hash || (clusterId && last.header.cluster === clusterId))
      return undefined;
    if (this.#latest?.hash !== last.hash) {
      const listing = await listArchive(storage);
      const journals = new MixDetector(storage);
      for await (const link of readChain(listing, await findFirstDay(listing, Date.parse(last.header.from))))
        if (!isBreak(link)) journals.add(link);
      this.#latest = { hash: last.hash, traits: await journals.readLatest() };
    }
    return this.#latest.traits;
  }

  /**
   * The archive ends after `time`, so either it or this clock is wrong. The clock wins where it is back in a gap
   * that is longer than all that follows, as after a jump ahead, or once it has run for as long as it would void.
   */
  async mayRewind(time: number): Promise<boolean> {
    const listing = await listArchive(this.parts.storage);
    const trial = this.parts.now() - time;
    let allowed = trial < minClockTrial ? -1 : trial;
    let voided = 0;
    const start = listing.days.findLastIndex((day) => day <= formatDay(time));
    for await (const link of readChain(listing, Math.max(start, 0))) {
      const span = isBreak(link) ? undefined : findSpan(listing, link);
      if (isBreak(link) || !span || span.ends <= time) continue;
      if (link.header.kind !== 'gap') voided += span.ends - Math.max(span.begins, time);
      else if (span.begins <= time + maxClockStep) allowed = Math.max(allowed, span.ends - time);
      if (voided > allowed && span.ends > time + maxClockStep) return false;
    }
    return true;
  }

  /** Whether what this process wrote since its checkpoint is still there. Later changes are of no use without it. */
  async #isInPlace(): Promise<boolean> {
    const { storage } = this.parts;
    if (!this.#written) return false;
    const { path, hash, header } = this.#written;
    const day = formatDay(header.from);
    const listed = new Set(await listSegmentPaths(storage, day));
    return (
      this.#paths.every((one) => listed.has(one) || !one.startsWith(day)) &&
      sha256(await storage.read(path)) === hash
    );
  }
}
