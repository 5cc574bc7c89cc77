import { visit, type Composer, type CST, type Document, type YAMLSeq } from 'yaml';

const batchSize = 50;

/**
 * The library holds a whole document's tokens before it composes any, and they take fifty times the size of the
 * text. So the finished items of a long block list are composed early, and put back once their document is whole.
 */
export class LongLists {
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
