import { tryParse } from '../../core/model/errors.js';
import { headLength, LongText } from './long-text.js';
import { maxRunText, refuseForeignJson, refuseText } from './size-limit.js';

export type JsonObject = Record<string, unknown>;

/** An object or array that is being read. */
export interface JsonContainer {
  readonly value: JsonObject | unknown[];
  /** Where it began, in characters from the start of the input. */
  readonly start: number;
  /** In an object, the key being read, if it is a wanted one. */
  key?: string;
}

export interface JsonListener {
  /** Hears of each container as it ends. What it returns takes the container's place in its parent. */
  closed(container: JsonContainer, parent: JsonContainer | undefined, end: number): unknown;
  /** Hears of containers that will never end, outermost first. */
  broken(open: readonly JsonContainer[]): void;
  /** Hears the text between documents. */
  noise(text: string): void;
}

const maxDepth = 64;
/** Bounds the memory of one document, or of one part of it that the listener replaces. */
const maxValues = 100_000;

const opener = /\{(?![^\s"])|\[(?![^\s[{])/g;
const openerAtEnd = /(\[\s{0,64})?\{\s{0,64}$/;
const bareWord = /[\w.+-]*/y;
const bareValue = /^(?:true|false|null|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)$/;

type Expected = 'key' | 'colon' | 'value' | 'comma';

/**
 * Finds JSON amid other text, in one pass and in any number of pieces. Where the syntax breaks, it starts
 * again at the next bracket. Of an object it keeps the wanted keys only, in lower case.
 */
export class JsonScanner {
  readonly #wanted: ReadonlyMap<string, string>;
  readonly #listener: JsonListener;
  /** The containers being read, outermost first. */
  open: JsonContainer[] = [];
  #expected: Expected = 'value';
  /** The start of a string or number that goes on in the next piece. */
  #unfinished = '';
  /** What has been taken off the front of an unfinished string. */
  #long?: LongText;
  /** It is tried again once it has doubled, which keeps a long one linear. */
  #retryLength = 0;
  /** The string just read, while it is the last token. */
  #lastString = '';
  #offset = 0;
  #held = { values: 0, characters: 0 };

  constructor(wantedKeys: readonly string[], listener: JsonListener) {
    this.#wanted = new Map(wantedKeys.map((key) => [key, key]));
    this.#listener = listener;
  }

  /** `piece` holds no line break; `endsLine` says that one follows. */
  write(piece: string, endsLine: boolean): void {
    const text = this.#unfinished + piece;
    this.#unfinished = !endsLine && text.length < this.#retryLength ? text : '';
    if (this.#unfinished !== '') return;

    for (let at = 0; at < text.length;) {
      const top = this.open.at(-1);
      at = top ? this.#token(text, at, top, endsLine) : this.#findStart(text, at);
    }
    this.#offset += text.length - this.#unfinished.length;
    this.#retryLength = 2 * this.#unfinished.length;
    if (endsLine) this.#lastString = '';
  }

  /** Gives up the document that is open, if any. */
  abandon(): void {
    if (this.open.length > 0) this.#listener.broken(this.open);
    this.open = [];
    this.#long = undefined;
  }

  #findStart(text: string, from: number): number {
    opener.lastIndex = from;
    const start = opener.test(text) ? opener.lastIndex - 1 : text.length;
    if (start > from) this.#listener.noise(text.slice(from, start));
    if (start === text.length) return start;
    this.#held = { values: 0, characters: 0 };
    return this.#begin(text[start] === '[', start);
  }

  /** Reads the token at `at`, and returns where the next one starts. */
  #token(text: string, at: number, top: JsonContainer, endsLine: boolean): number {
    const character = text[at];
    if (character === ' ' || character === '\t' || character === '\r') return at + 1;

    const expected = this.#expected;
    const inArray = Array.isArray(top.value);
    let next: number | undefined;
    if (character === '"') {
      if (expected === 'key' || expected === 'value') return this.#string(text, at, top, endsLine);
    } else if (character === ':') {
      if (expected === 'colon') next = this.#expect('value', at);
    } else if (character === ',') {
      if (expected === 'comma') next = this.#expect(inArray ? 'value' : 'key', at);
    } else if (character === '{' || character === '[') {
      if (expected === 'value') next = this.#begin(character === '[', at);
    } else if (character === (inArray ? ']' : '}')) {
      if (expected === 'comma' || expected === (inArray ? 'value' : 'key')) next = this.#end(top, at);
    } else if (expected === 'value') next = this.#bare(text, at, top, endsLine);

    const lastString = this.#lastString;
    this.#lastString = '';
    return next ?? this.#recover(text, at, lastString);
  }

  #string(text: string, at: number, top: JsonContainer, endsLine: boolean): number {
    const end = findClosingQuote(text, at);
    if (end < 0) {
      if (!endsLine) {
        this.#unfinished = this.#shed(text.slice(at));
        return text.length;
      }
      this.abandon();
      return at + 1;
    }

    const content = text.slice(at + 1, end);
    const long = this.#long ?? (content.length > headLength ? new LongText() : undefined);
    this.#long = undefined;
    if (this.#expected === 'key') {
      top.key = this.#wanted.get(content) ?? this.#wanted.get(content.toLowerCase());
      this.#expected = 'colon';
    } else if (top.key === undefined && !Array.isArray(top.value)) {
      this.#expected = 'comma';
    } else {
      const value = unquote(text.slice(at, end + 1));
      long?.add(value);
      this.#add(top, long?.end() ?? value);
    }
    this.#lastString = content;
    return end + 1;
  }

  /** Hands the front of a long string on, and returns its opening quote with the rest. No escape is split. */
  #shed(literal: string): string {
    if (literal.length <= headLength) return literal;
    let end = literal.length - 256;
    const escape = literal.lastIndexOf('\\', end);
    if (escape > end - 6) end = isEscaped(literal, escape) ? escape - 1 : escape;
    (this.#long ??= new LongText()).add(unquote(`${literal.slice(0, end)}"`));
    return `"${literal.slice(end)}`;
  }

  #bare(text: string, at: number, top: JsonContainer, endsLine: boolean): number | undefined {
    bareWord.lastIndex = at;
    const [word = ''] = bareWord.exec(text) ?? [];
    if (at + word.length === text.length && !endsLine) this.#unfinished = word;
    else if (!bareValue.test(word)) return undefined;
    // A number is kept as written: the id 1.10 is not 1.1.
    else this.#add(top, JSON.parse(/^[tfn]/.test(word) ? word : `"${word}"`));
    return at + word.length;
  }

  #begin(isArray: boolean, at: number): number {
    if (this.open.length === maxDepth) refuseForeignJson(`nests over ${maxDepth} levels deep`);
    this.open.push({ value: isArray ? [] : {}, start: this.#offset + at, key: undefined });
    return this.#expect(isArray ? 'value' : 'key', at);
  }

  #end(container: JsonContainer, at: number): number {
    this.open.pop();
    const parent = this.open.at(-1);
    const value = this.#listener.closed(container, parent, this.#offset + at + 1);
    if (value !== container.value) this.#held = { values: 0, characters: 0 };
    if (parent) this.#add(parent, value);
    return at + 1;
  }

  #add({ value: parent, key }: JsonContainer, value: unknown): void {
    this.#expected = 'comma';
    if (Array.isArray(parent)) parent.push(value);
    else if (key !== undefined) parent[key] = value;
    else return;
    if (typeof value === 'string' && (this.#held.characters += value.length) > maxRunText) refuseText();
    if (++this.#held.values > maxValues)
      refuseForeignJson(`holds JSON of over ${maxValues} values in one piece`);
  }

  #expect(expected: Expected, at: number): number {
    this.#expected = expected;
    return at + 1;
  }

  /** A string that was cut may have swallowed the start of the next document, up to its first quote. */
  #recover(text: string, at: number, lastString: string): number {
    this.abandon();
    const swallowed = text[at - 1] === '"' ? openerAtEnd.exec(lastString.slice(-130)) : null;
    if (!swallowed) return at;
    this.#held = { values: 0, characters: 0 };
    if (swallowed[1]) this.#begin(true, at);
    this.#begin(false, at);
    return at - 1;
  }
}

function findClosingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    if (!isEscaped(text, at)) return at;
  }
  return -1;
}

function isEscaped(text: string, at: number): boolean {
  let before = at - 1;
  while (text[before] === '\\') before--;
  return (at - before) % 2 === 0;
}

/** JSON.parse copies, so the value does not keep the whole line alive as a slice would. */
function unquote(literal: string): string {
  // With a raw tab or an unknown escape, from an editor, the text as it stands is the best reading.
  return tryParse(() => JSON.parse(literal) as string) ?? structuredClone(literal.slice(1, -1));
}
