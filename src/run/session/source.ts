import type { Options } from '../../core/config/options.js';
import type { Clock } from '../../core/model/clock.js';
import type { Inventory, ScanNode } from '../../core/model/node.js';
import type { Policy } from '../../decide/view/policy.js';
import type { Store } from '../../keep/store/store.js';

/** Where a one-off command's results come from: a cluster, or files. */
export interface Source {
  readonly options: Options;
  readonly cluster: string;
  readonly store: Store;
  readonly inventory: Inventory;
  /** The API server's clock, where there is one. */
  readonly now?: Clock;
  /** When the daemon's watches of objects were last known to be current. */
  objectsSeenAt?(): number;
  readonly waiverText?: string | undefined;
  /** Why the results may not be all there are. The command still answers, and exits 1. */
  readonly problems: readonly string[];
  /** False for files, which have been read, and for an account that may only read. */
  mayScan(): Promise<boolean>;
  scan(nodes: readonly ScanNode[], ifStale: boolean, policy?: () => Policy): Promise<void>;
  close(): void;
}
