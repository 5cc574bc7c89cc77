import type { V1ObjectMeta } from '@kubernetes/client-node';
import type { Context } from '../config/context.js';
import type { Clock } from '../model/clock.js';
import { ExpectedError } from '../model/errors.js';
import type { CacheOptions, ObjectSink } from './informer-cache.js';

/** One of client-node's types as the API server sends it: its times are text, not Dates. */
export type AsSent<T> = T extends Date ? string : { [Key in keyof T]: AsSent<T[Key]> };

/** The part of an object that every kind has. Objects stay plain JSON, so unknown fields survive. */
export interface KubeObject {
  apiVersion?: string;
  kind?: string;
  metadata: AsSent<V1ObjectMeta> & { name: string };
}

/** The objects of one kind, in one namespace or in the whole cluster. */
export interface Collection {
  /** `v1`, `batch/v1`. */
  readonly apiVersion: string;
  /** `jobs`. */
  readonly plural: string;
  readonly namespace?: string;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** Empty values are left out. */
  query?: Record<string, string | undefined>;
  /** For each try; 15 s unless given. */
  timeoutMs?: number;
  /** Further tries after a 429, a 5xx, a timeout or a broken connection; 4 unless given. */
  retries?: number;
  /** Does not queue behind `qps`: for leases and access reviews, which a round of scans must not delay. */
  urgent?: boolean;
}

export interface ListOptions extends Pick<CallOptions, 'signal' | 'retries'> {
  labelSelector?: string;
  fieldSelector?: string;
  /** The server sends each object's `metadata` alone. */
  metadataOnly?: boolean;
}

export interface WatchOptions extends ListOptions {
  /** Ends the watch. */
  signal: AbortSignal;
  /** Called after each whole list. */
  onSync?(): void;
  /** Called for each failure. The watch goes on trying. */
  onError?(error: KubeError): void;
}

/** A collection, kept current by a watch that outlives expired versions, silence and restarts. */
export interface Informer<Kept> extends Watch {
  readonly items: ReadonlyMap<string, Kept>;
}

export interface Watch {
  /** True from the first whole list on. */
  readonly synced: boolean;
  /** The last failure, until the next success. */
  readonly error: KubeError | undefined;
  /** Resolves when the first list has succeeded or failed, or the signal has ended the watch. Never rejects. */
  readonly firstAttempt: Promise<void>;
}

/** Every call fails with a `KubeError`, or with the reason of its aborted signal. */
export interface KubeApi {
  readonly server: string;
  /** The kubeconfig's name for the cluster; empty inside a pod. */
  readonly clusterName: string;
  /** The pod's own namespace, else the context's, else `kube-system`. */
  readonly defaultNamespace: string;
  /** PEM of the authority that the server is verified against, where one is configured. */
  readonly certificateAuthority: string | undefined;
  /** Whether the API server answered when last tried; undefined before that. */
  readonly up: boolean | undefined;
  /** The API server's time, and this machine's until it has answered. */
  readonly now: Clock;
  /** By how many milliseconds this machine's clock is ahead of that; undefined until it has answered. */
  readonly clockSkew: number | undefined;

  /** Undefined for a 404. */
  get<T>(collection: Collection, name: string, options?: CallOptions): Promise<T | undefined>;
  /** Fetches a page at a time. */
  list<T>(collection: Collection, options?: ListOptions): AsyncIterable<T>;
  create<T>(collection: Collection, object: object, options?: CallOptions): Promise<T>;
  replace<T>(collection: Collection, object: KubeObject, options?: CallOptions): Promise<T>;
  /** A JSON merge patch. */
  patch<T>(collection: Collection, name: string, patch: object, options?: CallOptions): Promise<T>;
  /** In the background, dependents included. False where it was gone already, or a precondition failed. */
  remove(
    collection: Collection,
    name: string,
    options?: CallOptions & { uid?: string; resourceVersion?: string },
  ): Promise<boolean>;
  /** For paths that the calls above do not reach, such as subresources and discovery. */
  request<T>(
    method: string,
    path: string,
    options?: CallOptions & { body?: object; contentType?: string },
  ): Promise<T>;
  /** A GET whose body is read as it comes. `timeoutMs` bounds each silence; a body that breaks off throws. */
  stream(path: string, options?: CallOptions): Promise<AsyncIterable<Uint8Array>>;
  /** Follows a collection into a cache of its own. */
  inform<T extends KubeObject, Kept>(
    collection: Collection,
    options: WatchOptions & CacheOptions<T, Kept>,
  ): Informer<Kept>;
  follow<T extends KubeObject>(collection: Collection, sink: ObjectSink<T>, options: WatchOptions): Watch;
  /** Ends every connection. */
  close(): void;
}

/** The context of work in a cluster. */
export interface KubeContext extends Context {
  readonly api: KubeApi;
  /** The exporter's own. */
  readonly namespace: string;
}

export class KubeError extends ExpectedError {
  /** How long the server asked to be left alone. */
  retryAfterMs = 0;

  constructor(
    message: string,
    /** The HTTP status, or 0 where no answer came. */
    readonly status: number,
    /** The API server's own word, such as `AlreadyExists`; else empty. */
    readonly reason = '',
  ) {
    super(message);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is KubeError {
  return error instanceof KubeError && statuses.includes(error.status);
}

/** Undefined where the call fails with one of these statuses. */
export function unlessStatus<T>(call: Promise<T>, ...statuses: number[]): Promise<T | undefined> {
  return call.catch((error: unknown) => {
    if (hasStatus(error, ...statuses)) return undefined;
    throw error;
  });
}
