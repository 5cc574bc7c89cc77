import { KubeError, type Collection, type KubeObject, type Mirror, type MirrorOptions } from './api.js';
import { isPassing } from './failures.js';
import { pages } from './list.js';
import type { Transport } from './transport.js';
import { backoff, pause, throwIfAborted } from './waiting.js';
import { watch } from './watch.js';

/** A watch that lasts this long was a good one, however it ends. */
const steadyMs = 3000;

export function startMirror<T extends KubeObject, Kept>(
  transport: Transport,
  collection: Collection,
  options: MirrorOptions<T, Kept>,
): Mirror<Kept> {
  const signals = [options.signal, transport.closed];
  const ended = (): boolean => signals.some((signal) => signal.aborted);
  const seen = new Map<string, { uid?: string; resourceVersion?: string }>();
  let attempted = (): void => {};
  const mirror = {
    items: new Map<string, Kept>(),
    synced: false,
    error: undefined as KubeError | undefined,
    firstAttempt: new Promise<void>((resolve) => (attempted = resolve)),
  };
  /** Where the next watch starts; undefined when a list must come first. */
  let version: string | undefined;

  function put(object: T): void {
    const { name, uid, resourceVersion } = object.metadata;
    const last = seen.get(name);
    if (last && last.uid !== uid) drop(name);
    else if (last && last.resourceVersion === resourceVersion) return;
    seen.set(name, { uid, resourceVersion });
    callBack(() => {
      const before = mirror.items.get(name);
      const after = options.keep(object);
      mirror.items.set(name, after);
      options.onChange?.(name, after, before);
    });
  }

  function drop(name: string): void {
    const before = mirror.items.get(name);
    seen.delete(name);
    if (mirror.items.delete(name)) callBack(() => options.onChange?.(name, undefined, before));
  }

  async function list(): Promise<string> {
    const missing = new Set(seen.keys());
    let listed = '';
    for await (const page of pages<T>(transport, collection, { ...options, retries: 2 })) {
      listed = page.metadata.resourceVersion;
      for (const object of page.items ?? []) {
        throwIfAborted(signals);
        missing.delete(object.metadata.name);
        put(object);
      }
    }
    missing.forEach(drop);
    mirror.synced = true;
    mirror.error = undefined;
    callBack(() => options.onSync?.());
    attempted();
    return listed;
  }

  async function run(): Promise<void> {
    for (let failures = 0; !ended();) {
      let watchingSince = Infinity;
      let failure: KubeError | undefined;
      try {
        version ??= await list();
        const events = await watch<T>(transport, collection, version, options);
        watchingSince = performance.now();
        mirror.error = undefined;
        for await (const { type, object } of events) {
          throwIfAborted(signals);
          version = object.metadata.resourceVersion;
          if (type === 'DELETED') drop(object.metadata.name);
          else if (type !== 'BOOKMARK') put(object);
        }
      } catch (error) {
        if (ended()) return;
        if (!(error instanceof KubeError)) throw error;
        failure = error;
        if (!canResume(error, watchingSince < Infinity)) version = undefined;
        // Versions expire in the ordinary course of things.
        if (error.status !== 410 || !mirror.synced) {
          mirror.error = error;
          callBack(() => options.onError?.(error));
          attempted();
        }
      }
      failures = performance.now() - watchingSince > steadyMs ? 0 : failures + 1;
      if (failure || failures > 0) await pause(delayAfter(failure, failures), ...signals);
    }
  }

  void run().finally(attempted);
  return mirror;
}

/** A server that was away may be back with a restored etcd, on which our version would wait for ever. */
function canResume({ status, message }: KubeError, wasWatching: boolean): boolean {
  if (status === 0) return wasWatching;
  return status === 429 || (status >= 500 && !message.includes('Too large resource version'));
}

/** Knocking on a closed port costs the server nothing; a refusal will not mend until a person acts. */
function delayAfter(failure: KubeError | undefined, failures: number): number {
  if (failure?.status === 0) return backoff(failures, 1000);
  if (failure && failure.status !== 410 && !isPassing(failure)) return backoff(failures + 3, 10_000);
  return (failure?.retryAfterMs ?? 0) + backoff(failures, 5000);
}

/** A callback's fault is a bug: it surfaces as an uncaught exception, and is never taken for the server's. */
function callBack(callback: () => void): void {
  try {
    callback();
  } catch (error) {
    process.nextTick(() => {
      throw error;
    });
  }
}
