import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { gzipSync } from 'node:zlib';
import type { GapCause } from '../../core/model/gap.js';
import { setOrDelete } from '../../core/model/maps.js';
import { clusterNodeName } from '../../core/model/node.js';
import { createPacer } from '../../core/model/pace.js';
import type { NodeRecord } from '../../core/model/record.js';
import { noEvidence, replacedEvidence, type Evidence, type ReadEvidence } from '../../core/model/result.js';
import { listNodeNames, type Results } from '../../decide/view/results.js';
import {
  nodeSchema,
  recordSchema,
  settingsSchema,
  toColumns,
  type ClusterSettings,
  type EvidenceColumns,
  type NodeEntry,
  type PatchLine,
} from './archive-schema.js';
import { createPatch } from './patch.js';
import { Packer } from './shared-values.js';

export interface JournalSource {
  readonly results: Results;
  readonly evidence: ReadEvidence;
  /** Hears in which draft each record is. */
  onNoted(record: NodeRecord, receipt: Receipt): void;
}

export interface Receipt {
  isWritten: boolean;
}

/** A segment that has no place in the chain yet. */
export interface Draft {
  readonly journal: string;
  /** 0 is the checkpoint. */
  readonly part: number;
  /** The cause of the gap before the draft, should there be one. A break always gets one. */
  cause: GapCause;
  readonly from: number;
  until: number;
  /** How many changes the draft holds. */
  changeCount: number;
  /** The body in gzip, whole once `ready` resolves. */
  readonly chunks: Buffer[];
  ready?: Promise<void>;
  readonly receipt: Receipt;
}

/** Short enough to compress between two scrapes. */
const chunkLength = 256 * 1024;

/** The store's own words send the reader to the newer scan, which is no answer about a past moment. */
const unarchivedEvidence: Evidence = {
  ...noEvidence,
  reason: 'Another process replaced the evidence of this scan before it could be archived.',
};

/** A checkpoint, and what changes after it. A change is captured at once, and serialized in the background. */
export class Journal {
  readonly #source: JournalSource;
  readonly #packer = new Packer((line) => this.#write(line));
  readonly #noticed = new Map<string, NodeEntry>();
  readonly #written = new Map<string, NodeEntry>();
  readonly #pace = createPacer();
  #noticedSettings: ClusterSettings | undefined;
  #writtenSettings: unknown;
  #queue = Promise.resolve();
  #text = '';
  #chunks: Buffer[] = [];
  open: Draft;

  constructor(source: JournalSource, now: number, cause: GapCause) {
    this.#source = source;
    const journal = randomBytes(6).toString('hex');
    this.open = this.#createDraft({ journal, part: 0, cause }, now);
    this.noticeAll(now);
  }

  noticeAll(now: number): void {
    this.noticeSettings(now);
    for (const name of new Set([...this.#noticed.keys(), ...listNodeNames(this.#source.results)]))
      this.noticeNode(name, now, { isOneOfMany: true });
  }

  noticeSettings(now: number): void {
    const before = this.#noticedSettings;
    const settings = readSettings(this.#source.results, before, now);
    if (isDeepStrictEqual(settings, before)) return;
    this.#noticedSettings = settings;
    this.#amend(now, undefined, () => {
      const written = this.#writtenSettings;
      this.#writtenSettings = this.#packer.pack(settingsSchema.parse(settings));
      return createPatch(written, this.#writtenSettings);
    });
  }

  noticeNode(name: string, now: number, { isOneOfMany = false } = {}): void {
    const { inventory, records } = this.#source.results;
    const [node, record] = [inventory.nodes.get(name), records.get(name)];
    const before = this.#noticed.get(name);
    if (node === before?.node && record === before?.record) return;
    setOrDelete(this.#noticed, name, (node ?? record) && { node, record });
    const isNewRecord = record !== before?.record;
    if (record && isNewRecord) this.#source.onNoted(record, this.open.receipt);
    // A checkpoint must not hold every node's evidence at once, so each read waits for its turn.
    // `_cluster`'s does not: another process may replace its evidence within the same run.
    const turn = isOneOfMany && name !== clusterNodeName ? this.#queue : undefined;
    const read = isNewRecord && this.#readEvidence(record, turn);
    this.#amend(now, name, async () => {
      const written = this.#written.get(name);
      const evidence = read ? await read : written?.evidence;
      const entry = {
        node: node && nodeSchema.parse(node),
        record: record && recordSchema.parse(record),
        evidence,
      };
      const packed = this.#packer.pack((node ?? record) && entry) as NodeEntry | undefined;
      setOrDelete(this.#written, name, packed);
      return createPatch(written, packed);
    });
  }

  /** Ends the open draft, and opens the next. */
  cut(until: number): Draft {
    const draft = this.open;
    draft.until = Math.max(draft.until, until);
    draft.ready = this.#queue = this.#queue.then(() => this.#compress());
    this.open = this.#createDraft({ ...draft, part: draft.part + 1 }, draft.until);
    return draft;
  }

  #createDraft({ journal, part, cause }: Pick<Draft, 'journal' | 'part' | 'cause'>, from: number): Draft {
    const chunks: Buffer[] = [];
    this.#queue = this.#queue.then(() => void (this.#chunks = chunks));
    return { journal, part, cause, from, until: from, changeCount: 0, chunks, receipt: { isWritten: false } };
  }

  #amend(now: number, node: string | undefined, findPatch: () => unknown): void {
    const at = (this.open.until = Math.max(this.open.until, Math.floor(now)));
    this.open.changeCount++;
    this.#queue = this.#queue.then(async () => {
      const patch = await findPatch();
      if (patch !== undefined) this.#write(JSON.stringify({ at, node, patch } satisfies PatchLine));
      await this.#pace();
    });
  }

  async #readEvidence(
    record: NodeRecord | undefined,
    turn: Promise<void> | undefined,
  ): Promise<EvidenceColumns | undefined> {
    if (!record?.scan) return undefined;
    try {
      const read = await this.#source.evidence({ name: record.node, scan: record.scan }, turn);
      const all = record.scan.outcomes.map(({ control }) => read(control));
      return toColumns(all.map((one) => (one === replacedEvidence ? unarchivedEvidence : one)));
    } catch {
      // Statuses are archived even where their evidence cannot be read.
      return undefined;
    }
  }

  #write(line: string): void {
    this.#text += `${line}\n`;
    if (this.#text.length >= chunkLength) this.#compress();
  }

  #compress(): void {
    // A copy, because zlib's result keeps a far larger buffer alive.
    if (this.#text) this.#chunks.push(Buffer.from(gzipSync(this.#text)));
    this.#text = '';
  }
}

function readSettings(results: Results, before: ClusterSettings | undefined, now: number): ClusterSettings {
  const { known, isCurrent, rulesOutClusterScan } = results.inventory;
  const policy = results.policy();
  // This time moves on each second, but the view asks only whether it is within `staleAfter`.
  const isRecent = before && now - before.objectsSeenAt < policy.staleAfter / 2;
  const objectsSeenAt = isRecent ? before.objectsSeenAt : (results.objectsSeenAt?.() ?? 0);
  const openEpisodes =
    before?.openEpisodes ??
    results
      .history?.()
      .episodes.filter(({ closed, offender, unknownSince }) => !closed && (!offender || unknownSince));
  return { policy, inventory: { known, isCurrent, rulesOutClusterScan }, objectsSeenAt, openEpisodes };
}
