import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { Control } from '../../core/model/control.js';
import type { NodeRecord, Scan } from '../../core/model/record.js';
import type { Catalog } from './catalog.js';
import { controlsSchema, recordFormat, storedRecordSchema, type StoredRecord } from './record-schema.js';
import { recipeOf, type Recipe } from '../../core/model/attempt.js';

/** A record as bytes. */
export interface RecordDocument {
  /** Two lines of JSON: the summary, and the controls' text. */
  readonly head: Buffer;
  /** A line of JSON for each control. */
  readonly evidence: Buffer;
}

export type Unreadable = 'damaged' | 'newer';

export function encodeRecord(
  { node, uid, scan, attempt, changes }: NodeRecord,
  evidence: Buffer,
): RecordDocument {
  const controls = JSON.stringify(scan?.outcomes.map(({ control }) => control) ?? []);
  const summary = {
    format: recordFormat,
    node,
    uid,
    scan: scan && {
      run: scan.run,
      at: scan.at,
      firstAt: scan.firstAt,
      image: scan.image,
      ...storedRecipe(scan),
      controlsHash: hashOf(controls),
      evidenceCrc: crc32(evidence),
      statuses: scan.outcomes.map(({ status }) => status),
      auditErrors: scan.outcomes.flatMap(({ auditError }, index) => (auditError ? [index] : [])),
      failingSince: scan.failingSince,
    },
    attempt: attempt && { ...attempt, ...storedRecipe(attempt) },
    changes,
  };
  return { head: Buffer.from(`${JSON.stringify(summary)}\n${controls}\n`), evidence };
}

/** The run of a record's good scan, without reading the rest. */
export function runIn({ head }: Pick<RecordDocument, 'head'>): string | undefined {
  const [, quoted] = /"scan":\{"run":("(?:[^"\\]|\\.)*")/.exec(head.toString('utf8', 0, 4096)) ?? [];
  return quoted && (JSON.parse(quoted) as string);
}

export function decodeRecord({ head, evidence }: RecordDocument, catalog: Catalog): NodeRecord | Unreadable {
  try {
    const summaryEnd = head.includes('\n') ? head.indexOf('\n') : head.length;
    const json = JSON.parse(head.toString('utf8', 0, summaryEnd)) as { format: number };
    if (json.format > recordFormat) return 'newer';
    const { node, uid, scan, attempt, changes } = storedRecordSchema.parse(json);
    if (scan && scan.evidenceCrc !== crc32(evidence)) return 'damaged';
    return {
      node,
      uid,
      scan: scan && decodeScan(scan, head.subarray(summaryEnd + 1, -1), catalog),
      attempt: attempt && { ...attempt, ...recipeOf(attempt) },
      changes: changes.map((one) =>
        one.kind === 'benchmark' ? one : { ...one, control: catalog.share(one.control) },
      ),
    };
  } catch {
    return 'damaged';
  }
}

function decodeScan(scan: NonNullable<StoredRecord['scan']>, controlsLine: Buffer, catalog: Catalog): Scan {
  // Most nodes have the same controls, so their text is parsed once.
  const controls = catalog.once(`${scan.controlsHash} ${crc32(controlsLine)}`, () => {
    if (hashOf(controlsLine) !== scan.controlsHash) throw new Error('the controls do not match their hash');
    return controlsSchema.parse(JSON.parse(controlsLine.toString())).map((control) => catalog.share(control));
  });
  if (controls.length !== scan.statuses.length) throw new Error('the statuses do not match the controls');
  return {
    run: scan.run,
    at: scan.at,
    firstAt: scan.firstAt,
    image: scan.image,
    ...recipeOf(scan),
    outcomes: scan.statuses.map((status, index) =>
      catalog.outcome(controls[index] as Control, status, scan.auditErrors.includes(index)),
    ),
    failingSince: scan.failingSince,
  };
}

function storedRecipe({ templateHash, nodeTargetsOnly }: Recipe): Recipe {
  return {
    templateHash: nodeTargetsOnly ? `${templateHash}-node` : templateHash,
    nodeTargetsOnly: undefined,
  };
}

function hashOf(controls: string | Buffer): string {
  return createHash('sha256').update(controls).digest('base64url').slice(0, 22);
}
