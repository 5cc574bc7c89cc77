import { iso } from '../contract/describe.js';
import type { Period, Span } from './audit.js';

interface Tenure<Item> {
  readonly item: Item;
  readonly from: number;
  to?: number;
}

/** From when to when each wording of a waiver, a review or the settings stood. */
export class Tenures<Item extends object & { endsAt?: number }> {
  readonly #all: Tenure<Item>[] = [];
  #current = new Map<string, Tenure<Item>>();

  set(items: readonly Item[], at: number): void {
    const next = new Map<string, Tenure<Item>>();
    for (const item of items) {
      const key = JSON.stringify(item);
      const tenure = this.#current.get(key) ?? { item, from: at };
      if (!this.#current.delete(key)) this.#all.push(tenure);
      next.set(key, tenure);
    }
    for (const tenure of this.#current.values()) tenure.to = at;
    this.#current = next;
  }

  within(period: Period): (Omit<Item, 'endsAt'> & Span)[] {
    return this.#all.flatMap((tenure) => {
      const { endsAt = Infinity, ...item } = tenure.item;
      const from = Math.max(tenure.from, period.from);
      const to = Math.min(tenure.to ?? Infinity, endsAt, period.to);
      return from < to ? [{ ...item, from: iso(from), to: iso(to) }] : [];
    });
  }
}
