import type { Clock } from '../model/clock.js';

/** The API server's time. Between answers it runs on the monotonic clock, which no step of this machine's moves. */
export class ServerClock {
  #origin: number | undefined;

  constructor(
    private readonly local: Clock = () => Date.now(),
    private readonly elapsed = (): number => performance.now(),
  ) {}

  readonly now: Clock = () =>
    this.#origin === undefined ? this.local() : Math.floor(this.#origin + this.elapsed());

  /** How far this machine's clock is ahead of the server's. Undefined until the server has told its time. */
  get skew(): number | undefined {
    return this.#origin === undefined ? undefined : this.local() - this.now();
  }

  /** Takes the `Date` of an answer that has just come. `sentAt` is on the clock of `elapsed`. */
  observe(date: string | undefined, sentAt: number): void {
    const stamped = Date.parse(date ?? '');
    if (Number.isNaN(stamped)) return;
    // The header has whole seconds, and was written at some moment since the request left.
    const earliest = stamped - this.elapsed();
    const latest = stamped + 1000 - sentAt;
    this.#origin ??= this.local() - this.elapsed();
    if (this.#origin < earliest || this.#origin > latest) this.#origin = earliest;
  }
}
