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
const longestRequest = 16_384;

export function emptyLease(name: string): Lease {
  return { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name } };
}

/** A Lease's times must have exactly six decimals. */
export function microTime(time: Date): string {
  return time.toISOString().replace('Z', '000Z');
}

/** When a leader last knew its watches of objects to be current, or 0. Here it costs no write to the store. */
export function objectsSeenOn(lease: Lease, now: number): number {
  const time = Date.parse(lease.metadata.annotations?.[objectsSeenAnnotation] ?? '') || 0;
  return isFuture(time, now) ? 0 : time;
}

/** A leader that has not seen them yet leaves its forerunner's time. */
export function withObjectsSeen(lease: Lease, time: number): Lease {
  if (time === 0) return lease;
  return annotated(lease, objectsSeenAnnotation, new Date(time).toISOString());
}

/** A holder that only stands in for the replicas writes `leads`. A replica that is back answers `relieved`. */
export function standInOn(lease: Lease): string | undefined {
  return lease.metadata.annotations?.[standInAnnotation];
}

export function withStandIn(lease: Lease, state: 'leads' | 'relieved' | undefined): Lease {
  return annotated(lease, standInAnnotation, state);
}

export function released(lease: Lease): Lease {
  return { ...lease, spec: { ...lease.spec, holderIdentity: undefined } };
}

export function requestOn(lease: Lease): ScanRequest | undefined {
  const text = lease.metadata.annotations?.[requestAnnotation];
  if (!text) return undefined;
  return { nodes: text === everyNode ? undefined : text.split(',') };
}

export function merged(first: ScanRequest | undefined, second: ScanRequest): ScanRequest {
  if (!first) return second;
  return { nodes: first.nodes && second.nodes && [...new Set([...first.nodes, ...second.nodes])] };
}

/** Sets the request, or removes it. */
export function withRequest(lease: Lease, request: ScanRequest | undefined): Lease {
  const list = request?.nodes?.join(',');
  const text = list === undefined || list.length > longestRequest ? everyNode : list;
  return annotated(lease, requestAnnotation, request && text);
}

function annotated(lease: Lease, key: string, value: string | undefined): Lease {
  const annotations = { ...lease.metadata.annotations };
  if (value === undefined) delete annotations[key];
  else annotations[key] = value;
  return { ...lease, metadata: { ...lease.metadata, annotations } };
}
