import { z } from 'zod';
import { buildControlKey } from '../../core/model/control.js';
import type { Episode } from '../../core/model/history.js';
import { setOrDelete } from '../../core/model/maps.js';
import type { Inventory, ScanNode } from '../../core/model/node.js';
import type { NodeRecord } from '../../core/model/record.js';
import type { ReadEvidence } from '../../core/model/result.js';
import type { Policy } from '../../decide/view/policy.js';
import type { Results } from '../../decide/view/results.js';
import {
  nodeSchema,
  readRow,
  recordSchema,
  settingsSchema,
  type ClusterSettings,
  type NodeEntry,
  type PatchLine,
} from './archive-schema.js';
import { applyPatch } from './patch.js';
import { Unpacker, type Definition } from './shared-values.js';

// A year's audit parses two million records.
const compiledNodeSchema = z.compile(nodeSchema);
const compiledRecordSchema = z.compile(recordSchema);

/** What the view is made of, built up from a checkpoint's first line. */
export class ArchivedState implements Results {
  readonly #records = new Map<string, NodeRecord>();
  readonly #nodes = new Map<string, ScanNode>();
  readonly #entries = new Map<string, NodeEntry>();
  readonly #values = new Unpacker();
  #storedSettings: unknown;
  /** A checkpoint opens with the settings. */
  #settings!: ClusterSettings;
  #inventory!: Inventory;
  /** The entries as they were last decoded, of nodes that have been patched since. */
  readonly #outdated = new Map<string, NodeEntry | undefined>();

  get records(): ReadonlyMap<string, NodeRecord> {
    this.#decode();
    return this.#records;
  }

  get inventory(): Inventory {
    this.#decode();
    return this.#inventory;
  }

  get cluster(): string {
    return this.#settings.policy.cluster;
  }

  get openEpisodes(): readonly Episode[] {
    return this.#settings.openEpisodes ?? [];
  }

  readonly policy = (): Policy => this.#settings.policy;
  readonly objectsSeenAt = (): number => this.#settings.objectsSeenAt;

  readonly evidence: ReadEvidence = ({ name }) => {
    const columns = this.#entries.get(name)?.evidence;
    const outcomes = this.records.get(name)?.scan?.outcomes;
    const places = new Map(outcomes?.map(({ control }, index) => [buildControlKey(control), index]));
    return Promise.resolve((control) => readRow(columns, places.get(buildControlKey(control))));
  };

  apply(line: Definition | PatchLine): void {
    if ('id' in line) return this.#values.define(line);
    if (line.node === undefined) {
      this.#storedSettings = applyPatch(this.#storedSettings, line.patch, this.#values.resolve);
      this.#settings = settingsSchema.parse(this.#storedSettings);
      this.#inventory = { ...this.#settings.inventory, nodes: this.#nodes, onChange: () => {} };
      return;
    }
    const before = this.#entries.get(line.node);
    if (!this.#outdated.has(line.node)) this.#outdated.set(line.node, before);
    const after = applyPatch(before, line.patch, this.#values.resolve) as NodeEntry | undefined;
    setOrDelete(this.#entries, line.node, after);
  }

  /** Put off until someone asks, because `report --at` needs only the last of a day's states. */
  #decode(): void {
    if (this.#outdated.size === 0) return;
    for (const [name, before] of this.#outdated) {
      const { node, record } = this.#entries.get(name) ?? {};
      if (node !== before?.node)
        setOrDelete(this.#nodes, name, node ? compiledNodeSchema.parse(node) : undefined);
      if (record !== before?.record)
        setOrDelete(this.#records, name, record ? compiledRecordSchema.parse(record) : undefined);
    }
    this.#outdated.clear();
  }
}
