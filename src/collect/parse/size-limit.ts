import bytes from 'bytes';
import { addCount } from '../../core/model/maps.js';
import { formatNumber } from '../../core/model/text.js';
import type { Section } from './section.js';
import { UnreadableOutputError } from './unreadable.js';

/** Sections of one node, whole or not. Each costs more memory than the few bytes that it can be written in. */
const maxParts = 100_000;
/** Of one run. The largest benchmark has under 200 controls, and a fortieth of this text. */
const maxControls = 2000;
export const maxRunText = 8 * 1024 * 1024;

/** Limits the output of each node. A log is one node's; a merged file says whose each section is. */
export class SizeLimit {
  readonly #byNode = new Map<string, number>();
  #run: { within?: object; weight: number } = { weight: 0 };
  bytesRead = 0;
  #parts = 0;
  #charged = 0;
  /** The scanner counts characters of clean text, which took more bytes in UTF-16 or with line prefixes. */
  charactersRead = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly isOneNode: boolean,
  ) {}

  countPart(): void {
    if (++this.#parts > maxParts)
      refuseSize(`The output holds over ${maxParts} sections. Keep only its latest run.`);
  }

  /** Counts a whole section that took this many characters. `open` are the containers around it. */
  charge(section: Section, characters: number, open: readonly object[]): void {
    const { node } = section;
    if (node === undefined || this.isOneNode) return this.#chargeRun(section, open);
    if (addCount(this.#byNode, node, characters) > this.maxBytes)
      this.#refuse(`The output of node "${node}"`);
    this.#charged += characters;
  }

  /** Refuses a run that is too large while it is being read. */
  #chargeRun(section: Section, open: readonly object[]): void {
    this.countPart();
    // A file may wrap the runs of many nodes. Sections that stand alone are all held to the end.
    const within = this.isOneNode ? open[0] : open.at(-1);
    if (this.#run.within !== within) this.#run = { within, weight: 0 };
    this.#run.weight += weighSections([section]);
    if (this.#run.weight > (within ? 1 : 2) * maxRunText) refuseText();
  }

  /** Refuses when what belongs to no named node is over the limit, by more than the `unscanned` bytes. */
  check(unscanned = 0): void {
    const unnamed = this.#charged === 0 ? this.bytesRead : this.charactersRead - this.#charged;
    if (unnamed > this.maxBytes + unscanned) this.#refuse('The output');
  }

  #refuse(subject: string): never {
    const limit = bytes.format(this.maxBytes, { unitSeparator: ' ' })?.replace(/(?<=[KMGT])B/i, 'iB');
    refuseSize(`${subject} is larger than ${limit}. Run kube-bench without -v, or raise --max-log-size.`);
  }
}

export function checkRunSize(sections: readonly Section[]): void {
  checkControlCount(sections.reduce((sum, { entries }) => sum + entries.length, 0));
  if (weighSections(sections) > maxRunText) refuseText();
}

export function checkControlCount(count: number): void {
  if (count <= maxControls) return;
  refuseSize(
    `The run holds over ${formatNumber(maxControls)} controls. If it joins several nodes, give each section a node_name.`,
  );
}

export function refuseText(): never {
  refuseSize(
    'The run holds over 8 MiB of evidence and remedies, even after each is shortened. Make its audits print less.',
  );
}

export function refuseForeignJson(sign: string): never {
  refuseSize(`The output ${sign}, which kube-bench never does. Check that it comes from kube-bench --json.`);
}

function refuseSize(message: string): never {
  throw new UnreadableOutputError(message, 'too_large');
}

/** Roughly the bytes that they take in memory. */
export function weighSections(sections: readonly Section[]): number {
  let weight = 500 * sections.length;
  for (const { result } of sections.flatMap(({ entries }) => entries)) {
    const { actual, expected, reason, audit } = result.evidence;
    const evidence = actual.length + expected.length + reason.length + audit.length;
    weight += 500 + evidence + result.control.remediation.length;
  }
  return weight;
}
