import { gunzipSync } from 'node:zlib';
import type { V1ConfigMap } from '@kubernetes/client-node';
import { isFuture } from '../../src/core/model/clock.js';
import type { AdminClient } from '../sandbox/admin-client.js';

export interface StoredRecord {
  node: string;
  uid: string;
  scan?: { at: number };
  attempt?: { at: number };
}

export interface Ledger {
  /** By ConfigMap name. */
  readonly records: ReadonlyMap<string, StoredRecord>;
  readonly scansStored: number;
  /** As a person or a clean-up tool might. */
  deleteRecord(node: string): Promise<void>;
}

/** Sees every write to the cluster store, past the proxy, and reports any that costs a living node its result. */
export function keepLedger(
  admin: AdminClient,
  namespace: string,
  isAlive: (uid: string) => boolean,
  violation: (what: string) => void,
): Ledger {
  const configMaps = `/api/v1/namespaces/${namespace}/configmaps`;
  const deletedOnPurpose = new Set<string>();
  const ledger = {
    records: new Map<string, StoredRecord>(),
    scansStored: 0,
    async deleteRecord(node: string) {
      for (const [name, record] of [...ledger.records]) {
        if (record.node !== node) continue;
        deletedOnPurpose.add(name);
        await admin.delete(`${configMaps}/${name}`);
      }
    },
  };
  const path = `${configMaps}?watch=true&resourceVersion=0&timeoutSeconds=864000&labelSelector=kube-bench-exporter/record`;

  function note(name: string, after: StoredRecord | undefined): void {
    const before = ledger.records.get(name);
    if (after) ledger.records.set(name, after);
    else ledger.records.delete(name);
    if (after?.scan && after.scan.at !== before?.scan?.at) ledger.scansStored++;
    if (after && isFuture(Math.max(after.scan?.at ?? 0, after.attempt?.at ?? 0), Date.now()))
      violation(`the record of ${after.node} is dated in the future`);
    if (!after && deletedOnPurpose.delete(name)) return;
    if (!before?.scan || !isAlive(before.uid)) return;
    const harm = harmDone(before, after);
    if (harm) violation(`${new Date().toISOString()}: the stored result of ${before.node} ${harm}`);
  }

  async function follow(): Promise<void> {
    for await (const { type, object } of admin.watch<V1ConfigMap>(path))
      note(object.metadata?.name ?? '', type === 'DELETED' ? undefined : recordIn(object));
    throw new Error('its watch ended');
  }
  follow().catch((error) => violation(`the store could not be followed: ${String(error)}`));
  return ledger;
}

function harmDone(before: StoredRecord, after: StoredRecord | undefined): string | undefined {
  if (!after) return 'was deleted';
  if (after.uid !== before.uid) return 'was replaced by that of a deleted node of its name';
  if (!after.scan) return 'was lost';
  return after.scan.at < (before.scan?.at ?? 0) ? 'went back in time' : undefined;
}

function recordIn({ binaryData }: V1ConfigMap): StoredRecord {
  const lines = gunzipSync(Buffer.from(binaryData?.['record.jsonl.gz'] ?? '', 'base64')).toString();
  return JSON.parse(lines.slice(0, lines.indexOf('\n'))) as StoredRecord;
}
