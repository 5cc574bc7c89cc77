import { isDeepStrictEqual } from 'node:util';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { Logger } from 'pino';
import { floorToSecond, isFuture, type Clock } from '../../core/model/clock.js';
import type { Control } from '../../core/model/control.js';
import { getErrorMessage } from '../../core/model/errors.js';
import type { History } from '../../core/model/history.js';
import { Listeners } from '../../core/model/listeners.js';
import { getOrInsert } from '../../core/model/maps.js';
import { clusterNodeName, type Inventory } from '../../core/model/node.js';
import { createPacer } from '../../core/model/pace.js';
import type { NodeRecord, Update } from '../../core/model/record.js';
import { replacedEvidence, type Evidence, type Outcome, type ReadEvidence } from '../../core/model/result.js';
import { historyKey, recordKey, type Backend } from './backend.js';
import { Catalog } from './catalog.js';
import { HistoryKeeper, type HistoryState } from './history-keeper.js';
import { ControlCensus, tooLargeToStore, truncateToFit } from './limits.js';
import {
  decodeRecord,
  encodeEvidence,
  encodeRecord,
  findCrc,
  openEvidence,
  type RecordDocument,
  type Unreadable,
} from './record-format.js';

const clusterKey = recordKey(clusterNodeName);

/** Must be pure: after a conflict it is asked again. Undefined changes nothing. */
export type Transition = (
  current: NodeRecord | undefined,
  evidence: () => (control: Control) => Evidence,
) => Update | undefined;

interface Entry {
  readonly record: NodeRecord;
  /** Undefined where another process has replaced it. */
  readonly evidence: () => Buffer | undefined;
}

/**
 * Why a record is served from memory. `unsaved`: the write failed, and is tried again. `lost`: it was deleted,
 * and the leader writes it back. `unwritable`: trying again cannot help.
 */
type Pending = 'unsaved' | 'lost' | 'unwritable';

/** The name that listeners get when the history changes. No node can have this name. */
const historyName = '_history';

const noLines = Buffer.alloc(0);

/** Every node's record, as summaries in memory, with the evidence left in the backend until it is asked for. */
export class Store {
  readonly description: string;
  readonly #keeper: HistoryKeeper;
  #lastOfCluster: { digest: string; record: NodeRecord | Unreadable } | undefined;
  readonly #catalog = new Catalog();
  readonly #census = new ControlCensus();
  readonly #records = new Map<string, NodeRecord>();
  readonly records: ReadonlyMap<string, NodeRecord> = this.#records;
  /** What is served. This and the next four are by a record's key. */
  readonly #entries = new Map<string, Entry>();
  readonly #pending = new Map<string, Pending>();
  /** Records whose evidence is still asked for while their successors are being written. */
  readonly #outgoing = new Map<string, Entry | undefined>();
  readonly #deferredReads = new Map<string, (() => void)[]>();
  readonly #newerKeys = new Set<string>();
  readonly #withLock = createKeyedMutex();
  readonly #listeners = new Listeners<[node: string]>();
  readonly onChange = this.#listeners.add;
  #protection: { inventory: Inventory; isLeading(): boolean } | undefined;
  #writeError: string | undefined;

  constructor(
    private readonly backend: Backend,
    private readonly log: Logger,
    private readonly now: Clock = Date.now,
  ) {
    this.description = backend.description;
    const onWriteError = (error: unknown): void => this.#noteWriteError(error);
    const onChange = (): void => this.#listeners.notify(historyName);
    this.#keeper = new HistoryKeeper({ backend, log, now, onWriteError, onChange });
  }

  get history(): History {
    return this.#keeper.history;
  }

  /** Why some results are held in memory only. */
  get writeError(): string | undefined {
    const isBehind = this.#listRetriable().length > 0 || this.#isOwed(this.#keeper.state);
    return isBehind ? this.#writeError : undefined;
  }

  /** From now on a deleted record is still served while its node exists, and the leader writes it back. */
  protect(inventory: Inventory, isLeading: () => boolean): void {
    this.#protection = { inventory, isLeading };
  }

