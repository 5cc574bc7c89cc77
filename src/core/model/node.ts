/** The node that cluster-wide checks belong to. No real node can have this name. */
export const clusterNodeName = '_cluster';

export type SkipReason = 'not_linux' | 'virtual' | 'excluded';

export type Labels = Readonly<Record<string, string>>;

/** Something to scan: a machine, `_cluster`, or a node that a saved file names. */
export interface ScanNode {
  readonly name: string;
  /** A node made anew under an old name is another node. Empty for `_cluster` and for files. */
  readonly uid: string;
  readonly createdAt: number;
  readonly labels: Labels;
  /** Its node pool, or empty. */
  readonly group: string;
  readonly osImage: string;
  readonly kubeletVersion: string;
  readonly ready: boolean;
  readonly skip?: SkipReason;
}

/** A node that has no Node object behind it. */
export function createBareNode(name: string, createdAt = 0): ScanNode {
  return { name, uid: '', createdAt, labels: {}, group: '', osImage: '', kubeletVersion: '', ready: true };
}

export function isScannable({ ready, skip }: ScanNode): boolean {
  return ready && !skip;
}

/** Which nodes there are. */
export interface Inventory {
  readonly nodes: ReadonlyMap<string, ScanNode>;
  /** False until they have been listed once. */
  readonly known: boolean;
  /** False while nodes may come and go unseen. */
  readonly isCurrent?: boolean;
  /** False while `_cluster` may only seem to be gone, because a template is missing or unreadable. */
  readonly rulesOutClusterScan?: boolean;
  /** Hears of each node that came, changed or went, and, with no name, of a change to any number of them. */
  onChange(listener: (name?: string) => void, signal?: AbortSignal): void;
  /** Asks the cluster itself, as `nodes` may lag behind it. */
  isGone?(node: Pick<ScanNode, 'name' | 'uid'>): Promise<boolean>;
}
