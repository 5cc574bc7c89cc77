import { verify, type KeyObject } from 'node:crypto';
import { promisify } from 'node:util';
import { pMapIterable } from 'p-map';
import type { BreakCause } from '../../core/model/gap.js';
import { isBreak, readChain, type ChainBreak } from './chain.js';
import { MixDetector } from './cluster-identity.js';
import { createNoArchiveError, findSpan, listArchive } from './listing.js';
import type { ObjectStorage } from './object-storage.js';
import { parseNumber, type ArchiveSegment } from './segment.js';

interface ArchiveFault extends Omit<ChainBreak, 'cause'> {
  readonly cause: BreakCause | 'forged' | 'overwritten' | 'mixed';
}

interface Verified {
  /** The chain is checked from here. Before it, pruning has begun. Undefined where no segment is sound. */
  readonly first: ArchiveSegment | undefined;
  readonly last: ArchiveSegment | undefined;
  readonly segments: number;
  readonly gaps: number;
  /** In the chain's order. */
  readonly breaks: readonly ArchiveFault[];
  /** Why the objects' earlier versions were not looked at. Undefined where they were, and for a folder. */
  readonly versionsUnchecked: string | undefined;
}

/** Reads all of the archive, whatever it finds. With keys, each segment must be signed by one of them. */
export async function verifyArchive(storage: ObjectStorage, keys: readonly KeyObject[]): Promise<Verified> {
  const listing = await listArchive(storage);
  const mixes = new MixDetector(storage);
  const strayCopies = new Map(listing.rewinds.map((copy) => [copy.hash, copy]));
  const check = async (link: ArchiveSegment | ChainBreak): Promise<[typeof link, SignatureFault?]> =>
    isBreak(link) ? [link] : [link, await checkSignature(link, keys)];
  const breaks: ArchiveFault[] = [];
  const badRuns: { cause: SignatureFault; first: ArchiveSegment; last: ArchiveSegment }[] = [];
  let first: ArchiveSegment | undefined;
  let last: ArchiveSegment | undefined;
  let [segments, gaps] = [0, 0];
  for await (const [link, cause] of pMapIterable(readChain(listing), check, { concurrency: 16 })) {
    if (isBreak(link)) {
      if (link.cause === 'pruned') first = undefined;
      // With keys, the run of unsigned segments says more.
      else if (link.cause !== 'unsigned' || keys.length === 0) breaks.push({ ...link, cause: link.cause });
      continue;
    }
    const run = badRuns.at(-1);
    if (cause && run?.cause === cause && run.last === last) run.last = link;
    else if (cause) badRuns.push({ cause, first: link, last: link });
    strayCopies.delete(link.hash);
    if (findSpan(listing, link)) {
      mixes.add(link);
      first ??= link;
    }
    last = link;
    segments++;
    gaps += Number(link.header.kind === 'gap');
  }
  if (!last && breaks.length === 0) throw createNoArchiveError(storage);

  const add = (cause: ArchiveFault['cause'], segment: number, message: string, isRecorded = false): unknown =>
    breaks.push({ cause, segment, message, isRecorded });
  const isKept = (path: string): boolean => parseNumber(path) >= (first?.header.segment ?? 0);
  for (const { cause, first, last } of badRuns) {
    const what = cause === 'unsigned' ? 'is not signed' : 'was changed, or signed with another key';
    const rest = first === last ? '' : ` The same holds through ${last.path}.`;
    add(cause, first.header.segment, `Segment ${first.path} ${what}.${rest}`, first.header.cause === cause);
  }
  for (const { path } of strayCopies.values())
    if (isKept(path))
      add('forged', parseNumber(path), `${path} voids a period of the archive, but no segment matches it.`);
  for (const { segment, message } of await mixes.listMixes()) add('mixed', segment, message);
  const versions = await storage.listVersions?.();
  for (const { path, fate } of typeof versions === 'object' ? versions : []) {
    const message = `Segment ${path} was ${fate}: the bucket keeps an earlier version of it.`;
    if (/\/\d{10}\.jsonl\.gz$/.test(path) && (fate === 'overwritten' || isKept(path)))
      add('overwritten', parseNumber(path), message);
  }
  breaks.sort((a, b) => a.segment - b.segment);
  const versionsUnchecked = typeof versions === 'string' ? versions : undefined;
  return { first, last, segments, gaps, breaks, versionsUnchecked };
}

type SignatureFault = 'unsigned' | 'forged';

const verifyOffThread = promisify(verify);

async function checkSignature(
  { signed, header }: ArchiveSegment,
  keys: readonly KeyObject[],
): Promise<SignatureFault | undefined> {
  if (keys.length === 0) return undefined;
  if (header.signature === undefined) return 'unsigned';
  for (const key of keys)
    if (await verifyOffThread(null, Buffer.from(signed), key, Buffer.from(header.signature, 'base64')))
      return undefined;
  return 'forged';
}
