import { randomInt } from 'node:crypto';
import type { KubeObject } from '../../core/kube/api.js';
import { isFuture } from '../../core/model/clock.js';
import { productName } from '../../core/model/names.js';

export interface Lease extends KubeObject {
  spec?: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
    leaseTransitions?: number;
  };
}

/** Node names, or undefined for every node. */
export interface ScanRequest {
  readonly nodes: string[] | undefined;
}

const requestAnnotation = `${productName}/scan-request`;
const objectsSeenAnnotation = `${productName}/objects-seen-at`;
const standInAnnotation = `${productName}/stand-in`;
const everyNode = '*';
/** The Lease is read every second, so it must stay small. A longer list becomes a request for every node. */
const maxRequestLength = 16_384;

export function buildEmptyLease(name: string): Lease {
  return { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name } };
}

/** A Lease's times must have exactly six decimals. */
export function formatMicroTime(time: Date): string {
  // The spare digits tell apart two claims that one identity makes in one millisecond.
  return time.toISOString().replace('Z', `${String(randomInt(1000)).padStart(3, '0')}Z`);
}

/** When a leader last knew its watches of objects to be current, or 0. Here it costs no write to the store. */
export function readObjectsSeen(lease: Lease, now: number): number {
  const time = Date.parse(lease.metadata.annotations?.[objectsSeenAnnotation] ?? '') || 0;
  return isFuture(time, now) ? 0 : time;
}

/** A leader that has not seen them yet leaves its forerunner's time. */
export function withObjectsSeen(lease: Lease, time: number): Lease {
  if (time === 0) return lease;
  return withAnnotation(lease, objectsSeenAnnotation, new Date(time).toISOString());
}

/** A holder that only stands in for the replicas writes `leads`. A replica that is back answers `relieved`. */
export function readStandIn(lease: Lease): string | undefined {
  return lease.metadata.annotations?.[standInAnnotation];
}

/** True where a replica holds the Lease, or was the last to. */
export function wasHeldByReplica(lease: Lease): boolean {
  return lease.spec?.renewTime !== undefined && !readStandIn(lease);
}

export function withStandIn(lease: Lease, state: 'leads' | 'relieved' | undefined): Lease {
  return withAnnotation(lease, standInAnnotation, state);
}

export function withoutHolder(lease: Lease): Lease {
  return { ...lease, spec: { ...lease.spec, holderIdentity: undefined } };
}

export function readRequest(lease: Lease): ScanRequest | undefined {
  const text = lease.metadata.annotations?.[requestAnnotation];
  if (!text) return undefined;
  return { nodes: text === everyNode ? undefined : text.split(',') };
}

export function mergeRequests(first: ScanRequest | undefined, second: ScanRequest): ScanRequest {
  if (!first) return second;
  return { nodes: first.nodes && second.nodes && [...new Set([...first.nodes, ...second.nodes])] };
}

/** Sets the request, or removes it. */
export function withRequest(lease: Lease, request: ScanRequest | undefined): Lease {
  const list = request?.nodes?.join(',');
  const text = list === undefined || list.length > maxRequestLength ? everyNode : list;
  return withAnnotation(lease, requestAnnotation, request && text);
}

function withAnnotation(lease: Lease, key: string, value: string | undefined): Lease {
  const annotations = { ...lease.metadata.annotations };
  if (value === undefined) delete annotations[key];
  else annotations[key] = value;
  return { ...lease, metadata: { ...lease.metadata, annotations } };
}

/**
 * Tells when someone else's Lease may be taken. Another machine's clock is never compared with ours: a Lease
 * expires once we have seen it stand still. `deferMs` is added where its holder was seen to renew it.
 */
export function watchExpiry(defaultMs: number, deferMs: number): (lease: Lease, now: number) => boolean {
  let renewal = '';
  let wasRenewed = false;
  let expiresAt = -Infinity;
  return ({ spec }, now) => {
    if (spec?.holderIdentity) {
      const seen = `${spec.holderIdentity} ${spec.renewTime}`;
      if (seen !== renewal) {
        wasRenewed = renewal !== '';
        renewal = seen;
        expiresAt = now + (spec.leaseDurationSeconds ? spec.leaseDurationSeconds * 1000 : defaultMs);
      }
    } else if (spec?.renewTime) {
      // Handed over. One that was deleted or blanked instead may still have a holder that has not noticed.
      expiresAt = Math.min(expiresAt, now);
    }
    return now >= expiresAt + (wasRenewed ? deferMs : 0);
  };
}
