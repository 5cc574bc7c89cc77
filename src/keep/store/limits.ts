import { buildControlKey } from '../../core/model/control.js';
import { addCount } from '../../core/model/maps.js';
import type { NodeRecord } from '../../core/model/record.js';
import type { Outcome } from '../../core/model/result.js';
import { formatNumber } from '../../core/model/text.js';
import type { Backend } from './backend.js';
import { encodeRecord, shedEvidence, type RecordDocument } from './record-format.js';

const sheddingSteps = [2048, 256, 0];

/** Each control costs memory and some ten series. All of kube-bench's own benchmarks for one cluster have a few hundred. */
const maxControls = 5000;

export const tooLargeToStore = `The result does not fit in a ConfigMap, even without its evidence. Shorten the benchmark's texts, or use --store dir.`;
export const tooManyControls = `With this result the nodes would report more than ${formatNumber(maxControls)} different controls. Give the nodes the same benchmark, with the same ids.`;

/** Sheds evidence, never statuses. Undefined where that is not enough. */
export function truncateToFit(
  record: NodeRecord,
  evidence: Buffer,
  backend: Backend,
): RecordDocument | undefined {
  const fits = (document: RecordDocument): boolean => backend.fits?.(document) ?? true;
  let document = encodeRecord(record, evidence);
  if (!fits({ head: document.head, evidence: Buffer.alloc(0) })) return undefined;
  for (const length of sheddingSteps) {
    if (fits(document)) return document;
    document = encodeRecord(record, shedEvidence(document.evidence, length));
  }
  return fits(document) ? document : undefined;
}

/** How many different controls the records have between them. */
export class ControlCensus {
  readonly #recordsByList = new Map<readonly Outcome[], number>();
  readonly #listsByControl = new Map<string, number>();

  replace(before: NodeRecord | undefined, after: NodeRecord | undefined): void {
    if (after?.scan) this.#count(after.scan.outcomes, 1);
    if (before?.scan) this.#count(before.scan.outcomes, -1);
  }

  /** Counts outcomes that are on their way to a record, until the result is called. Undefined if there is no room. */
  reserve(before: NodeRecord | undefined, outcomes: readonly Outcome[]): (() => void) | undefined {
    if (!this.#admits(before, outcomes)) return undefined;
    this.#count(outcomes, 1);
    return () => this.#count(outcomes, -1);
  }

  /** A node is never refused the controls that it, or another, has already. */
  #admits(before: NodeRecord | undefined, outcomes: readonly Outcome[]): boolean {
    const added = outcomes.filter(
      ({ control }) => !this.#listsByControl.has(buildControlKey(control)),
    ).length;
    if (added === 0) return true;
    const list = before?.scan?.outcomes ?? [];
    const kept = new Set(outcomes.map(({ control }) => buildControlKey(control)));
    const freed = list
      .map(({ control }) => buildControlKey(control))
      .filter(
        (key) => !kept.has(key) && this.#recordsByList.get(list) === 1 && this.#listsByControl.get(key) === 1,
      );
    return this.#listsByControl.size + added - freed.length <= maxControls;
  }

  #count(outcomes: readonly Outcome[], step: 1 | -1): void {
    if (addCount(this.#recordsByList, outcomes, step) !== Math.max(step, 0)) return;
    for (const { control } of outcomes) addCount(this.#listsByControl, buildControlKey(control), step);
  }
}
