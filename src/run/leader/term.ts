/** An unbroken stretch of leadership. It ends by itself unless it is extended in time. */
export interface Term {
  readonly signal: AbortSignal;
  /** Read from the clock, since a process that wakes from a freeze may run other code before its timers. */
  readonly running: boolean;
  /** `until` is on the clock of `performance.now()`. */
  extend(until: number): void;
  end(why: string): void;
}

export function beginTerm(firstUntil: number): Term {
  const controller = new AbortController();
  let deadline = 0;
  let timer: NodeJS.Timeout | undefined;

  const term: Term = {
    signal: controller.signal,
    get running() {
      return !controller.signal.aborted && performance.now() < deadline;
    },
    extend(until) {
      deadline = until;
      clearTimeout(timer);
      timer = setTimeout(() => term.end('the Lease could not be renewed in time'), until - performance.now());
    },
    end(why) {
      clearTimeout(timer);
      controller.abort(new DOMException(`No longer the leader: ${why}`, 'AbortError'));
    },
  };
  term.extend(firstUntil);
  return term;
}
