import { hash, sign, type KeyObject } from 'node:crypto';
import { crc32, gunzipSync } from 'node:zlib';
import { z } from 'zod';
import { gapCauses } from '../../core/model/gap.js';
import { archiveFormat } from './archive-schema.js';

const time = z.iso.datetime();
const headerSchema = z.object({
  format: z.literal([1, archiveFormat]),
  segment: z.int().positive(),
  kind: z.enum(['checkpoint', 'changes', 'gap']),
  from: time,
  until: time,
  cause: z.enum(gapCauses).optional(),
  /** Stands for the cluster, whatever it is called. */
  cluster: z.string().optional(),
  /** Names a checkpoint and the changes that build on it, which `part` counts from 0. */
  journal: z.string().optional(),
  part: z.int().optional(),
  writtenAt: time,
  /** The segment before is of an earlier day, so pruning may end here. */
  opensDay: z.boolean(),
  previous: z.string().optional(),
  body: z.string(),
  signature: z.string().optional(),
});
const compiledHeaderSchema = z.compile(headerSchema);
export type SegmentHeader = z.infer<typeof headerSchema>;

export type UnsealedHeader = Omit<SegmentHeader, 'format' | 'body' | 'signature'>;

export interface ArchiveSegment {
  readonly path: string;
  readonly header: SegmentHeader;
  /** The hash of the whole file. */
  readonly hash: string;
  /** Lines of JSON in gzip, or nothing. */
  readonly body: Buffer;
  /** The text that the signature covers. */
  readonly signed: string;
}

export function encodeSegment(fields: UnsealedHeader, body: Buffer, key: KeyObject | undefined): Buffer {
  const header = { format: archiveFormat, ...fields, body: sha256(body) };
  const signature = key && sign(null, Buffer.from(JSON.stringify(header)), key).toString('base64');
  return Buffer.concat([
    buildStoredMember(Buffer.from(`${JSON.stringify({ ...header, signature })}\n`)),
    body,
  ]);
}

export function decodeSegment(path: string, bytes: Buffer): ArchiveSegment | 'changed' | 'newer' {
  try {
    const line = bytes.subarray(opening.length + 4, opening.length + 4 + bytes.readUInt16LE(opening.length));
    const member = buildStoredMember(line);
    if (!member.equals(bytes.subarray(0, member.length))) return 'changed';
    const json = JSON.parse(line.toString()) as Partial<SegmentHeader>;
    if (Number(json.format) > archiveFormat) return 'newer';
    const header = compiledHeaderSchema.parse(json);
    const signed = JSON.stringify({ ...json, signature: undefined });
    const body = bytes.subarray(member.length);
    return sha256(body) === header.body ? { path, header, hash: sha256(bytes), body, signed } : 'changed';
  } catch {
    return 'changed';
  }
}

/** `from` is where the one before ends, so all who would follow that one ask for the same name, and one gets it. */
export function formatPath({ segment, from }: Pick<SegmentHeader, 'segment' | 'from'>): string {
  return `${formatDay(from)}/${String(segment).padStart(10, '0')}.jsonl.gz`;
}

export function parseNumber(path: string): number {
  return parseInt(path.slice(path.indexOf('/') + 1), 10);
}

/** The lines of a segment's body, each of which is JSON. */
export function listLines({ body }: ArchiveSegment): string[] {
  return body.length > 0 ? gunzipSync(body).toString().split('\n').slice(0, -1) : [];
}

export function formatDay(time: string | number): string {
  return (typeof time === 'string' ? time : new Date(time).toISOString()).slice(0, 10);
}

export function sha256(bytes: Buffer): string {
  return hash('sha256', bytes);
}

/** gzip's header, and the start of one last block that is not compressed. */
const opening = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff, 1]);

/** gzip in the one way that leaves no byte free to change. zlib's own output varies with the platform. */
function buildStoredMember(line: Buffer): Buffer {
  const lengths = Buffer.alloc(4);
  lengths.writeUInt16LE(line.length);
  lengths.writeUInt16LE(line.length ^ 0xffff, 2);
  const trailer = Buffer.alloc(8);
  trailer.writeUInt32LE(crc32(line));
  trailer.writeUInt32LE(line.length, 4);
  return Buffer.concat([opening, lengths, line, trailer]);
}
