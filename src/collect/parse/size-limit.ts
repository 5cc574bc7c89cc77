import bytes from 'bytes';
import { Unreadable } from './unreadable.js';

/** Sections of one node, whole or not. Each costs more memory than the few bytes that it can be written in. */
const maxParts = 100_000;

/** Limits the output of each node. A log is one node's; a merged file says whose each section is. */
export class SizeLimit {
  readonly #maxBytes: number;
  readonly #byNode = new Map<string, number>();
  #read = 0;
  #parts = 0;
  #charged = 0;
  /** The scanner counts characters of clean text, which took more bytes in UTF-16 or with line prefixes. */
  #characters = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  addBytes(count: number): void {
    this.#read += count;
  }

  addCharacters(count: number): void {
    this.#characters += count;
  }

  countPart(): void {
    if (++this.#parts > maxParts) {
      throw new Unreadable(
        'too_large',
        `The output holds over ${maxParts} sections. Keep only its latest run.`,
      );
    }
  }

  charge(node: string, characters: number): void {
    const total = (this.#byNode.get(node) ?? 0) + characters;
    if (total > this.#maxBytes) throw this.#tooLarge(`The output of node "${node}"`);
    this.#byNode.set(node, total);
    this.#charged += characters;
  }

  /** Refuses when what belongs to no named node is over the limit, by more than the `unscanned` bytes. */
  check(unscanned = 0): void {
    const unnamed = this.#charged === 0 ? this.#read : this.#characters - this.#charged;
    if (unnamed > this.#maxBytes + unscanned) throw this.#tooLarge('The output');
  }

  #tooLarge(subject: string): Unreadable {
    const limit = bytes.format(this.#maxBytes, { unitSeparator: ' ' })?.replace(/(?<=[KMGT])B/i, 'iB');
    return new Unreadable(
      'too_large',
      `${subject} is larger than ${limit}. Run kube-bench without -v, or raise --max-log-size.`,
    );
  }
}
