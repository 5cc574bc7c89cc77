import prettyMs from 'pretty-ms';

/** `37m`, and never less than `1s`. */
export function ageOf(time: string, now: number): string {
  return prettyMs(Math.max(1000, now - Date.parse(time)), { compact: true });
}
