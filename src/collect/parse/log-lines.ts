import { createDecoder, type Decoder } from '../../core/model/encoding.js';

/** A line without what kubectl or a terminal added. A very long line comes in several parts. */
export interface LogLine {
  readonly text: string;
  readonly starts: boolean;
  readonly ends: boolean;
  /** From `kubectl logs --timestamps`. */
  readonly timestamp?: string;
  /** From `kubectl logs --prefix`. */
  readonly pod?: string;
}

export const partLength = 256 * 1024;
// eslint-disable-next-line no-control-regex -- colour codes start with ESC
const colourCode = /\x1b\[[\d;?]{0,32}[A-Za-z]/g;
const maxColourCodeLength = 36;
const prefix =
  /^\ufeff?(?:\[pod\/([^/\]\s]+)\/[^\]\s]+\] ?)?(?:(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d))(?: |\r?$))?/;

/** Turns bytes, in UTF-8 or UTF-16, into clean lines. */
export class LogLines {
  #decoder?: Decoder;
  #head = Buffer.alloc(0);
  #pending = '';
  #starts = true;
  #timestamp?: string;
  #pod?: string;

  constructor(private readonly onLine: (line: LogLine) => void) {}

  write(chunk: Uint8Array): void {
    if (this.#decoder)
      return this.#split(this.#decoder.write(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length)));
    this.#head = Buffer.concat([this.#head, chunk]);
    if (this.#head.length >= 2) this.#decodeHead();
  }

  end(): void {
    if (!this.#decoder) this.#decodeHead();
    this.#split(this.#decoder?.end() ?? '');
    if (this.#pending !== '' || !this.#starts) this.#emit(this.#pending, true);
  }

  #decodeHead(): void {
    this.#decoder = createDecoder(this.#head);
    this.write(this.#head);
  }

  #split(text: string): void {
    let from = 0;
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', from)) {
      if (end > from || this.#pending !== '' || !this.#starts)
        this.#emit(this.#pending + text.slice(from, end), true);
      this.#pending = '';
      from = end + 1;
    }
    this.#pending += text.slice(from);
    if (this.#pending.length >= partLength) this.#emitPart();
  }

  /** Holds back what may be the first half of a colour code. */
  #emitPart(): void {
    const escape = this.#pending.indexOf('\x1b', this.#pending.length - maxColourCodeLength);
    const end = escape < 0 ? this.#pending.length : escape;
    this.#emit(this.#pending.slice(0, end), false);
    this.#pending = this.#pending.slice(end);
  }

  #emit(raw: string, ends: boolean): void {
    let text = raw.includes('\x1b') ? raw.replace(colourCode, '') : raw;
    if (this.#starts) {
      const [added = '', pod, timestamp] = prefix.exec(text) ?? [];
      text = text.slice(added.length);
      this.#pod = pod;
      this.#timestamp = timestamp;
    }
    this.onLine({ text, starts: this.#starts, ends, timestamp: this.#timestamp, pod: this.#pod });
    this.#starts = ends;
  }
}
