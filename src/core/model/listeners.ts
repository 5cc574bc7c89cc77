/** The functions that hear of a change. */
export class Listeners<Values extends unknown[]> {
  readonly #listeners = new Set<(...values: Values) => void>();

  /** The listener is called until `signal` aborts, and is then let go, with all that it holds. */
  readonly add = (listener: (...values: Values) => void, signal?: AbortSignal): void => {
    if (signal?.aborted) return;
    this.#listeners.add(listener);
    signal?.addEventListener('abort', () => this.#listeners.delete(listener));
  };

  notify(...values: Values): void {
    for (const listener of this.#listeners) listener(...values);
  }
}
