import { deflateRawSync, inflateRawSync } from 'node:zlib';

const batchSize = 1000;

/** A list of plain data that is held compressed. */
export class Spool<Item> implements Iterable<Item> {
  readonly #batches: Buffer[] = [];
  #latest: Item[] = [];

  push(item: Item): void {
    if (this.#latest.push(item) < batchSize) return;
    this.#batches.push(deflateRawSync(JSON.stringify(this.#latest), { level: 1 }));
    this.#latest = [];
  }

  *[Symbol.iterator](): Iterator<Item> {
    for (const batch of this.#batches) yield* JSON.parse(inflateRawSync(batch).toString()) as Item[];
    yield* this.#latest;
  }
}
