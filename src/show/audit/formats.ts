import type { Terminal } from '../report/terminal.js';
import type { Audit } from './audit.js';

type Load = () => Promise<{ write: (audit: Audit, terminal?: Terminal) => Iterable<string> }>;

const formats = {
  table: () => import('./formats/table.js'),
  html: () => import('./formats/html.js'),
  json: () => import('./formats/json.js'),
  csv: () => import('./formats/csv.js'),
} satisfies Record<string, Load>;

export type AuditFormat = keyof typeof formats;
export const auditFormats = Object.keys(formats) as [AuditFormat, ...AuditFormat[]];

const batchLength = 32 * 1024;

export async function* renderAudit(
  format: AuditFormat,
  audit: Audit,
  terminal?: Terminal,
): AsyncIterable<string> {
  let batch = '';
  for (const text of (await formats[format]()).write(audit, terminal)) {
    batch += text;
    if (batch.length < batchLength) continue;
    yield batch;
    batch = '';
  }
  yield batch;
}
