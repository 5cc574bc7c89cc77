import { hash } from 'node:crypto';
import type { V1OwnerReference } from '@kubernetes/client-node';
import type { ScanNode } from '../../core/model/node.js';

export function toNodeReference({ name, uid }: ScanNode): V1OwnerReference {
  return { apiVersion: 'v1', kind: 'Node', name, uid };
}

/** What Kubernetes takes of a node's name, with room left for a prefix and a digest. Two names may give the same. */
export function toObjectName(node: string): string {
  const words = node
    .slice(0, 200)
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return words?.join('-') ?? 'node';
}

export function digest(...parts: string[]): string {
  return hash('sha256', parts.join('\0')).slice(0, 12);
}
