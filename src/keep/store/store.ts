import { isDeepStrictEqual } from 'node:util';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { Logger } from 'pino';
import { messageOf } from '../../core/model/errors.js';
import type { NodeRecord, Update } from '../../core/model/record.js';
import { replacedEvidence, type ReadEvidence } from '../../core/model/result.js';
import { recordKey, type Backend } from './backend.js';
import { Catalog } from './catalog.js';
import { encodeEvidence, evidenceIn, shedEvidence } from './evidence-lines.js';
import { decodeRecord, encodeRecord, type RecordDocument } from './record-format.js';
import { isOlder } from './record-order.js';

/** Must be pure: after a conflict it is asked again. Undefined changes nothing. */
export type Transition = (current: NodeRecord | undefined) => Update | undefined;

interface Entry {
  readonly record: NodeRecord;
  evidence(): Buffer;
}

const sheddingSteps = [2048, 256, 0];

/** Every node's record, as summaries in memory, with the evidence left in the backend until it is asked for. */
export class Store {
  readonly description: string;
  readonly #backend: Backend;
  readonly #log: Logger;
  readonly #catalog = new Catalog();
  readonly #records = new Map<string, NodeRecord>();
  readonly #nodesByKey = new Map<string, string>();
  /** Served from here until they can be written. */
  readonly #unsaved = new Map<string, Entry>();
  readonly #newerKeys = new Set<string>();
  readonly #busy = new Map<string, Promise<unknown>>();
  readonly #listeners: ((node: string) => void)[] = [];
  #writeError: string | undefined;

  constructor(backend: Backend, log: Logger) {
    this.description = backend.description;
    this.#backend = backend;
    this.#log = log;
  }

  get records(): ReadonlyMap<string, NodeRecord> {
    return this.#records;
  }

  /** Why some results are held in memory only. */
  get writeError(): string | undefined {
    return this.#retriable().length > 0 ? this.#writeError : undefined;
  }

  onChange(listener: (node: string) => void): void {
    this.#listeners.push(listener);
  }

  /** With `follow`, it goes on to see what other processes write. */
  load({ follow, signal }: { follow: boolean; signal: AbortSignal }): Promise<void> {
    return this.#backend.load((key, document) => this.#observe(key, document), follow, signal);
  }

