import type { Report } from './report.js';
import type { Terminal } from './terminal.js';

export const formatNames = [
  'table',
  'json',
  'csv',
  'html',
  'markdown',
  'junit',
  'sarif',
  'kube-bench',
] as const;
export type FormatName = (typeof formatNames)[number];

const batchLength = 32 * 1024;

type Render = (report: Report, terminal?: Terminal) => AsyncIterable<string>;

interface Format {
  readonly extension: string;
  readonly mediaType: string;
  /** Most daemons never write most formats, so none pays for their libraries. */
  load(): Promise<Render>;
}

export const formats: Record<FormatName, Format> = {
  table: {
    extension: '.txt',
    mediaType: 'text/plain',
    load: async () => (await import('./formats/table.js')).tableReport,
  },
  json: {
    extension: '.json',
    mediaType: 'application/json',
    load: async () => (await import('./formats/json.js')).jsonReport,
  },
  csv: {
    extension: '.csv',
    mediaType: 'text/csv',
    load: async () => (await import('./formats/csv.js')).csvReport,
  },
  html: {
    extension: '.html',
    mediaType: 'text/html',
    load: async () => (await import('./formats/html.js')).htmlReport,
  },
  markdown: {
    extension: '.md',
    mediaType: 'text/markdown',
    load: async () => (await import('./formats/markdown.js')).markdownReport,
  },
  junit: {
    extension: '.xml',
    mediaType: 'application/xml',
    load: async () => (await import('./formats/junit.js')).junitReport,
  },
  sarif: {
    extension: '.sarif',
    mediaType: 'application/sarif+json',
    load: async () => (await import('./formats/sarif.js')).sarifReport,
  },
  'kube-bench': {
    extension: '.json',
    mediaType: 'application/json',
    async load() {
      const { kubeBenchReport } = await import('./formats/kube-bench.js');
      return ({ view, evidence }) => kubeBenchReport(view, evidence);
    },
  },
};

export async function* renderReport(
  format: FormatName,
  report: Report,
  terminal?: Terminal,
): AsyncIterable<string> {
  const render = await formats[format].load();
  // Formats yield a line at a time, and each write, above all to gzip, has its price.
  let batch = '';
  for await (const text of render(report, terminal)) {
    batch += text;
    if (batch.length < batchLength) continue;
    yield batch;
    batch = '';
  }
  yield batch;
}
