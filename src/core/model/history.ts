import type { Change, ControlRef } from './record.js';

/** What outlives nodes. A store has one. */
export interface History {
  readonly pools: readonly Pool[];
  readonly episodes: readonly Episode[];
  /** Those of deleted nodes, and of whole groups. Oldest first. */
  readonly changes: readonly PastChange[];
}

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
  readonly openedAt: number;
  /** It had passed before. */
  readonly regressed?: true;
  /** While waivers cover every node that fails: since when, and the id of one. */
  readonly waived?: { readonly at: number; readonly waiver: string };
  /** A control that is skipped, or no longer reported, is `unmeasured`. */
  readonly closed?: { readonly at: number; readonly as: 'mended' | 'unmeasured' };
}

export interface PastChange {
  /** Empty where a group was mended only by the loss of the nodes that failed. */
  readonly node: string;
  readonly group: string;
  readonly change: Change;
}
