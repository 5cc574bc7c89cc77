import type { Attempt, Recipe } from '../../core/model/attempt.js';
import type { ScanNode } from '../../core/model/node.js';

export type NodeId = Pick<ScanNode, 'name' | 'uid'>;

/** A strategy's way of getting one node's result. */
export interface Collector {
  /** Resolves once the scans that are there already have been listed. */
  readonly ready: Promise<unknown>;
  /** What a scan of this node would now be made from. */
  buildRecipe(node: ScanNode): Recipe;
  /** Rejects only when aborted. Whatever else happens goes into the order as an attempt. */
  collect(order: ScanOrder, signal: AbortSignal): Promise<void>;
  /** Nodes that have a scan under way or uncollected, whoever started it. */
  listUncollected(): NodeId[];
  /** Deletes what another strategy has left behind. */
  sweep?(): Promise<void>;
  /** Deletes a node's scan, if it has one. */
  discard(node: NodeId): Promise<void>;
}

/** One request for a node's result, and the way to the store. */
export interface ScanOrder {
  readonly node: ScanNode;
  /** A run that ended before this is too old to answer it. */
  readonly notBefore: number;
  /** False where only a scan that is there already is wanted. */
  mayStart(): boolean;
  /** Reads the store itself, not a cache of it. `answered`: someone has stored an answer since the order was made. */
  check(): Promise<{ answered: boolean; has(run: string): boolean }>;
  deliver(attempt: Attempt): Promise<void>;
}
