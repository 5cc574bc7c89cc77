import { TokenBucket } from 'limiter';
import pLimit from 'p-limit';
import { defaultTimings, type Timings } from '../config/timings.js';
import { KubeError, type KubeApi } from './api.js';
import { keepCredentials, type RequestIdentity } from './credentials.js';
import { exchange, StaleConnection, type ApiResponse, type Call } from './exchange.js';
import { createConnectionError, createStatusError, isRetryable, parseStatus } from './failures.js';
import { parseQuietly } from './json.js';
import type { LocatedCluster } from './locate.js';
import { ServerClock } from './server-clock.js';
import { abortable, backoff, isAborted, pause, throwIfAborted, type Signals } from './waiting.js';

export interface TransportOptions {
  qps: number;
  burst: number;
  timings?: Timings;
  /** Called for each try. `code` is 0 where no answer came. */
  onRequest?(verb: string, code: number): void;
}

/** Requests that are authenticated, throttled, timed and retried. */
export interface Transport extends Pick<KubeApi, 'up' | 'now' | 'clockSkew' | 'request' | 'close'> {
  readonly closed: AbortSignal;
  readonly maxBackoff: number;
  /** Like `request`, but `read` takes the body as it comes, anew for each try. */
  read<T>(call: Call, read: (body: AsyncIterable<Uint8Array>) => Promise<T>): Promise<T>;
  stream(path: string, options?: Partial<Call>): Promise<AsyncIterable<Uint8Array>>;
}

const verbs: Record<string, string> = { POST: 'create', PUT: 'update' };

export function createTransport(located: LocatedCluster, limits: TransportOptions): Transport {
  const { server } = located;
  const maxBackoff = (limits.timings ?? defaultTimings).maxApiBackoff;
  const credentials = keepCredentials(located);
  const throttle = createThrottle(limits.qps, limits.burst);
  const clock = new ServerClock();
  const closing = new AbortController();
  let identity: RequestIdentity | undefined;
  let up: boolean | undefined;

  async function send<T>(call: Call, read: (answer: ApiResponse) => Promise<T>): Promise<T> {
    const signals = [call.signal, closing.signal];
    let renewed = false;
    for (let failures = 0; ;) {
      throwIfAborted(signals);
      if (!call.urgent) await throttle(signals);
      const used = (identity = await abortable(credentials.current(), signals));
      let answer: ApiResponse | undefined;
      let failure: KubeError;
      try {
        const sentAt = performance.now();
        answer = await exchange(server, used, call, signals);
        // A 5xx may be a load balancer's, which has a clock of its own.
        if (answer.status < 500) clock.observe(answer.date, sentAt);
        if (answer.status < 300) {
          const value = await read(answer);
          up = true;
          return value;
        }
        const status = parseStatus(await answer.whole());
        // A load balancer answers for a server that is down, but not with a Status.
        up = status !== undefined || answer.status < 500;
        failure = createStatusError(call, answer.status, status);
      } catch (error) {
        throwIfAborted(signals);
        if (error instanceof StaleConnection) continue;
        up = false;
        failure = createConnectionError(call, server, error);
      } finally {
        if (answer || !isAborted(signals)) limits.onRequest?.(call.verb, answer?.status ?? 0);
      }

      if (failure.status === 401 && !renewed) {
        renewed = true;
        if (await abortable(credentials.renew(used), signals)) continue;
      }
      failure.retryAfterMs = answer?.retryAfterMs ?? 0;
      if (!isRetryable(failure) || ++failures > (call.retries ?? 4)) throw failure;
      await pause(failure.retryAfterMs + backoff(failures, maxBackoff / 2), ...signals);
    }
  }

  async function* readChunks(answer: ApiResponse, call: Call): AsyncIterable<Uint8Array> {
    try {
      yield* answer.chunks();
    } catch (error) {
      throwIfAborted([call.signal, closing.signal]);
      throw createConnectionError(call, server, error);
    }
  }

  // Inside the cluster, bandwidth is cheaper than the API server's time.
  const encoding = located.inPod ? 'identity' : 'gzip';
  return {
    get up() {
      return up;
    },
    now: clock.now,
    get clockSkew() {
      return clock.skew;
    },
    closed: closing.signal,
    maxBackoff,
    request<T>(method: string, path: string, options?: Partial<Call>) {
      const call = { ...options, method, path, verb: verbs[method] ?? method.toLowerCase() };
      return send({ ...call, encoding }, async (answer) => {
        const body = await answer.whole();
        return (body.length === 0 ? undefined : parseQuietly(body.toString())) as T;
      });
    },
    read: (call, read) => send({ ...call, encoding }, (answer) => read(answer.chunks())),
    stream(path, options) {
      const call = { verb: 'get', path, ...options, accept: options?.accept ?? 'application/json, */*' };
      return send(call, (answer) => Promise.resolve(readChunks(answer, call)));
    },
    close() {
      closing.abort(new KubeError(`The connection to ${server} was closed.`, 0, 'Closed'));
      identity?.agent.destroy();
    },
  };
}

/** Lets `burst` callers through at once and `qps` a second after that, in order. A caller that aborts uses no token. */
export function createThrottle(qps: number, burst: number): (signals: Signals) => Promise<void> {
  const bucket = createFullBucket(qps, burst);
  const inLine = pLimit(1);

  async function takeToken(signals: Signals): Promise<void> {
    while (!isAborted(signals) && !bucket.tryRemoveTokens(1)) await pause(bucket.getWaitTime(1), ...signals);
  }
  return (signals) => abortable(inLine(takeToken, signals), signals);
}

export function createFullBucket(perSecond: number, burst: number): TokenBucket {
  const bucket = new TokenBucket({ bucketSize: burst, tokensPerInterval: perSecond, interval: 'second' });
  bucket.content = burst;
  return bucket;
}
