/** Runs one piece of work at a time for each key. */
export function takingTurns(): (key: string, work: () => Promise<void>) => Promise<void> {
  const busy = new Map<string, Promise<unknown>>();
  return (key, work) => {
    const result = (busy.get(key) ?? Promise.resolve()).then(work);
    const settled: Promise<unknown> = result
      .catch(() => {})
      .then(() => busy.get(key) === settled && busy.delete(key));
    busy.set(key, settled);
    return result;
  };
}
