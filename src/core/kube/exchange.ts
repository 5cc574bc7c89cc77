import http, { type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import https from 'node:https';
import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import { createGunzip, gunzip } from 'node:zlib';
import { productName } from '../model/names.js';
import type { CallOptions } from './api.js';
import type { RequestIdentity } from './credentials.js';
import type { Purpose } from './failures.js';
import { onAbort, throwIfAborted, type Signals } from './waiting.js';

export interface Call extends CallOptions, Purpose {
  /** GET unless given. */
  readonly method?: string;
  readonly body?: object;
  readonly contentType?: string;
  /** JSON unless given. */
  readonly accept?: string | undefined;
  readonly encoding?: 'gzip' | 'identity';
}

/** An answer whose head has come. Its body must be read in one of the two ways. */
export interface ApiResponse {
  readonly status: number;
  readonly date: string | undefined;
  readonly retryAfterMs: number;
  /** Within what is left of the timeout. */
  whole(): Promise<Buffer>;
  /** With the timeout starting anew for each chunk. */
  chunks(): AsyncIterable<Uint8Array>;
}

/** The server had closed a kept connection by the time it was used again. */
export class StaleConnection extends Error {}

/** One HTTP request, with no second try. */
export async function exchange(
  server: string,
  identity: RequestIdentity,
  { method, path, query = {}, timeoutMs = 15_000, accept, encoding, contentType, ...call }: Call,
  signals: Signals,
): Promise<ApiResponse> {
  throwIfAborted(signals);
  // The server may have a path of its own, as behind Rancher.
  const url = new URL(server + path);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  const body = call.body && JSON.stringify(call.body);
  const headers = {
    ...identity.headers,
    accept: accept ?? 'application/json',
    ...(encoding && { 'accept-encoding': encoding }),
    'user-agent': productName,
    // Node leaves the length out for DELETE.
    ...(body && {
      'content-type': contentType ?? 'application/json',
      'content-length': Buffer.byteLength(body),
    }),
  };
  const request = (url.protocol === 'http:' ? http : https).request(url, { ...identity, method, headers });
  let response: IncomingMessage | undefined;
  let refuse: (error: Error) => void;

  function fail(error: Error): void {
    stopWatching();
    // A request that still waits for a proxy's tunnel would not report its end until the tunnel is there.
    refuse(error);
    (response ?? request).destroy(error);
  }
  function giveUp(): void {
    fail(new Error(`timed out after ${timeoutMs / 1000} s`));
    // Whatever silenced this connection has probably silenced the idle ones too.
    for (const socket of Object.values(identity.agent.freeSockets).flat()) socket?.destroy();
  }
  function stopWatching(): void {
    clearTimeout(timer);
    stopListening();
  }
  let timer = setTimeout(giveUp, timeoutMs);
  const stopListening = onAbort(signals, fail);

  const head = await new Promise<IncomingMessage>((resolve, reject) => {
    refuse = reject;
    request.on('response', (message) => resolve((response = message)));
    request.on('error', (error: NodeJS.ErrnoException) => {
      if (response) return;
      const stale = request.reusedSocket && (error.code === 'ECONNRESET' || error.code === 'EPIPE');
      fail(stale ? new StaleConnection(error.message) : error);
    });
    request.end(body);
  });

  return {
    status: head.statusCode ?? 0,
    date: head.headers.date,
    retryAfterMs: parseRetryAfter(head.headers),
    async whole() {
      const parts = (await head.toArray().finally(stopWatching)) as Buffer[];
      const bytes = Buffer.concat(parts);
      return head.headers['content-encoding'] === 'gzip' ? promisify(gunzip)(bytes) : bytes;
    },
    async *chunks() {
      try {
        const isPacked = head.headers['content-encoding'] === 'gzip';
        // The server flushes each item, and each piece costs zlib a change of threads. An iterator joins those that wait.
        for await (const chunk of isPacked
          ? pipeline(head.iterator(), createGunzip({ chunkSize: 65_536 }), () => {})
          : head) {
          // A slow reader is not a silent server.
          clearTimeout(timer);
          yield chunk as Buffer;
          timer = setTimeout(giveUp, timeoutMs);
        }
      } finally {
        stopWatching();
        head.destroy();
      }
    },
  };
}

function parseRetryAfter({ 'retry-after': header = '', date }: IncomingHttpHeaders): number {
  const sentAt = Date.parse(date ?? '') || Date.now();
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - sentAt;
  return ms > 0 ? Math.min(ms, 60_000) : 0;
}