  /** Reads the store itself. Where that fails, what is known has to do. */
  async refresh(node: string): Promise<NodeRecord | undefined> {
    const key = recordKey(node);
    await this.#inTurn(node, async () => this.#observe(key, await this.#backend.read(key))).catch(
      (error: unknown) => this.#log.debug({ node }, `Cannot read the record: ${messageOf(error)}`),
    );
    return this.#records.get(node);
  }

  readonly evidence: ReadEvidence = ({ name, scan }) => {
    const lines = this.#evidenceOf(name, scan?.run);
    return Promise.resolve(lines ? evidenceIn(lines) : () => replacedEvidence);
  };

  /** Never fails: what cannot be written is served all the same, and `saveUnsaved` tries again. */
  update(node: string, transition: Transition): Promise<void> {
    return this.#inTurn(node, async () => {
      const key = recordKey(node);
      const unsaved = this.#unsaved.get(node);
      let next: Entry | undefined;
      try {
        await this.#backend.modify(key, (document) => {
          const stored = this.#open(key, document);
          const readable = stored ?? (document && this.#served(node));
          const current = unsaved && !(stored && isOlder(unsaved.record, stored.record)) ? unsaved : readable;
          next = this.#apply(transition, current);
          return !next || next === stored || this.#newerKeys.has(key) ? undefined : this.#fitted(next);
        });
        if (next && this.#newerKeys.has(key)) this.#hold(next);
        else this.#unsaved.delete(node);
      } catch (error) {
        next ??= this.#apply(transition, this.#served(node));
        if (next) this.#hold(next);
        this.#failedToWrite(error);
      }
      if (next) this.#set(key, next.record);
    });
  }

  /** Stops at the first that fails again, since the rest would too. */
  async saveUnsaved(): Promise<void> {
    for (const node of this.#retriable()) {
      await this.update(node, () => undefined);
      const entry = this.#unsaved.get(node);
      if (!entry) continue;
      // To the back, so that one that can never be written does not block the others.
      this.#unsaved.delete(node);
      this.#unsaved.set(node, entry);
      return;
    }
    this.#writeError = undefined;
  }

  /** Spares a record that has meanwhile become that of a new node of the same name. */
  remove({ node, uid }: Pick<NodeRecord, 'node' | 'uid'>): Promise<void> {
    return this.#inTurn(node, async () => {
      const key = recordKey(node);
      // In a store that cannot be written, the removal would fail for ever.
      if (this.#unsaved.get(node)?.record.uid === uid && this.#unsaved.delete(node)) this.#forget(key);
      await this.#backend.modify(key, (document) =>
        this.#open(key, document)?.record.uid === uid ? 'remove' : undefined,
      );
      if (this.#records.get(node)?.uid === uid) this.#forget(key);
    });
  }

  #observe(key: string, document: RecordDocument | undefined): void {
    const record = this.#open(key, document)?.record;
    const node = record?.node ?? this.#nodesByKey.get(key);
    if (node === undefined) return;
    const known = this.#records.get(node);
    // What was served stays until the node's next scan replaces the unreadable record.
    if (!record) return document || this.#unsaved.has(node) ? undefined : this.#forget(key);
    if (known && (isOlder(record, known) || (this.#unsaved.has(node) && !isOlder(known, record)))) return;
    this.#unsaved.delete(node);
    this.#set(key, record);
  }

  #open(key: string, document: RecordDocument | undefined): Entry | undefined {
    const record = document && decodeRecord(document, this.#catalog);
    if (record !== 'newer') this.#newerKeys.delete(key);
    if (!document || !record) return undefined;
    if (typeof record === 'object' && recordKey(record.node) === key)
      return { record, evidence: () => document.evidence };
    if (record !== 'newer') {
      this.#log.warn(`Record ${key} in ${this.description} is damaged. Its node's next scan replaces it.`);
    } else if (!this.#newerKeys.has(key)) {
      this.#newerKeys.add(key);
      this.#log.warn(
        `Record ${key} in ${this.description} is of a newer format, and is left untouched. Upgrade to read it.`,
      );
    }
    return undefined;
  }

  #apply(transition: Transition, current: Entry | undefined): Entry | undefined {
    const update = transition(current?.record);
    if (!update) return current;
    const kept = update.record.scan && !update.results ? current?.evidence() : undefined;
    const evidence = kept ?? encodeEvidence(update.results ?? []);
    // Read back, so that what is served is what a restart would serve, sharing its text with other nodes.
    const record = decodeRecord(encodeRecord(update.record, evidence), this.#catalog);
    if (typeof record === 'string') throw new Error(`the record of ${update.record.node} does not read back`);
    return { record, evidence: () => evidence };
  }

  /** Sheds evidence, never statuses. */
  #fitted(entry: Entry): RecordDocument {
    let document = encodeRecord(entry.record, entry.evidence());
    for (const length of sheddingSteps) {
      if (this.#backend.fits?.(document) ?? true) break;
      document = encodeRecord(entry.record, shedEvidence(document.evidence, length));
    }
    return document;
  }

  #served(node: string): Entry | undefined {
    const record = this.#records.get(node);
    return record && { record, evidence: () => this.#evidenceOf(node, record.scan?.run) ?? Buffer.alloc(0) };
  }

  #hold(entry: Entry): void {
    this.#unsaved.set(
      entry.record.node,
      compressed(entry.record, gzipSync(entry.evidence()).toString('latin1')),
    );
  }

  #retriable(): string[] {
    return [...this.#unsaved.keys()].filter((node) => !this.#newerKeys.has(recordKey(node)));
  }

  #failedToWrite(error: unknown): void {
    const message = `Cannot write to ${this.description}: ${messageOf(error)}`;
    if (!this.#writeError) this.#log.warn(`${message} Results are held in memory until it can be written.`);
    this.#writeError = message;
  }

  #evidenceOf(node: string, run: string | undefined): Buffer | undefined {
    if (run === undefined) return Buffer.alloc(0);
    const unsaved = this.#unsaved.get(node);
    return unsaved?.record.scan?.run === run
      ? unsaved.evidence()
      : this.#backend.evidence(recordKey(node), run);
  }

  #set(key: string, record: NodeRecord): void {
    const known = this.#records.get(record.node);
    if (known && isDeepStrictEqual(record, known)) return;
    this.#nodesByKey.set(key, record.node);
    this.#records.set(record.node, record);
    for (const listener of this.#listeners) listener(record.node);
  }

  #forget(key: string): void {
    const node = this.#nodesByKey.get(key);
    if (node === undefined) return;
    this.#nodesByKey.delete(key);
    this.#records.delete(node);
    for (const listener of this.#listeners) listener(node);
  }

  /** One thing at a time for each node. */
  #inTurn(node: string, work: () => Promise<void>): Promise<void> {
    const result = (this.#busy.get(node) ?? Promise.resolve()).then(work);
    const settled: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.#busy.get(node) === settled && this.#busy.delete(node));
    this.#busy.set(node, settled);
    return result;
  }
}

function compressed(record: NodeRecord, packed: string): Entry {
  return { record, evidence: () => gunzipSync(Buffer.from(packed, 'latin1')) };
}
