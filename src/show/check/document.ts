import { groupBy } from '../../core/model/maps.js';
import { formatObject } from '../../core/model/offender.js';
import { formatNumber, pluralize } from '../../core/model/text.js';
import type { ManifestFinding } from '../../decide/check/check.js';
import { formatChange } from '../contract/offender-words.js';
import { statusTones } from '../contract/tones.js';
import { buildParagraph, buildTable, compose, type Block } from '../document/blocks.js';

/** What every format of `check` is made from. */
export interface CheckResult {
  readonly findings: readonly ManifestFinding[];
  /** The files that held something to judge. */
  readonly files: readonly string[];
  /** How many objects and configurations were judged. */
  readonly judged: number;
  readonly benchmark: string;
  readonly at: number;
  /** Whether a finding fails the check. */
  readonly trips: (finding: ManifestFinding) => boolean;
}

export function buildDocument(result: CheckResult): Block[] {
  const table = buildTable(result.findings, {
    Where: formatPlace,
    Status: ({ status }) => ({ text: status, tone: statusTones[status] }),
    Severity: ({ severity }) => severity,
    Rule: ({ rule }) => rule,
    Object: formatName,
    'What to change': formatChange,
  });
  return compose(table, buildParagraph(formatTotals(result)));
}

function formatTotals({ findings, files, judged, benchmark }: CheckResult): string {
  const counts = groupBy(findings, ({ status, severity }) =>
    status === 'FAIL' || status === 'WARN' ? severity : status,
  );
  const words = { high: 'high', medium: 'medium', low: 'low', ERROR: 'not judged', WAIVED: 'waived' };
  const parts = Object.entries(words).flatMap(([key, word]) => {
    const count = counts.get(key as keyof typeof words)?.length;
    return count ? `${formatNumber(count)} ${word}` : [];
  });
  const found =
    findings.length > 0 ? `${pluralize(findings.length, 'finding')} (${parts.join(', ')})` : 'No finding';
  return `${found} in ${pluralize(judged, 'object')} of ${pluralize(files.length, 'file')}, by ${benchmark}.`;
}

export function formatPlace({ file, line }: ManifestFinding): string {
  return `${file}:${line}`;
}

export function formatName(finding: ManifestFinding): string {
  const { namespace, kind, name } = finding;
  return name ? [kind !== 'Namespace' && namespace, formatObject(finding)].filter(Boolean).join('/') : kind;
}
