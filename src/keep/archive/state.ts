import { controlKey } from '../../core/model/control.js';
import type { Inventory, ScanNode } from '../../core/model/node.js';
import type { NodeRecord } from '../../core/model/record.js';
import type { ReadEvidence } from '../../core/model/result.js';
import type { Policy } from '../../decide/view/policy.js';
import type { Results } from '../../decide/view/results.js';
import { rowOf, type EvidenceColumns } from './evidence-columns.js';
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
  readonly evidence?: EvidenceColumns | undefined;
}

/** Patches a node's entry, or with no node, the settings. */
export interface Amendment {
  readonly at: number;
  readonly node?: string | undefined;
  readonly patch: unknown;
}

export type Line = Definition | Amendment;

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
    return Promise.resolve((control) => rowOf(evidence, places.get(controlKey(control))));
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
