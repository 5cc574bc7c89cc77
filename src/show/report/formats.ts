import type { Report } from './report.js';
import type { Terminal } from './terminal.js';

const batchLength = 32 * 1024;

/** Most daemons never write most formats, so none pays for their libraries. */
type Load = () => Promise<{ write: (report: Report, terminal?: Terminal) => AsyncIterable<string> }>;

interface Format {
  readonly extension: string;
  readonly mediaType: string;
  readonly load: Load;
}

const format = (extension: string, mediaType: string, load: Load): Format => ({ extension, mediaType, load });

export const formats = {
  table: format('.txt', 'text/plain', () => import('./formats/table.js')),
  json: format('.json', 'application/json', () => import('./formats/json.js')),
  csv: format('.csv', 'text/csv', () => import('./formats/csv.js')),
  html: format('.html', 'text/html', () => import('./formats/html.js')),
  markdown: format('.md', 'text/markdown', () => import('./formats/markdown.js')),
  junit: format('.xml', 'application/xml', () => import('./formats/junit.js')),
  sarif: format('.sarif', 'application/sarif+json', () => import('./formats/sarif.js')),
  'kube-bench': format('.json', 'application/json', () => import('./formats/kube-bench.js')),
};

export type FormatName = keyof typeof formats;
export const formatNames = Object.keys(formats) as [FormatName, ...FormatName[]];

export async function* renderReport(
  name: FormatName,
  report: Report,
  terminal?: Terminal,
): AsyncIterable<string> {
  const { write } = await formats[name].load();
  // Formats yield a line at a time, and each write, above all to gzip, has its price.
  let batch = '';
  for await (const text of write(report, terminal)) {
    batch += text;
    if (batch.length < batchLength) continue;
    yield batch;
    batch = '';
  }
  yield batch;
}
