import { anyError } from '../../decide/sources/audit-errors.js';

export const headLength = 256 * 1024;
const tellingLength = 32 * 1024;
const lineLength = 2000;

/**
 * Takes a string of any length in pieces. Past its head, it keeps only the lines that show an offender or an
 * error: a policy audit prints a line for every pod.
 */
export class LongText {
  #head = '';
  #telling = '';
  #line = '';
  #isCut = false;

  add(piece: string): void {
    const room = this.#isCut ? 0 : headLength - this.#head.length;
    this.#head += piece.slice(0, room);
    if (piece.length <= room || this.#telling.length >= tellingLength) return;
    if (!this.#isCut) this.#cutHead();
    const [first = '', ...lines] = piece.slice(room).split('\n');
    this.#line = (this.#line + first).slice(0, lineLength);
    for (const line of lines) {
      this.#endLine();
      this.#line = line.slice(0, lineLength);
    }
  }

  end(): string {
    this.#endLine();
    return this.#isCut ? structuredClone(`${this.#head}…${this.#telling}`) : this.#head;
  }

  /** The line that the cut falls in starts over, so that it is judged whole. */
  #cutHead(): void {
    this.#isCut = true;
    const start = this.#head.lastIndexOf('\n') + 1;
    this.#line = this.#head.slice(start);
    this.#head = structuredClone(start > headLength / 2 ? this.#head.slice(0, start) : this.#head);
  }

  #endLine(): void {
    const line = this.#line;
    if (this.#telling.length < tellingLength && (line.includes('compliant: false') || anyError.test(line)))
      this.#telling += `\n${structuredClone(line)}`;
  }
}
