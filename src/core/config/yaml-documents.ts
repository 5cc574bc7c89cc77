import {
  Composer,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  visit,
  type CST,
  type Document,
  type DocumentOptions,
  type ErrorCode,
  type ParseOptions,
  type SchemaOptions,
  type YAMLSeq,
} from 'yaml';
import { getErrorMessage, UsageError } from '../model/errors.js';
import { cut, formatNumber, toOneLine } from '../model/text.js';

export interface YamlDocument {
  readonly document: Document.Parsed;
  /** The line of the entry at `path`, or of the nearest one above it that exists. */
  readonly findLine: (path: readonly PropertyKey[]) => number;
  /** Says what is wrong at this offset in the text. */
  readonly createError: (offset: number, message: string) => UsageError;
}

const maxAliases = 10_000;

const useFewerAliases = 'Write it with fewer aliases.';
const quoteIt = 'Put the value in quotes';
const hints: Partial<Record<ErrorCode, string>> = {
  BAD_ALIAS: quoteIt,
  BAD_DQ_ESCAPE: 'Use single quotes around a value with a backslash',
  BAD_SCALAR_START: quoteIt,
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put a value that holds ": " in quotes',
  TAB_AS_INDENT: 'Indent with spaces',
  TAG_RESOLVE_FAILED: quoteIt,
};

/** The documents of a text that are not empty, one at a time. `source` names the text in errors. */
export function* parseYamlDocuments(
  text: string,
  source: string,
  { maxDepth, ...options }: ParseOptions & DocumentOptions & SchemaOptions & { maxDepth: number },
): Generator<YamlDocument> {
  if (text.includes('\0')) throw new UsageError(`${source} is not text. Save it as YAML, in UTF-8.`);
  const lines = new LineCounter();
  lines.addNewLine(0);
  const createError: YamlDocument['createError'] = (offset, message) =>
    new UsageError(`${source}, line ${lines.linePos(offset).line}: ${message}.`);
  // The library's check of keys is quadratic: 30,000 keys take 7 s instead of 0.6 s.
  const createComposer = (): Composer => new Composer({ stringKeys: true, uniqueKeys: false, ...options });
  const lists = new LongLists(createComposer);

  /** The library has no limit of depth. It catches a full stack, but V8 can abort the process before it does. */
  function* parseTokens(): Generator<CST.Token> {
    const parser = new Parser(lines.addNewLine);
    let aliases = 0;
    for (const lexeme of new Lexer().lex(text)) {
      yield* parser.next(lexeme);
      lists.drain(parser.stack.at(-1));
      if (parser.stack.length > maxDepth)
        throw new UsageError(
          `${source} nests over ${maxDepth} levels deep. Check that it is the right file.`,
        );
      if (lexeme.startsWith('*') && ++aliases > maxAliases)
        throw new UsageError(`${source} has over ${formatNumber(maxAliases)} aliases. ${useFewerAliases}`);
    }
    yield* parser.end();
  }

  for (const document of createComposer().compose(parseTokens())) {
    lists.restore(document);
    const { contents, errors, warnings } = document;
    // An unknown tag would swallow a value that starts with "!", such as the selector !spot.
    const error =
      errors[0] ??
      warnings.find(({ code, message }) => code === 'TAG_RESOLVE_FAILED' && !message.includes('yaml.org'));
    if (error) {
      const hint = hints[error.code] ?? 'Check the indentation, quotes and brackets there';
      throw createError(error.pos[0], `${cut(toOneLine(error.message), 200)}. ${hint}`);
    }
    if (isScalar(contents) && contents.value === null) continue;
    yield { document, createError, findLine: (path) => lines.linePos(findOffset(document, path)).line };
  }
}

export function refuseBadAliases({ document, createError }: YamlDocument): void {
  const anchors = new Map<string, unknown>();
  visit(document, {
    Node(_, node, ancestors) {
      if (!isAlias(node)) return void (node.anchor && anchors.set(node.anchor, node));
      const [name, target] = [cut(toOneLine(node.source), 60), anchors.get(node.source)];
      if (target && !ancestors.some((ancestor) => ancestor === target)) return;
      const fault = target
        ? 'holds itself. Write the value out'
        : 'reads as an alias. If it is a pattern, put it in quotes';
      throw createError(node.range?.[0] ?? 0, `*${name} ${fault}`);
    },
  });
}

export function toPlainValue(
  { document }: YamlDocument,
  source: string,
  reviver?: (key: unknown, value: unknown) => unknown,
): unknown {
  try {
    return document.toJS({ maxAliasCount: maxAliases, reviver });
  } catch (error) {
    throw new UsageError(`${source}: ${toOneLine(getErrorMessage(error))}. ${useFewerAliases}`);
  }
}

function findOffset(document: Document, path: readonly PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0];
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.findLast(({ key }) => isScalar(key) && key.value === step)
      : undefined;
    const entry = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(entry)) break;
    offset = entry.range?.[0];
    node = pair ? pair.value : entry;
  }
  return offset ?? 0;
}

const batchSize = 50;

/**
 * The library holds a whole document's tokens before it composes any, and they take fifty times the size of the
 * text. So the finished items of a long block list are composed early, and put back once their document is whole.
 */
class LongLists {
  /** By the offset at which their list begins. */
  readonly #batches = new Map<number, Document.Parsed[]>();

  constructor(private readonly createComposer: () => Composer) {}

  /** Takes the token that is being parsed. The parser may still change the last two items of a list. */
  drain(token: CST.Token | undefined): void {
    if (token?.type !== 'block-seq' || token.items.length < batchSize + 2) return;
    const value = { ...token, items: token.items.splice(0, batchSize) };
    const batches = this.#batches.get(token.offset) ?? [];
    batches.push(
      ...this.createComposer().compose([{ type: 'document', offset: value.offset, start: [], value }]),
    );
    this.#batches.set(token.offset, batches);
  }

  restore(document: Document.Parsed): void {
    if (this.#batches.size === 0) return;
    visit(document, {
      Seq: (_, list) => {
        const offset = list.range?.[0] ?? -1;
        const batches = this.#batches.get(offset);
        if (!batches) return;
        this.#batches.delete(offset);
        list.items = [...batches.flatMap(({ contents }) => (contents as YAMLSeq).items), ...list.items];
        document.errors = [...batches.flatMap(({ errors }) => errors), ...document.errors];
        document.warnings = [...batches.flatMap(({ warnings }) => warnings), ...document.warnings];
      },
    });
    document.errors.sort((a, b) => a.pos[0] - b.pos[0]);
  }
}
