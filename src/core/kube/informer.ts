import type { V1Status } from '@kubernetes/client-node';
import { KubeError, type Collection, type KubeObject, type Watch, type WatchOptions } from './api.js';
import { createStatusError, isRetryable } from './failures.js';
import type { ObjectSink } from './informer-cache.js';
import { parseJsonOrNothing } from './json.js';
import { buildCall, listInto } from './list.js';
import type { Transport } from './transport.js';
import { backoff, isAborted, pause, throwIfAborted } from './waiting.js';

type WatchEvent<T> =
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object: T }
  | { type: 'ERROR'; object: V1Status };

/**
 * The server promises no bookmarks, so the only sure sign of life is that it ends a watch when asked to.
 * Short watches therefore bound how long a dead connection goes unnoticed.
 */
const minWatchSeconds = 25;
const watchSpreadSeconds = 10;
const watchGraceSeconds = 5;
/** A watch that lasts this long was a good one, however it ends. */
const steadyMs = 3000;

/** Lists and watches until the signal ends it, through expired versions, silence and restarts. */
export function startInformer<T extends KubeObject>(
  transport: Transport,
  collection: Collection,
  cache: ObjectSink<T>,
  options: WatchOptions,
): Watch {
  const signals = [options.signal, transport.closed];
  let attempted = (): void => {};
  const state = {
    synced: false,
    error: undefined as KubeError | undefined,
    firstAttempt: new Promise<void>((resolve) => (attempted = resolve)),
  };
  /** Where the next watch starts; undefined when a list must come first. */
  let version: string | undefined;

  function put(object: T): void {
    throwIfAborted(signals);
    callBack(() => cache.put(object));
  }

  async function list(): Promise<string> {
    cache.beginList();
    const sink = { beginList: () => cache.beginList(), put };
    const listed = await listInto(transport, collection, { ...options, retries: 2 }, sink);
    callBack(() => cache.endList());
    state.synced = true;
    state.error = undefined;
    callBack(() => options.onSync?.());
    attempted();
    return listed;
  }

  /** A version is required: without one, the server waits for its watch cache to catch up with etcd, or refuses. */
  async function watch(resourceVersion: string, onAccepted: () => void): Promise<void> {
    const seconds = minWatchSeconds + Math.round(Math.random() * watchSpreadSeconds);
    const query = {
      watch: 'true',
      allowWatchBookmarks: 'true',
      resourceVersion,
      timeoutSeconds: `${seconds}`,
    };
    const call = buildCall('watch', collection, options, query);
    const timeoutMs = (seconds + watchGraceSeconds) * 1000;
    const body = await transport.stream(call.path, { ...call, timeoutMs, retries: 0, urgent: true });
    state.error = undefined;
    onAccepted();
    for await (const line of readLines(body)) {
      throwIfAborted(signals);
      const event = parseJsonOrNothing<WatchEvent<T>>(line);
      if (!event?.object)
        throw new KubeError(
          `The watch of ${collection.plural} was garbled. Check any proxy before the API server.`,
          0,
        );
      if (event.type === 'ERROR') throw createStatusError(call, event.object.code ?? 500, event.object);
      version = event.object.metadata.resourceVersion;
      if (event.type === 'DELETED') callBack(() => cache.delete(event.object));
      else if (event.type !== 'BOOKMARK') put(event.object);
    }
  }

  async function run(): Promise<void> {
    for (let failures = 0; !isAborted(signals);) {
      let watchingSince = Infinity;
      let failure: KubeError | undefined;
      try {
        version ??= await list();
        await watch(version, () => (watchingSince = performance.now()));
      } catch (error) {
        if (isAborted(signals)) return;
        if (!(error instanceof KubeError)) throw error;
        failure = error;
        if (!canResume(error, watchingSince < Infinity)) version = undefined;
        // Versions expire in the ordinary course of things.
        if (error.status !== 410 || !state.synced) {
          state.error = error;
          callBack(() => options.onError?.(error));
          attempted();
        }
      }
      failures = performance.now() - watchingSince > steadyMs ? 0 : failures + 1;
      if (failure || failures > 0)
        await pause(computeDelay(failure, failures, transport.maxBackoff), ...signals);
    }
  }

  void run().finally(attempted);
  return state;
}

/** Whole lines only: an event that was cut off comes again with the next watch. */
async function* readLines(body: AsyncIterable<Uint8Array>): AsyncIterable<string> {
  const decoder = new TextDecoder();
  let unfinished = '';
  for await (const chunk of body) {
    const parts = decoder.decode(chunk, { stream: true }).split('\n');
    parts[0] = unfinished + parts[0];
    unfinished = parts.pop() ?? '';
    yield* parts.filter(Boolean);
  }
}

/** A server that was away may be back with a restored etcd, on which our version would wait for ever. */
function canResume({ status, message }: KubeError, wasWatching: boolean): boolean {
  if (status === 0) return wasWatching;
  return status === 429 || (status >= 500 && !message.includes('Too large resource version'));
}

/** Knocking on a closed port costs the server nothing; a refusal lasts until a person acts. */
function computeDelay(failure: KubeError | undefined, failures: number, maxBackoff: number): number {
  if (failure?.status === 0) return backoff(failures, Math.min(1000, maxBackoff));
  if (failure && failure.status !== 410 && !isRetryable(failure)) return backoff(failures + 3, maxBackoff);
  return (failure?.retryAfterMs ?? 0) + backoff(failures, maxBackoff / 2);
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
