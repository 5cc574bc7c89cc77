import type { Options } from '../../core/config/options.js';
import type { Inventory, ScanNode } from '../../core/model/node.js';
import type { Waiver } from '../../core/model/waiver.js';
import type { Store } from '../../keep/store/store.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import { viewResults } from '../../decide/view/results.js';
import type { CommandContext } from '../commands/definition.js';
import { policyFrom } from './policy.js';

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

export interface Session extends Source {
  readonly view: () => ClusterView;
}

/** `withHistory` keeps what `--input` files say in the cache folder, so that changes between them show. */
export async function withSession<T>(
  context: CommandContext,
  withHistory: boolean,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const ownWaivers = await readOwnWaivers(context.options);
  const source =
    context.options.strategy === 'file'
      ? await (await import('./file-source.js')).openFiles(context, withHistory)
      : await (await import('./cluster-source.js')).openCluster(context);
  try {
    const policy = await policyFrom(source.options, ownWaivers ?? (await daemonWaivers(source.waiverText)));
    const results = { ...source, records: source.store.records, policy: () => policy };
    return await work({ ...source, view: () => viewResults(results, Date.now()) });
  } finally {
    source.close();
  }
}

async function readOwnWaivers({ waivers }: Options): Promise<Waiver[] | undefined> {
  return waivers === undefined
    ? undefined
    : (await (await import('../../decide/waivers/waiver-file.js')).readWaiverFile(waivers)).waivers;
}

async function daemonWaivers(text: string | undefined): Promise<Waiver[]> {
  return text
    ? (await import('../../decide/waivers/parse-waivers.js')).parseWaivers(text, "the daemon's waivers")
    : [];
}
