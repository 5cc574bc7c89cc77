import { extname } from 'node:path';
import { createPacer } from '../../core/model/pace.js';
import type { Block } from './blocks.js';
import type { Terminal } from './terminal.js';

export type Chunks = AsyncIterable<string> | Iterable<string>;

export interface Format<Source> {
  readonly extension: string;
  readonly mediaType: string;
  /** The format's entry in the page's menu of downloads, if it has one. */
  readonly menu?: readonly [label: string, use: string];
  /** Most processes never write most formats, so none pays for their libraries. */
  readonly load: () => Promise<{ write: (source: Source, terminal?: Terminal) => Chunks }>;
}

export type Medium = 'table' | 'html' | 'markdown';
export type Formats<Source> = Record<Medium, Format<Source>> & Record<string, Format<Source>>;

type Build<Source> = (source: Source, medium: Medium, terminal?: Terminal) => Promise<Block[]> | Block[];
type Renderer = { render: (blocks: Block[], terminal?: Terminal) => Iterable<string> };

const batchLength = 32 * 1024;

/** The formats that people read, for anything that can be made into blocks. */
export function createDocumentFormats<Source>(
  loadBuilder: () => Promise<{ buildDocument: Build<Source> }>,
): Record<Medium, Format<Source>> {
  const load = (medium: Medium, loadRenderer: () => Promise<Renderer>) => async () => {
    const [{ buildDocument }, { render }] = await Promise.all([loadBuilder(), loadRenderer()]);
    async function* write(source: Source, terminal?: Terminal): AsyncIterable<string> {
      yield* render(await buildDocument(source, medium, terminal), terminal);
    }
    return { write };
  };
  return {
    table: { extension: '.txt', mediaType: 'text/plain', load: load('table', () => import('./terminal.js')) },
    html: {
      extension: '.html',
      mediaType: 'text/html',
      menu: ['HTML', 'to read or print'],
      load: load('html', () => import('./html.js')),
    },
    markdown: {
      extension: '.md',
      mediaType: 'text/markdown',
      menu: ['Markdown', 'for a ticket or a wiki'],
      load: load('markdown', () => import('./markdown.js')),
    },
  };
}

export const csvFile = {
  extension: '.csv',
  mediaType: 'text/csv',
  menu: ['CSV', 'for a spreadsheet'],
} as const;
export const jsonFile = {
  extension: '.json',
  mediaType: 'application/json',
  menu: ['JSON', 'for scripts'],
} as const;

/** The format of this name, else the first with this file's extension, else the table. */
export function chooseFormat<Source>(
  formats: Formats<Source>,
  name: string | undefined,
  path: string,
): Format<Source> {
  const wanted = extname(path).toLowerCase();
  const chosen = name ? formats[name] : Object.values(formats).find(({ extension }) => extension === wanted);
  return chosen ?? formats.table;
}

export async function* renderFormat<Source>(
  { load }: Format<Source>,
  source: Source,
  terminal?: Terminal,
): AsyncIterable<string> {
  yield* batchChunks((await load()).write(source, terminal));
}

/** Joins small chunks, as each write has its price, and gives way to scrapes between them. */
export async function* batchChunks(chunks: Chunks): AsyncIterable<string> {
  const pace = createPacer();
  let batch = '';
  for await (const chunk of chunks) {
    batch += chunk;
    await pace();
    if (batch.length < batchLength) continue;
    yield batch;
    batch = '';
  }
  yield batch;
}

/** One JSON object: the fields of `head`, then each long list with a line for each item. */
export function* streamJson(head: object, lists: Record<string, Iterable<object>>): Iterable<string> {
  yield JSON.stringify(head, undefined, 2).slice(0, -2);
  for (const [name, items] of Object.entries(lists)) {
    yield `,\n  "${name}": [`;
    let separator = '';
    for (const item of items) {
      yield `${separator}\n    ${JSON.stringify(item)}`;
      separator = ',';
    }
    yield '\n  ]';
  }
  yield '\n}\n';
}
