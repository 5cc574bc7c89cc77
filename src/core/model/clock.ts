/** The time, in milliseconds since the epoch: the API server's where there is one, else `Date.now`. */
export type Clock = () => number;

/** How far two clocks that are both right may differ. */
export const clockTolerance = 10_000;

/** Such a time came from a wrong clock, and says nothing about how old a thing is. */
export function isFuture(time: number, now: number): boolean {
  return time > now + clockTolerance;
}

/** Kubernetes times are whole seconds, so a run that ends after `time` may be dated just before it. */
export function floorToSecond(time: number): number {
  return time - (time % 1000);
}
