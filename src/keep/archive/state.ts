import { controlKey, type Control } from '../../core/model/control.js';
import type { Inventory, ScanNode } from '../../core/model/node.js';
import type { NodeRecord } from '../../core/model/record.js';
import { noEvidence, type Evidence, type ReadEvidence } from '../../core/model/result.js';
import type { Policy } from '../../decide/view/policy.js';
import type { Results } from '../../decide/view/results.js';
import { patched } from './patch.js';
import { Unpacker, type Definition } from './shared-values.js';

/** What the view reads of the cluster as a whole. */
export interface Settings {
  readonly policy: Policy;
  readonly inventory: Pick<Inventory, 'known' | 'isCurrent' | 'rulesOutClusterScan'>;
  readonly objectsSeenAt: number;
}

/** What is known under one node's name. A record may come after its node, and outlive it. */
export interface Entry {
  readonly node?: ScanNode | undefined;
  readonly record?: NodeRecord | undefined;
  /** In the order of the scan's outcomes. By column, as from scan to scan only `actual` tends to change. */
  readonly evidence?: Record<keyof Evidence, string[]> | undefined;
}

/** Patches a node's entry, or with no node, the settings. */
export interface Amendment {
  readonly at: number;
  readonly node?: string | undefined;
  readonly patch: unknown;
}

export type Line = Definition | Amendment;

export function evidenceColumns(all: readonly Evidence[]): Entry['evidence'] {
  const column = (name: keyof Evidence): string[] => all.map((evidence) => evidence[name]);
  return {
    actual: column('actual'),
    expected: column('expected'),
    reason: column('reason'),
    audit: column('audit'),
  };
}

/** What the view is made of, built up from a checkpoint's first line. */
export class ArchivedState implements Results {
  readonly records = new Map<string, NodeRecord>();
  readonly #nodes = new Map<string, ScanNode>();
  readonly #entries = new Map<string, Entry>();
  readonly #values = new Unpacker();
  /** A checkpoint opens with them. */
  #settings!: Settings;
  inventory!: Inventory;

  get cluster(): string {
    return this.#settings.policy.cluster;
  }

  readonly policy = (): Policy => this.#settings.policy;
  readonly objectsSeenAt = (): number => this.#settings.objectsSeenAt;

  readonly evidence: ReadEvidence = ({ name }) => {
    const { record, evidence } = this.#entries.get(name) ?? {};
    const places = new Map(record?.scan?.outcomes.map(({ control }, index) => [controlKey(control), index]));
    return Promise.resolve((control: Control): Evidence => {
      const index = places.get(controlKey(control));
      if (!evidence || index === undefined) return noEvidence;
      const cell = (column: keyof Evidence): string => evidence[column][index] ?? '';
      return {
        actual: cell('actual'),
        expected: cell('expected'),
        reason: cell('reason'),
        audit: cell('audit'),
      };
    });
  };

  apply(line: Line): void {
    if ('id' in line) return this.#values.define(line);
    if (line.node === undefined) {
      this.#settings = patched(this.#settings, line.patch, this.#values.resolve) as Settings;
      this.inventory = { ...this.#settings.inventory, nodes: this.#nodes, onChange: () => {} };
      return;
    }
    const entry = patched(this.#entries.get(line.node), line.patch, this.#values.resolve) as
      Entry | undefined;
    put(this.#entries, line.node, entry);
    put(this.#nodes, line.node, entry?.node);
    put(this.records, line.node, entry?.record);
  }
}

export function put<Value>(map: Map<string, Value>, name: string, value: Value | undefined): void {
  if (value === undefined) map.delete(name);
  else map.set(name, value);
}
