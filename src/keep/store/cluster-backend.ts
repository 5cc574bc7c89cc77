import { constants, gunzipSync, gzipSync } from 'node:zlib';
import type { V1ConfigMap } from '@kubernetes/client-node';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { unlessStatus, type KubeApi, type KubeObject } from '../../core/kube/api.js';
import { configMaps } from '../../core/kube/collections.js';
import { ExpectedError, tryParse } from '../../core/model/errors.js';
import { memoize } from '../../core/model/maps.js';
import { anchorName, productName, recordLabel } from '../../core/model/names.js';
import type { Anchor } from './anchor.js';
import { historyKey, type Backend, type Replacement } from './backend.js';
import type { RecordDocument } from './record-format.js';

type RecordMap = KubeObject & Pick<V1ConfigMap, 'binaryData'>;

const historyLabel = `${productName}/history`;
const headKey = 'record.jsonl.gz';
const evidenceKey = 'evidence.jsonl.gz';
/** A ConfigMap holds 1 MiB. */
const maxRecordSize = 1_000_000;
const maxUnpackedSize = 64 * 1024 * 1024;
const maxConflicts = 8;

/** A compressed ConfigMap per node, owned by the anchor. */
export function createClusterBackend(api: KubeApi, anchor: Anchor, log: Logger): Backend {
  const { namespace, cronjob } = anchor;
  const collection = configMaps(namespace);
  const prefix = `${cronjob}-result-`;
  const historyName = `${cronjob}-${historyKey}`;
  const toName = (key: string): string => (key === historyKey ? historyName : prefix + key);
  // The read before a scan also serves the write after it. If it is outdated by then, the write conflicts.
  const lastRead = new LRUCache<string, { object: RecordMap | undefined }>({ max: 500 });

  async function write(key: string, current: RecordMap | undefined, next: Replacement): Promise<boolean> {
    const { resourceVersion } = current?.metadata ?? {};
    if (next === 'remove') return !current || api.remove(collection, toName(key), { resourceVersion });
    if (!next) return true;
    const object = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: {
        name: toName(key),
        resourceVersion,
        labels: { [key === historyKey ? historyLabel : recordLabel]: cronjob },
        ownerReferences: [
          { apiVersion: 'v1', kind: 'ConfigMap', name: anchorName(cronjob), uid: await anchor.uid() },
        ],
      },
      binaryData: { [headKey]: pack(next.head), [evidenceKey]: pack(next.evidence) },
    };
    const written = current
      ? unlessStatus(api.replace(collection, object), 404, 409)
      : unlessStatus(api.create(collection, object), 409);
    return (await written) !== undefined;
  }

  async function loadLabelled(
    label: string,
    ...[report, follow, signal]: Parameters<Backend['load']>
  ): Promise<void> {
    const labelSelector = `${label}=${cronjob}`;
    const reportObject = (name: string, object: RecordMap | undefined): void => {
      const key = name === historyName ? historyKey : name.slice(prefix.length);
      if (name === toName(key)) report(key, object && unpackAll(object));
    };
    if (!follow) {
      for await (const object of api.list<RecordMap>(collection, { labelSelector, signal })) {
        reportObject(object.metadata.name, object);
      }
      return;
    }
    await new Promise<void>((resolve) => {
      signal.addEventListener('abort', () => resolve());
      api.inform<RecordMap, true>(collection, {
        labelSelector,
        signal,
        // Each record is handed on as it passes, so that the mirror holds none of their bytes.
        keep(object) {
          reportObject(object.metadata.name, object);
          return true;
        },
        onChange: (name, after) => after ?? reportObject(name, undefined),
        onSync: resolve,
        onError: (error) => log.warn(`Cannot watch the stored results: ${error.message}`),
      });
    });
    signal.throwIfAborted();
  }

  return {
    description: `the cluster store ${namespace}/${anchorName(cronjob)}`,

    async load(...how) {
      await Promise.all([recordLabel, historyLabel].map((label) => loadLabelled(label, ...how)));
    },

    async read(key) {
      const object = await api.get<RecordMap>(collection, toName(key));
      lastRead.set(key, { object });
      return object && unpackAll(object);
    },

    async modify(key, replace) {
      for (let conflicts = 0; conflicts < maxConflicts; conflicts++) {
        const remembered = lastRead.get(key);
        lastRead.delete(key);
        const current = remembered ? remembered.object : await api.get<RecordMap>(collection, toName(key));
        const next = await replace(current && unpackAll(current));
        // Leaving a record alone is only right if it was the current one that was judged.
        if (remembered && (!next || next === 'remove')) continue;
        if (await write(key, current, next)) return;
      }
      throw new ExpectedError(
        `ConfigMap "${toName(key)}" changed ${maxConflicts} times while it was being written.`,
      );
    },

    // Held compressed, about 2 KB a node: a report would otherwise cost a request for each.
    holdEvidence(_key, document) {
      const packed = document.packedEvidence ?? pack(document.evidence);
      return () => unpack(packed);
    },

    fits: ({ head, evidence }) =>
      head.length + evidence.length < maxRecordSize ||
      (evidence.length < maxUnpackedSize &&
        compress(head).length + compress(evidence).length < maxRecordSize),
  };
}

function unpackAll({ binaryData = {} }: RecordMap): RecordDocument {
  const packed = binaryData[evidenceKey] ?? '';
  let head: Buffer | undefined;
  return {
    crcs: { head: readTrailer(binaryData[headKey] ?? '').crc, evidence: readTrailer(packed).crc },
    packedEvidence: packed,
    get head() {
      return (head ??= unpack(binaryData[headKey]));
    },
    get evidence() {
      return unpack(packed);
    },
  };
}

/** gzip ends in the checksum and the length of what it holds, four bytes each. */
function readTrailer(packed: string): { crc: number; length: number } {
  const end = Buffer.from(packed.slice(-16), 'base64').subarray(-8);
  return end.length < 8 ? { crc: 0, length: 0 } : { crc: end.readUInt32LE(0), length: end.readUInt32LE(4) };
}

/** Once for `fits` and the write that follows. */
const compress = memoize((bytes: Buffer) => gzipSync(bytes));

function pack(bytes: Buffer): string {
  return compress(bytes).toString('base64');
}

/** Bytes that cannot be unpacked come out empty, which reads as a damaged record. */
function unpack(packed = ''): Buffer {
  // With room for the whole, zlib has no chunks to copy together.
  const chunkSize = Math.min(readTrailer(packed).length, maxUnpackedSize) + constants.Z_MIN_CHUNK;
  const options = { chunkSize, maxOutputLength: maxUnpackedSize };
  return tryParse(() => gunzipSync(Buffer.from(packed, 'base64'), options)) ?? Buffer.alloc(0);
}
