import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { pickRecipe, type Recipe } from '../../core/model/attempt.js';
import type { Control, ControlId } from '../../core/model/control.js';
import { tryParse } from '../../core/model/errors.js';
import type { NodeRecord, Scan } from '../../core/model/record.js';
import { noEvidence, type Evidence, type Outcome, type Result } from '../../core/model/result.js';
import { cut } from '../../core/model/text.js';
import type { Catalog } from './catalog.js';
import {
  controlSchema,
  outcomesSchema,
  recordFormat,
  storedRecordSchema,
  type StoredScan,
} from './record-schema.js';

/** A record as bytes. A backend may put off unpacking either part until it is read. */
export interface RecordDocument {
  /** Two lines of JSON: the summary, and the controls' text. */
  readonly head: Buffer;
  /** A line of JSON for each control. */
  readonly evidence: Buffer;
  /** The parts' checksums, where they are known without unpacking. */
  readonly crcs?: { readonly head: number; readonly evidence: number };
  /** The evidence as the backend has it, where that is packed. */
  readonly packedEvidence?: string;
}

export function findCrc(document: RecordDocument, part: 'head' | 'evidence'): number {
  return document.crcs?.[part] ?? crc32(document[part]);
}

export type Unreadable = 'damaged' | 'newer';

export function encodeRecord(
  { node, uid, group, scan, attempt, changes, objects }: NodeRecord,
  evidence: Buffer,
): RecordDocument {
  const controls = JSON.stringify(scan?.outcomes.map(({ control }) => control) ?? []);
  // `readRun` counts on the run to come first.
  const encodeScan = ({ run, outcomes, ...fields }: Scan): StoredScan => ({
    run,
    ...fields,
    controlsHash: hashText(controls),
    evidenceCrc: crc32(evidence),
    statuses: outcomes.map(({ status }) => status),
    auditErrors: outcomes.flatMap(({ auditError }, index) => (auditError ? [index] : [])),
    verdicts: encodeVerdicts(outcomes),
  });
  const summary = {
    format: recordFormat,
    node,
    uid,
    group,
    scan: scan && encodeScan(scan),
    attempt,
    changes,
    objects,
  };
  return { head: encodeLines(JSON.stringify(summary), controls), evidence };
}

/** Joining the lines first would copy them, and one may be megabytes long. */
export function encodeLines(...lines: string[]): Buffer {
  const bytes = Buffer.alloc(
    lines.reduce((size, line) => size + Buffer.byteLength(line) + 1, 0),
    '\n',
  );
  let at = 0;
  for (const line of lines) at += bytes.write(line, at) + 1;
  return bytes;
}

/** The run of a record's good scan, without reading the rest. */
export function readRun({ head }: RecordDocument): string | undefined {
  const [, quoted] = /"scan":\{"run":("(?:[^"\\]|\\.)*")/.exec(head.toString('utf8', 0, 4096)) ?? [];
  return quoted && (JSON.parse(quoted) as string);
}

export function decodeRecord(document: RecordDocument, catalog: Catalog): NodeRecord | Unreadable {
  const { head } = document;
  try {
    const summaryEnd = head.includes('\n') ? head.indexOf('\n') : head.length;
    const json = JSON.parse(head.toString('utf8', 0, summaryEnd)) as { format: number };
    if (json.format > recordFormat) return 'newer';
    const { node, uid, group, scan, attempt, changes, objects } = storedRecordSchema.parse(json);
    if (scan && scan.evidenceCrc !== findCrc(document, 'evidence')) return 'damaged';
    return {
      node,
      uid,
      ...(group !== undefined && { group }),
      scan: scan && decodeScan(scan, head.subarray(summaryEnd + 1, -1), catalog),
      attempt: attempt && { ...attempt, ...decodeRecipe(attempt) },
      changes: changes.map((one) =>
        one.kind === 'benchmark' ? one : { ...one, control: catalog.share(one.control) },
      ),
      ...(objects && { objects }),
    };
  } catch {
    return 'damaged';
  }
}

