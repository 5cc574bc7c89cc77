import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import type { Clock } from '../../core/model/clock.js';
import { noHistory, type History } from '../../core/model/history.js';
import { applyLimits } from '../history/reconcile.js';
import { historyKey, type Backend } from './backend.js';
import { decodeHistory, encodeHistory } from './history-format.js';
import { findCrc, type RecordDocument } from './record-format.js';

/** `lost`: deleted or damaged in the store. `unsaved`: changed here, and not yet written. */
export type HistoryState = 'stored' | 'lost' | 'unsaved' | 'newer';

interface KeeperParts {
  readonly backend: Backend;
  readonly log: Logger;
  readonly now: Clock;
  onChange(): void;
  onWriteError(error: unknown): void;
}

/** The one document of a store that is no node's record. */
export class HistoryKeeper {
  history = noHistory;
  state: HistoryState = 'stored';
  /** Spares parsing what this process has just read or written. */
  #storedCrc: number | undefined;
  /** Of the write under way, which the watch may bring back before its answer comes. */
  #sentCrc: number | undefined;

  constructor(private readonly parts: KeeperParts) {}

  observe(document: RecordDocument | undefined): void {
    const crc = document && findCrc(document, 'head');
    if (crc !== undefined && (crc === this.#storedCrc || crc === this.#sentCrc)) return;
    this.#storedCrc = crc;
    const read = document && decodeHistory(document);
    const { log, backend } = this.parts;
    if (read === 'newer') {
      log.warn(
        `The history in ${backend.description} is of a newer format, and is left untouched. Upgrade to read it.`,
      );
      this.state = 'newer';
    } else if (this.state === 'unsaved') {
      return;
    } else if (typeof read === 'object') {
      this.state = 'stored';
      this.#set(read);
    } else {
      if (read)
        log.warn(
          `The history in ${backend.description} is damaged. The exporter replaces it with what it still knows.`,
        );
      this.state = this.history === noHistory ? 'stored' : 'lost';
    }
  }

  /** Never fails, and costs no request where `transition` changes nothing. One call at a time. */
  async update(transition: (history: History) => History): Promise<void> {
    const base = this.history;
    const next = transition(base);
    if (isDeepStrictEqual(next, base)) return;
    if (this.state === 'unsaved' || this.state === 'newer') return this.#set(next);
    await this.#write((current) => (current === base ? next : transition(current)));
  }

  save(): Promise<void> {
    return this.#write((current) => current);
  }

  async #write(change: (current: History) => History): Promise<void> {
    let next: History | undefined;
    try {
      await this.parts.backend.modify(historyKey, (document) => {
        this.#sentCrc = undefined;
        this.observe(document);
        const [history, written] = this.#truncateToFit(change(this.history));
        [next, this.#sentCrc] = [history, findCrc(written, 'head')];
        return this.state !== 'newer' && this.#sentCrc !== this.#storedCrc ? written : undefined;
      });
      if (this.state !== 'newer') [this.state, this.#storedCrc] = ['stored', this.#sentCrc];
    } catch (error) {
      this.state = 'unsaved';
      this.parts.onWriteError(error);
    }
    this.#sentCrc = undefined;
    this.#set(next ?? change(this.history));
  }

  #truncateToFit(whole: History): [History, RecordDocument] {
    const { backend, now } = this.parts;
    for (let share = 1; ; share /= 2) {
      const history = share === 1 ? whole : applyLimits(whole, now(), share);
      const document = encodeHistory(history);
      if (backend.fits?.(document) ?? true) return [history, document];
    }
  }

  #set(history: History): void {
    if (history === this.history) return;
    this.history = history;
    this.parts.onChange();
  }
}
