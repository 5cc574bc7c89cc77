import type { Control } from '../../core/model/control.js';
import type { Outcome } from '../../core/model/result.js';
import type { ScanStatus } from '../../core/model/status.js';

/** Far above any real benchmark. Starting over costs some sharing, and nothing else. */
const mostEntries = 20_000;

/** Holds each control's text, and each outcome, once for all nodes. */
export class Catalog {
  readonly #shared = new Map<string, object>();
  readonly #outcomes = new WeakMap<Control, Map<string, Outcome>>();

  /** The first value that was made for `key`. */
  once<T extends object>(key: string, make: () => T): T {
    const known = this.#shared.get(key);
    if (known) return known as T;
    if (this.#shared.size >= mostEntries) this.#shared.clear();
    const made = make();
    this.#shared.set(key, made);
    return made;
  }

  share<T extends object>(value: T): T {
    return this.once(JSON.stringify(value), () => value);
  }

  outcome(control: Control, status: ScanStatus, auditError: boolean): Outcome {
    let outcomes = this.#outcomes.get(control);
    if (!outcomes) this.#outcomes.set(control, (outcomes = new Map<string, Outcome>()));
    const key = auditError ? `${status}!` : status;
    let outcome = outcomes.get(key);
    if (!outcome) outcomes.set(key, (outcome = { control, status, auditError }));
    return outcome;
  }
}
