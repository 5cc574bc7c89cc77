import type { Control } from '../../core/model/control.js';
import { getOrInsert } from '../../core/model/maps.js';
import { ruleDeciders, type Evidence, type Outcome } from '../../core/model/result.js';
import { scanStatuses } from '../../core/model/status.js';
import { cut, toOneLine } from '../../core/model/text.js';
import { matchRule } from '../../decide/rules/rules.js';
import { findAuditError } from '../../decide/sources/audit-errors.js';
import type { ScannerEntry } from '../../decide/sources/source.js';
import { cap, capEvidence, createEvidenceCleaner } from '../redact/evidence.js';
import type { JsonObject } from './json-scanner.js';

export const entryKeys = [
  ...['test_number', 'test_desc', 'type', 'scored', 'remediation', 'test_info'],
  ...['status', 'actual_value', 'expected_result', 'reason', 'audit', 'auditconfig'],
  ...['audit_error', 'decided_by', 'scanner_status', 'rule'],
];

/** Where in its benchmark an entry stands. */
type Place = Omit<Control, 'id' | 'title' | 'scored' | 'manual' | 'remediation'>;

/** Returns a function that reads the entries of a group's `results`. Equal controls are one object. */
export function createEntryReader(): (place: Place) => (raw: JsonObject) => ScannerEntry {
  const cleanEvidence = createEvidenceCleaner();
  const groups = new Map<string, { controls: Map<string, Control>; latest: Map<string, Seen> }>();
  return (place) => {
    const group = getOrInsert(groups, JSON.stringify(place), () => ({
      controls: new Map(),
      latest: new Map(),
    }));
    return (raw) => {
      const id = cap(readText(raw.test_number), 1024);
      // Most nodes of a merged file say just what the node before them said.
      const latest = group.latest.get(id);
      if (latest && isSame(latest.raw, raw)) return latest.entry;

      const read = readControl(raw, place);
      const wording = `${read.id}\0${read.scored}\0${read.manual}\0${read.title}\0${read.remediation}`;
      const control = getOrInsert(group.controls, wording, () => read);
      const entry = readEntry(raw, control, cleanEvidence);
      group.latest.set(id, { raw, entry });
      return entry;
    };
  };
}

export function readText(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean') return String(value);
  return Array.isArray(value) ? value.map(readText).join('\n') : '';
}

export function readName(value: unknown, bytes = 128): string {
  return cap(toOneLine(cap(readText(value), 1024)), bytes);
}

export function readTitle(value: unknown): string {
  return cap(readText(value).trim(), 1024);
}

interface Seen {
  raw: JsonObject;
  entry: ScannerEntry;
}

function isSame(a: JsonObject, b: JsonObject): boolean {
  return entryKeys.every(
    (key) => a[key] === b[key] || (key === 'test_info' && readText(a[key]) === readText(b[key])),
  );
}

function readControl(raw: JsonObject, place: Place): Control {
  const title = readTitle(raw.test_desc);
  return {
    ...place,
    id: readName(raw.test_number),
    title,
    // Old versions say it in the title alone.
    scored: readFlag(raw.scored) ?? !/\((?:Not Scored|Manual)\)/i.test(title),
    manual: readWord(raw.type) === 'MANUAL' || hasMeasuredNothing(raw),
    remediation: cap(readText(raw.remediation) || readText(raw.test_info), 8 * 1024),
  };
}

function hasMeasuredNothing(raw: JsonObject): boolean {
  if (/^(?:There are no tests|No tests defined)$/.test(readText(raw.reason))) return true;
  // Other tools keep kube-bench's status, and drop its `type` with all the evidence.
  const traces = [raw.audit, raw.actual_value, raw.expected_result, raw.reason, raw.audit_error];
  return readWord(raw.status) === 'WARN' && traces.every((trace) => readText(trace) === '');
}

function readEntry(raw: JsonObject, control: Control, clean: (raw: Evidence) => Evidence): ScannerEntry {
  const word = readWord(raw.status);
  const said = scanStatuses.find((status) => status === word);
  const unknown = said ? '' : `unknown status "${cut(toOneLine(word), 40)}" `;
  const evidence = {
    actual: readText(raw.actual_value),
    expected: readText(raw.expected_result),
    reason: readText(raw.reason) || unknown.trim(),
    audit: readText(raw.audit),
  };

  // Our own merged file has been judged already, on evidence that was still whole.
  const judged = readFlag(raw.audit_error);
  const ranNothing = said === 'INFO' || (said === 'WARN' && control.manual);
  const trouble = judged === undefined && !ranNothing ? findAuditError(evidence) : undefined;
  const auditError =
    said !== 'INFO' && (judged ?? (said === undefined || said === 'ERROR' || trouble?.failed === true));
  const status = said === undefined || (said === 'PASS' && auditError) ? 'ERROR' : said;
  const decision = readDecision(raw, control);
  // A rule's evidence is our own wording, and names objects that may be called like secrets.
  const result = {
    control,
    status,
    auditError,
    ...decision,
    evidence: (decision.decidedBy ? capEvidence : clean)(evidence),
  };
  return { result, signs: trouble && { ...trouble, auditConfig: cap(readText(raw.auditconfig), 1024) } };
}

/** Our own merged file says who decided. */
function readDecision(
  raw: JsonObject,
  control: Control,
): Pick<Outcome, 'decidedBy' | 'scannerStatus' | 'rule'> {
  const rule =
    /^[\w-]{1,64}$/.exec(readText(raw.rule))?.[0] ??
    matchRule(control, [raw.audit, raw.auditconfig].map(readText).join(' ').trim())?.name;
  const decidedBy = ruleDeciders.find((name) => name === raw.decided_by);
  const scannerStatus = decidedBy && scanStatuses.find((status) => status === raw.scanner_status);
  return { ...(rule && { rule }), ...(decidedBy && { decidedBy }), ...(scannerStatus && { scannerStatus }) };
}

function readWord(value: unknown): string {
  return readText(value).slice(0, 100).trim().toUpperCase();
}

function readFlag(value: unknown): boolean | undefined {
  const word = readWord(value);
  return word === 'TRUE' || word === 'FALSE' ? word === 'TRUE' : undefined;
}
