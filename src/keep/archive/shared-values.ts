import { LRUCache } from 'lru-cache';
import { isMapping } from '../../core/model/maps.js';

// Lists are the bulk of the model, and nodes have most of them in common. So a list, each of its items, and
// each object within an item is written once, under a number. Nothing here knows the model's fields.

/** Stands for the value of this number. */
export interface Reference {
  readonly $: number;
}

/** A list names its items by number, and a run of numbers as `[first, last]`. */
export type Definition = { id: number; value: unknown } | { id: number; list: (number | [number, number])[] };

export function isReference(value: unknown): value is Reference {
  return typeof (value as Partial<Reference> | undefined)?.$ === 'number';
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return isMapping(value) && !isReference(value);
}

/** In characters. What is forgotten is merely written again. */
const maxRemembered = 4_000_000;

export class Packer {
  readonly #byText = new LRUCache<string, Reference>({
    maxSize: maxRemembered,
    sizeCalculation: (_, text) => text.length + 100,
  });
  readonly #byIdentity = new WeakMap<object, Reference>();
  #count = 0;

  constructor(private readonly write: (line: string) => void) {}

  /** The value, with a reference in place of each list. What those stand for is written first. */
  pack(value: unknown): unknown {
    if (Array.isArray(value)) return this.#share(value);
    return mapFields(value, (field) => this.pack(field));
  }

  #share(value: unknown): Reference {
    if (!Array.isArray(value) && !isObject(value)) return this.#define(`"value":${JSON.stringify(value)}`);
    let reference = this.#byIdentity.get(value);
    if (!reference) this.#byIdentity.set(value, (reference = this.#define(this.#serialize(value))));
    return reference;
  }

  #serialize(value: unknown[] | Record<string, unknown>): string {
    if (Array.isArray(value))
      return `"list":${JSON.stringify(toRuns(value.map((item) => this.#share(item).$)))}`;
    const fields = mapFields(value, (field) => (typeof field === 'object' ? this.#share(field) : field));
    return `"value":${JSON.stringify(fields)}`;
  }

  #define(text: string): Reference {
    let reference = this.#byText.get(text);
    if (reference) return reference;
    this.#byText.set(text, (reference = { $: this.#count++ }));
    this.write(`{"id":${reference.$},${text}}`);
    return reference;
  }
}

export class Unpacker {
  readonly #values: unknown[] = [];

  define(definition: Definition): void {
    this.#values[definition.id] =
      'list' in definition ? this.#listItems(definition.list) : mapFields(definition.value, this.resolve);
  }

  readonly resolve = (value: unknown): unknown => (isReference(value) ? this.#values[value.$] : value);

  #listItems(runs: (number | [number, number])[]): unknown[] {
    const items: unknown[] = [];
    for (const run of runs) {
      if (typeof run === 'number') items.push(this.#values[run]);
      else for (const item of this.#values.slice(run[0], run[1] + 1)) items.push(item);
    }
    return items;
  }
}

/** The same object where no field changes, so that a node's labels are not held twice. */
function mapFields(object: unknown, map: (field: unknown) => unknown): unknown {
  if (!isObject(object)) return object;
  let mapped = object;
  for (const name in object) {
    const field = map(object[name]);
    if (field === object[name]) continue;
    if (mapped === object) mapped = { ...object };
    mapped[name] = field;
  }
  return mapped;
}

function toRuns(ids: number[]): (number | [number, number])[] {
  const runs: [number, number][] = [];
  for (const id of ids) {
    const last = runs.at(-1);
    if (last?.[1] === id - 1) last[1] = id;
    else runs.push([id, id]);
  }
  return runs.map((run) => (run[0] === run[1] ? run[0] : run));
}
