import type { Control, ControlId } from '../../core/model/control.js';
import { noEvidence, type Evidence, type Result } from '../../core/model/result.js';
import { cut } from '../../core/model/text.js';

/** A line is the three texts that name a control, and the four of its evidence. */
export function encodeEvidence(results: readonly Result[]): Buffer {
  const toLine = ({ control, evidence: { actual, expected, reason, audit } }: Result): string =>
    `${formatOpening(control)}${JSON.stringify([actual, expected, reason, audit]).slice(1)}\n`;
  return Buffer.from(results.map(toLine).join(''));
}

/** Parses only the lines that are asked for. */
export function openEvidence(lines: Buffer): (control: Control) => Evidence {
  // Readers mostly go in the stored order, so the search starts where the last one ended.
  let position = 0;
  return (control) => {
    const opening = formatOpening(control);
    const ahead = lines.indexOf(opening, position);
    const start = ahead === -1 ? lines.indexOf(opening) : ahead;
    if (start === -1) return noEvidence;
    position = lines.indexOf('\n', start);
    try {
      const line = JSON.parse(lines.toString('utf8', start, position)) as string[];
      const [actual = '', expected = '', reason = '', audit = ''] = line.slice(3);
      return { actual, expected, reason, audit };
    } catch {
      return noEvidence;
    }
  };
}

/** Cuts each text to `length`, and drops all at 0. */
export function shedEvidence(lines: Buffer, length: number): Buffer {
  const kept = length === 0 ? [] : lines.toString().split('\n').filter(Boolean);
  const shorten = (line: string): string[] =>
    (JSON.parse(line) as string[]).map((text, index) => (index < 3 ? text : cut(text, length)));
  return Buffer.from(kept.map((line) => `${JSON.stringify(shorten(line))}\n`).join(''));
}

/** Cannot occur within a text, where quotes are escaped. */
function formatOpening({ benchmark, target, id }: ControlId): string {
  return `${JSON.stringify([benchmark, target, id]).slice(0, -1)},`;
}