  /** With `follow`, it goes on to see what other processes write. */
  load({ follow, signal }: { follow: boolean; signal: AbortSignal }): Promise<void> {
    return this.backend.load(
      (key, document) => (key === historyKey ? this.#keeper.observe(document) : this.#observe(key, document)),
      follow,
      signal,
    );
  }

  /** Reads the store itself. Where that fails, what is known has to do. */
  async refresh(node: string): Promise<NodeRecord | undefined> {
    const key = recordKey(node);
    await this.#withLock(key, async () => this.#observe(key, await this.backend.read(key))).catch(
      (error: unknown) => this.log.debug({ node }, `Cannot read the record: ${getErrorMessage(error)}`),
    );
    return this.#records.get(node);
  }

  readonly evidence: ReadEvidence = ({ name, scan }, turn) =>
    new Promise((resolve) => {
      const key = recordKey(name);
      const read = (): void => {
        const lines = scan ? this.#findEvidence(key, scan.run) : noLines;
        resolve(lines ? openEvidence(lines) : () => replacedEvidence);
      };
      if (!turn) return read();
      getOrInsert(this.#deferredReads, key, () => []).push(read);
      void turn.then(() => this.#releaseEvidence(key));
    });

  /** Gives a function to call once they are stored. Undefined where they would take the nodes past `maxControls`. */
  reserve(node: string, outcomes: readonly Outcome[]): (() => void) | undefined {
    return this.#census.reserve(this.#records.get(node), outcomes);
  }

  /**
   * Never fails: what cannot be written is served all the same, and `saveUnsaved` tries again.
   * A record that can never fit is not tried again: `ifTooLarge` takes its place, or else it stays in memory.
   */
  update(node: string, transition: Transition, ifTooLarge?: Transition): Promise<void> {
    const key = recordKey(node);
    return this.#withLock(key, async () => {
      let next: Entry | undefined;
      /** The bytes of `next`, where the backend has them. Else `why` says why not. */
      let saved: RecordDocument | undefined;
      let why: Pending = 'unwritable';
      try {
        await this.backend.modify(key, async (document) => {
          const pace = createPacer();
          const stored = this.#open(key, document);
          const current = this.#findLatest(key, stored, document !== undefined);
          this.#outgoing.set(key, current);
          for (const step of ifTooLarge ? [transition, ifTooLarge] : [transition]) {
            next = this.#apply(step, current);
            saved = next === stored ? document : undefined;
            if (!next || saved || this.#newerKeys.has(key)) break;
            await pace();
            saved = truncateToFit(next.record, next.evidence() ?? noLines, this.backend);
            await pace();
            if (!saved) continue;
            if (key === clusterKey)
              this.#lastOfCluster = { digest: digestDocument(saved), record: next.record };
            return saved;
          }
          return undefined;
        });
        if (next && !saved && !this.#newerKeys.has(key)) this.log.warn({ node }, tooLargeToStore);
      } catch (error) {
        next ??= this.#apply(transition, this.#entries.get(key));
        [saved, why] = [undefined, this.#pending.get(key) === 'lost' ? 'lost' : 'unsaved'];
        this.#noteWriteError(error);
      }
      if (next && saved) this.#serveStored(key, next.record, saved);
      else if (next) this.#serveFromMemory(key, next, why);
      this.#outgoing.delete(key);
    });
  }

  /** Never fails, as `update`. */
  updateHistory(transition: (history: History) => History): Promise<void> {
    return this.#withLock(historyKey, () => this.#keeper.update(transition));
  }

  /** Stops at the first record that fails again, since the rest would too. */
  async saveUnsaved(): Promise<void> {
    for (const [key, why] of this.#pending)
      if (why === 'lost' && !this.#isProtected(this.#entries.get(key))) this.#forget(key);
    for (const key of this.#listRetriable()) {
      const node = this.#entries.get(key)?.record.node;
      if (node !== undefined) await this.update(node, () => undefined);
      const why = this.#pending.get(key);
      if (!why || !this.#isOwed(why)) continue;
      // To the back, so that one that can never be written does not block the others.
      this.#pending.delete(key);
      this.#pending.set(key, why);
      return;
    }
    // The lock also waits for a write that is under way, which a daemon that ends must not cut off.
    await this.#withLock(historyKey, async () => {
      if (this.#isOwed(this.#keeper.state)) await this.#keeper.save();
    });
    this.#writeError = this.writeError;
  }

  /** Spares a record that has meanwhile become that of a new node of the same name. */
  remove({ node, uid }: Pick<NodeRecord, 'node' | 'uid'>): Promise<void> {
    const key = recordKey(node);
    return this.#withLock(key, async () => {
      this.#releaseEvidence(key);
      // In a store that cannot be written, the removal would fail for ever.
      if (this.#pending.has(key) && this.#records.get(node)?.uid === uid) this.#forget(key);
      await this.backend.modify(key, (document) =>
        this.#open(key, document)?.record.uid === uid ? 'remove' : undefined,
      );
      if (this.#records.get(node)?.uid === uid) this.#forget(key);
    });
  }

  #observe(key: string, document: RecordDocument | undefined): void {
    const record = this.#open(key, document)?.record;
    const [served, why] = [this.#entries.get(key), this.#pending.get(key)];
    if (!document || !record) {
      // The served record stays until the node's next scan replaces the unreadable record.
      if (!served || document || why) return;
      return this.#isProtected(served) ? this.#serveFromMemory(key, served, 'lost') : this.#forget(key);
    }
    const known = served?.record;
    const isAhead = why !== undefined && why !== 'lost' && known && !isOlder(known, record, this.now());
    if (isAhead || (known && isOlder(record, known, this.now()))) return;
    this.#serveStored(key, record, document);
  }

  #open(key: string, document: RecordDocument | undefined): Entry | undefined {
    const record = document && this.#decode(key, document);
    if (record !== 'newer') this.#newerKeys.delete(key);
    if (!document || !record) return undefined;
    if (typeof record === 'object' && recordKey(record.node) === key)
      return { record, evidence: () => document.evidence };
    if (record !== 'newer') {
      this.log.warn(`Record ${key} in ${this.description} is damaged. Its node's next scan replaces it.`);
    } else if (!this.#newerKeys.has(key)) {
      this.#newerKeys.add(key);
      this.log.warn(
        `Record ${key} in ${this.description} is of a newer format, and is left untouched. Upgrade to read it.`,
      );
    }
    return undefined;
  }

  /** What was written comes back twice: from the watch, and before the next write. `_cluster`'s record is megabytes long. */
  #decode(key: string, document: RecordDocument): NodeRecord | Unreadable {
    if (key !== clusterKey) return decodeRecord(document, this.#catalog);
    const digest = digestDocument(document);
    if (this.#lastOfCluster?.digest !== digest)
      this.#lastOfCluster = { digest, record: decodeRecord(document, this.#catalog) };
    return this.#lastOfCluster.record;
  }

  /** The next transition's input: the stored record, unless memory knows better. */
  #findLatest(key: string, stored: Entry | undefined, hasBytes: boolean): Entry | undefined {
    const served = this.#entries.get(key);
    if (served && this.#pending.has(key))
      return stored && isOlder(served.record, stored.record, this.now()) ? stored : served;
    return stored ?? (hasBytes || this.#isProtected(served) ? served : undefined);
  }

  #apply(transition: Transition, current: Entry | undefined): Entry | undefined {
    const update = transition(current?.record, () => openEvidence(current?.evidence() ?? noLines));
    if (!update) return current;
    const kept = update.record.scan && !update.results ? current?.evidence() : undefined;
    const evidence = kept ?? encodeEvidence(update.results ?? []);
    // Read back, so that what is served is what a restart would serve, sharing its text with other nodes.
    // Offenders are spared that: no other record has them, and most are those of the record before.
    const { objects, ...rest } = update.record;
    const record = decodeRecord(encodeRecord(rest, evidence), this.#catalog);
    if (typeof record === 'string') throw new Error(`the record of ${update.record.node} does not read back`);
    return { record: objects ? { ...record, objects } : record, evidence: () => evidence };
  }

  #isProtected(entry: Entry | undefined): boolean {
    const inventory = this.#protection?.inventory;
    if (!entry || !inventory) return false;
    return !inventory.known || inventory.nodes.get(entry.record.node)?.uid === entry.record.uid;
  }

  /** Whether this process has to write something that it holds for this reason. */
  #isOwed(why: Pending | HistoryState): boolean {
    return why === 'unsaved' || (why === 'lost' && (this.#protection?.isLeading() ?? false));
  }

  #listRetriable(): string[] {
    return [...this.#pending].filter(([, why]) => this.#isOwed(why)).map(([key]) => key);
  }

  #noteWriteError(error: unknown): void {
    const message = `Cannot write to ${this.description}: ${getErrorMessage(error)}`;
    if (!this.#writeError) this.log.warn(`${message} Results are held in memory until it can be written.`);
    this.#writeError = message;
  }

  #findEvidence(key: string, run: string): Buffer | undefined {
    const held = [this.#outgoing.get(key), this.#entries.get(key)];
    return held.find((one) => one?.record.scan?.run === run)?.evidence();
  }

  #releaseEvidence(key: string): void {
    for (const read of this.#deferredReads.get(key) ?? []) read();
    this.#deferredReads.delete(key);
  }

  #serveStored(key: string, record: NodeRecord, document: RecordDocument): void {
    this.#pending.delete(key);
    this.#serve(key, record, this.backend.holdEvidence(key, document));
  }

  #serveFromMemory(key: string, { record, evidence }: Entry, why: Pending): void {
    this.#pending.set(key, why);
    this.#serve(key, record, holdPacked(evidence() ?? noLines));
  }

  #serve(key: string, record: NodeRecord, evidence: Entry['evidence']): void {
    const known = this.#records.get(record.node);
    if (known && isDeepStrictEqual(record, known))
      return void this.#entries.set(key, { record: known, evidence });
    this.#releaseEvidence(key);
    this.#outgoing.delete(key);
    this.#entries.set(key, { record, evidence });
    this.#records.set(record.node, record);
    this.#census.replace(known, record);
    this.#listeners.notify(record.node);
  }

  #forget(key: string): void {
    const record = this.#entries.get(key)?.record;
    if (!record) return;
    this.#releaseEvidence(key);
    this.#census.replace(record, undefined);
    this.#entries.delete(key);
    this.#pending.delete(key);
    this.#records.delete(record.node);
    this.#listeners.notify(record.node);
  }
}

/** Whether `record` must not replace `other`. A time in the future outranks no plausible one. */
function isOlder(record: NodeRecord, other: NodeRecord, now: number): boolean {
  const isBefore = (time = -1, otherTime = -1): boolean =>
    time < otherTime && (isFuture(time, now) || !isFuture(otherTime, now));
  if (record.uid !== other.uid) return isBefore(findLastSecond(record), findLastSecond(other));
  if (record.scan?.run !== other.scan?.run) return isBefore(record.scan?.at, other.scan?.at);
  if (record.objects?.at !== other.objects?.at) return isBefore(record.objects?.at, other.objects?.at);
  // With the same good scan, no failed attempt may mean "not yet" as well as "no longer".
  if (!record.attempt) return !record.scan && other.attempt !== undefined;
  return isBefore(record.attempt.at, other.attempt?.at);
}

function findLastSecond({ scan, attempt }: NodeRecord): number {
  return floorToSecond(Math.max(scan?.at ?? 0, attempt?.at ?? 0));
}

function holdPacked(evidence: Buffer): () => Buffer {
  // As text, since each small Buffer would pin a pool of 8 KiB.
  const packed = gzipSync(evidence).toString('latin1');
  return () => gunzipSync(Buffer.from(packed, 'latin1'));
}

function digestDocument(document: RecordDocument): string {
  return `${findCrc(document, 'head')} ${findCrc(document, 'evidence')}`;
}

/** A mutex for each key. */
function createKeyedMutex(): (key: string, work: () => Promise<void>) => Promise<void> {
  const busy = new Map<string, Promise<unknown>>();
  return (key, work) => {
    const result = (busy.get(key) ?? Promise.resolve()).then(work);
    const settled: Promise<unknown> = result
      .catch(() => {})
      .then(() => busy.get(key) === settled && busy.delete(key));
    busy.set(key, settled);
    return result;
  };
}
