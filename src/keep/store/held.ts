import { gunzipSync, gzipSync } from 'node:zlib';
import type { NodeRecord } from '../../core/model/record.js';

export interface Entry {
  readonly record: NodeRecord;
  readonly evidence: () => Buffer;
}

/** A record that is served from memory, because the backend does not have it. */
export interface Held extends Entry {
  /**
   * `unsaved`: the write failed, and is tried again. `lost`: it was deleted, and the leader writes it back.
   * `unwritable`: trying again cannot help.
   */
  readonly why: 'unsaved' | 'lost' | 'unwritable';
}

export function held({ record, evidence }: Entry, why: Held['why']): Held {
  // As text, since each small Buffer would pin a pool of 8 KiB.
  return unpacking(record, gzipSync(evidence()).toString('latin1'), why);
}

/** Apart, so that its closure cannot hold on to the unpacked evidence. */
function unpacking(record: NodeRecord, packed: string, why: Held['why']): Held {
  return { record, why, evidence: () => gunzipSync(Buffer.from(packed, 'latin1')) };
}
