import type { Change, ControlRef, NodeRecord } from './record.js';
import type { ScanStatus } from './status.js';

/** What outlives nodes. A store has one. */
export interface History {
  readonly pools: readonly Pool[];
  readonly episodes: readonly Episode[];
  /** Those of deleted nodes. Oldest first. */
  readonly changes: readonly PastChange[];
}

/** For so long, a change is news. */
export const recentChangeWindow = 24 * 3_600_000;
export const keptFor = 90 * recentChangeWindow;

export const noHistory: History = { pools: [], episodes: [], changes: [] };

/** What the nodes of one group and role reported when there last were any. */
export interface Pool {
  readonly group: string;
  readonly role: 'control-plane' | 'worker';
  /** When the first of them was scanned. */
  readonly firstAt: number;
  /** The UIDs of the nodes made in that very second, which times alone cannot tell from later ones. */
  readonly alongside: readonly string[];
  /** Since when it has had no node. */
  readonly emptyAt?: number;
  readonly passed: readonly ControlRef[];
  readonly others: readonly ControlRef[];
}

/** A control failing in a group, on whichever of its nodes. */
export interface Episode {
  readonly group: string;
  readonly control: ControlRef;
  /** The status that it opened with. */
  readonly status: ScanStatus;
  readonly openedAt: number;
  /** It had passed before. */
  readonly regressed?: true;
  /** While waivers cover every node that fails: since when, and the id of one. */
  readonly waived?: { readonly at: number; readonly waiver: string };
  readonly closed?: Closing;
}

export interface Closing {
  readonly at: number;
  /** `replaced`: the nodes that failed are gone. `unmeasured`: it is skipped, or no longer reported. */
  readonly as: 'mended' | 'replaced' | 'unmeasured';
  /** The first of the new nodes that pass, where it was replaced by some. */
  readonly node?: string;
}

export interface PastChange {
  readonly node: string;
  readonly group: string;
  readonly change: Change;
}

export function pastChangesOf({ node, group = '', changes }: NodeRecord): PastChange[] {
  return changes.map((change) => ({ node, group, change }));
}

/** Without those that these records hold too. What is older belongs to an earlier node of that name. */
export function changesApartFrom(
  { changes }: History,
  records: ReadonlyMap<string, NodeRecord>,
): PastChange[] {
  return changes.filter(({ node, change }) => change.at < (records.get(node)?.changes[0]?.at ?? Infinity));
}