function decodeScan(scan: StoredScan, controlsLine: Buffer, catalog: Catalog): Scan {
  const { run, at, firstAt, image, answers, rulesVersion, failingSince } = scan;
  const outcomes = decodeOutcomes(scan, controlsLine, catalog);
  return {
    run,
    at,
    firstAt,
    image,
    ...decodeRecipe(scan),
    ...(answers && { answers: catalog.share(answers) }),
    ...(rulesVersion && { rulesVersion }),
    outcomes,
    failingSince,
  };
}

/** Format 1 has no `nodeTargetsOnly`, and ends the hash in `-node` instead. */
function decodeRecipe(stored: Recipe): Recipe {
  const templateHash = stored.templateHash.replace(/-node$/, '');
  return templateHash === stored.templateHash ? pickRecipe(stored) : { templateHash, nodeTargetsOnly: true };
}

/** Most nodes have the same controls, and many the same outcomes, so each list is parsed and held once. */
function decodeOutcomes(scan: StoredScan, controlsLine: Buffer, catalog: Catalog): Outcome[] {
  const controlsKey = `${scan.controlsHash} ${crc32(controlsLine)}`;
  const outcomesKey = hashText(JSON.stringify([scan.statuses, scan.auditErrors, scan.verdicts]));
  return catalog.once(`${controlsKey} ${outcomesKey}`, () => {
    const controls = catalog.once(controlsKey, () => {
      if (hashText(controlsLine) !== scan.controlsHash)
        throw new Error('the controls do not match their hash');
      return (JSON.parse(controlsLine.toString()) as unknown[]).map((one) =>
        catalog.share(controlSchema.parse(one)),
      );
    });
    const { statuses, auditErrors, verdicts } = outcomesSchema.parse(scan);
    if (controls.length !== statuses.length) throw new Error('the statuses do not match the controls');
    const errors = new Set(auditErrors);
    return statuses.map((status, index) =>
      catalog.outcome({
        control: controls[index] as Control,
        status,
        auditError: errors.has(index),
        ...verdicts?.[index],
      }),
    );
  });
}

/** By index, for the outcomes that a rule of ours has to do with. */
function encodeVerdicts(outcomes: readonly Outcome[]): Record<number, Partial<Outcome>> {
  return Object.fromEntries(
    outcomes.flatMap(({ decidedBy, scannerStatus, rule }, index) =>
      (decidedBy ?? scannerStatus ?? rule) ? [[index, { decidedBy, scannerStatus, rule }]] : [],
    ),
  );
}

function hashText(controls: string | Buffer): string {
  return createHash('sha256').update(controls).digest('base64url').slice(0, 22);
}

/** A line is the three texts that name a control, and the four of its evidence. */
export function encodeEvidence(results: readonly Result[]): Buffer {
  const toLine = ({ control, evidence: { actual, expected, reason, audit } }: Result): string =>
    `${formatOpening(control)}${JSON.stringify([actual, expected, reason, audit]).slice(1)}\n`;
  return Buffer.from(results.map(toLine).join(''));
}

/** Parses only the lines that are asked for. */
export function openEvidence(lines: Buffer): (control: Control) => Evidence {
  // Readers mostly go in the stored order, so the search starts where the last one ended.
  let position = 0;
  return (control) => {
    const opening = formatOpening(control);
    const ahead = lines.indexOf(opening, position);
    const start = ahead === -1 ? lines.indexOf(opening) : ahead;
    if (start === -1) return noEvidence;
    position = lines.indexOf('\n', start);
    const line = tryParse(() => (JSON.parse(lines.toString('utf8', start, position)) as string[]).slice(3));
    const [actual = '', expected = '', reason = '', audit = ''] = line ?? [];
    return line ? { actual, expected, reason, audit } : noEvidence;
  };
}

/** Cuts each text to `length`, and drops all at 0. */
export function shedEvidence(lines: Buffer, length: number): Buffer {
  const kept = length === 0 ? [] : lines.toString().split('\n').filter(Boolean);
  const shorten = (line: string): string[] =>
    (JSON.parse(line) as string[]).map((text, index) => (index < 3 ? text : cut(text, length)));
  return Buffer.from(kept.map((line) => `${JSON.stringify(shorten(line))}\n`).join(''));
}

/** Cannot occur within a text, where quotes are escaped. */
function formatOpening({ benchmark, target, id }: ControlId): string {
  return `${JSON.stringify([benchmark, target, id]).slice(0, -1)},`;
}
