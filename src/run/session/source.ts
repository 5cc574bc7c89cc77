import type { Options } from '../../core/config/options.js';
import type { Inventory, ScanNode } from '../../core/model/node.js';
import type { Store } from '../../keep/store/store.js';

/** Where a one-off command's results come from: a cluster, or files. */
export interface Source {
  readonly options: Options;
  readonly cluster: string;
  readonly store: Store;
  readonly inventory: Inventory;
  readonly waiverText?: string | undefined;
  /** Why the results may not be all there are. The command still answers, and exits 1. */
  readonly problems: readonly string[];
  /** False for files, which have been read, and for an account that may only read. */
  mayScan(): Promise<boolean>;
  scan(nodes: readonly ScanNode[], ifStale: boolean): Promise<void>;
  close(): void;
}
