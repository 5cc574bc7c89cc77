// An archive is of one cluster. A header's `cluster` settles most doubts, but format 1 has none, and it changes
// with an API server's address or a file's name. The nodes then tell a renamed cluster from another one.

import { isFuture } from '../../core/model/clock.js';
import { clusterNodeName, type ScanNode } from '../../core/model/node.js';
import type { NodeRecord, Scan } from '../../core/model/record.js';
import type { Policy } from '../../decide/view/policy.js';
import { openSegment } from './listing.js';
import type { ObjectStorage } from './object-storage.js';
import { formatDay, listLines, parseNumber, type ArchiveSegment, type SegmentHeader } from './segment.js';

/** What one journal, or a writer that would begin one, shows of its cluster. */
export class ClusterTraits {
  name = '';
  id: string | undefined;
  /** Until when its nodes were known. */
  until = 0;
  readonly #names = new Set<string>();
  readonly #uids = new Set<string>();
  readonly #runs = new Set<string>();
  /** A first scan that has had successors shows a store that went on. */
  readonly #firstScans = new Set<string>();
  readonly #inheritedScans = new Set<string>();
  #oldestNodeAt = Infinity;

  get hasNodes(): boolean {
    return this.#names.size > 0;
  }

  /** Takes a node and its record, or a patch to them. */
  add(
    name: string,
    { node, record }: { node?: Partial<ScanNode> | null; record?: PartialRecord | null },
  ): void {
    if (name === clusterNodeName) return;
    const { run, at = 0, firstAt } = record?.scan ?? {};
    this.#names.add(name);
    for (const uid of [node?.uid, record?.uid]) if (uid) this.#uids.add(uid);
    if (run) this.#runs.add(`${name} ${run}`);
    if (node?.uid) this.#oldestNodeAt = Math.min(this.#oldestNodeAt, node.createdAt ?? Infinity);
    if (firstAt !== undefined) this.#firstScans.add(`${name} ${firstAt}`);
    if (firstAt !== undefined && firstAt < at) this.#inheritedScans.add(`${name} ${firstAt}`);
  }

  isContinuedBy(next: ClusterTraits): boolean {
    const overlap = (some: Set<string>, others: Set<string>): boolean =>
      [...some].some((one) => others.has(one));
    if (this.id !== undefined && this.id === next.id) return true;
    if (overlap(this.#runs, next.#runs) || overlap(this.#firstScans, next.#inheritedScans)) return true;
    // Two installations in one cluster, each with its own name and results, are a mix too.
    if (overlap(this.#uids, next.#uids)) return this.name === next.name || !this.id || !next.id;
    const areFiles = this.#oldestNodeAt === Infinity;
    // A node that existed before, and was not listed then, is of another cluster.
    if (this.name !== next.name || (!areFiles && isFuture(this.until, next.#oldestNodeAt))) return false;
    return !this.id || !next.id || (areFiles && overlap(this.#names, next.#names));
  }
}

type PartialRecord = Partial<Pick<NodeRecord, 'uid'>> & { scan?: Partial<Scan> | null };

interface JournalPlace {
  readonly paths: string[];
  /** Nothing in the headers shows that the writer of the journal before had the same cluster. */
  readonly isInDoubt: boolean;
}

/** Notes the journals of a chain as it is read, and reads again only those at which the writer may have changed. */
export class MixDetector {
  readonly #journals: JournalPlace[] = [];
  #previous: SegmentHeader | undefined;
  #id: string | undefined;

  constructor(private readonly storage: ObjectStorage) {}

  add({ path, header }: ArchiveSegment): void {
    const previous = this.#previous;
    this.#previous = header;
    if (header.kind === 'checkpoint') {
      const isNewDay = previous?.kind === 'changes' && formatDay(previous.from) !== formatDay(header.from);
      const isKnown = (header.cluster ?? this.#id) ? header.cluster === this.#id : isNewDay;
      this.#journals.push({ paths: [], isInDoubt: this.#journals.length > 0 && !isKnown });
      this.#id = header.cluster;
    }
    if (header.kind !== 'gap') this.#journals.at(-1)?.paths.push(path);
  }

  /** The places where one cluster's journal follows another's. */
  async listMixes(): Promise<{ segment: number; message: string }[]> {
    const mixes = [];
    let before: ClusterTraits | undefined;
    let isInDoubt = false;
    for (const [index, journal] of this.#journals.entries()) {
      isInDoubt ||= journal.isInDoubt;
      const traits =
        isInDoubt || this.#journals[index + 1]?.isInDoubt ? await this.#read(journal) : undefined;
      if (traits && !traits.hasNodes) continue;
      const [path = ''] = journal.paths;
      if (isInDoubt && before && traits && !before.isContinuedBy(traits)) {
        const message = `The archive ${this.storage.description} mixes two clusters: ${nameCluster(before)}, and from segment ${path} ${nameCluster(traits, 'another')}. Give each cluster its own archive.`;
        mixes.push({ segment: parseNumber(path), message });
      }
      [before, isInDoubt] = [traits, false];
    }
    return mixes;
  }

  /** Of the last journal that has nodes. */
  async readLatest(): Promise<ClusterTraits | undefined> {
    for (const journal of this.#journals.toReversed()) {
      const traits = await this.#read(journal);
      if (traits.hasNodes) return traits;
    }
    return undefined;
  }

  async #read({ paths }: JournalPlace): Promise<ClusterTraits> {
    const traits = new ClusterTraits();
    for (const path of paths) {
      const segment = openSegment(path, await this.storage.read(path));
      if (typeof segment === 'string') continue;
      [traits.id, traits.until] = [segment.header.cluster, Date.parse(segment.header.until)];
      for (const text of listLines(segment).filter((line) => line.startsWith('{"at"'))) {
        const { node, patch } = JSON.parse(text) as {
          node?: string;
          patch: { policy?: Partial<Policy> } | null;
        };
        if (node === undefined) traits.name = patch?.policy?.cluster ?? traits.name;
        else if (patch) traits.add(node, patch as object);
      }
    }
    return traits;
  }
}

export function nameCluster({ name }: ClusterTraits, adjective = 'one'): string {
  return name ? `${adjective} called "${name}"` : `${adjective} with no name`;
}
