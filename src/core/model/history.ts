import type { OffenderId, Severity } from './offender.js';
import type { Change, ControlRef, NodeRecord } from './record.js';
import type { ScanStatus } from './status.js';

/** A store's one document that outlives nodes. */
export interface History {
  readonly baselines: readonly GroupBaseline[];
  readonly episodes: readonly Episode[];
  /** The changes of deleted nodes. Oldest first. */
  readonly changes: readonly PastChange[];
  /** By UID, the group in which the episodes count a node that has changed groups since its last scan. */
  readonly relabelled?: Readonly<Record<string, string>> | undefined;
  /** The limits have dropped changes or episodes from before this time. */
  readonly completeSince?: number | undefined;
  /** By node, the time of the last change that a leader has logged. */
  readonly loggedUntil?: Readonly<Record<string, number>> | undefined;
  /** By node, a time just before its first regression that has no Event yet. Other nodes go by `loggedUntil`. */
  readonly postedUntil?: Readonly<Record<string, number>> | undefined;
  /** Oldest first. */
  readonly departures?: readonly Departure[] | undefined;
}

/** Adds how far a leader has come to the history, so that the next leader goes on from there. */
export type NoteProgress = (history: History) => History;

/** Controls that a node reported until it was deleted, or until a scan lacked them. An export closes their findings. */
export interface Departure {
  readonly node: string;
  readonly group: string;
  readonly at: number;
  readonly controls: readonly ControlRef[];
}

/** For so long, a change alerts and an offender is new. */
export const recentChangeWindow = 24 * 3_600_000;
export const keptFor = 90 * recentChangeWindow;

export const changeKinds = ['regressed', 'mended', 'changed', 'benchmark', 'offender'] as const;

/** A record keeps at least so many of its latest changes. */
export const changeLimits = { controls: 500, offenders: 1000 };

export const noHistory: History = { baselines: [], episodes: [], changes: [] };

/** What the nodes of one group and role reported when there last were any. */
export interface GroupBaseline {
  readonly group: string;
  readonly role: 'control-plane' | 'worker';
  /** When the first such node was scanned. */
  readonly firstAt: number;
  /** The UIDs of the nodes made in that very second, which times alone cannot tell from later ones. */
  readonly alongside: readonly string[];
  /** Since when the group has had no node of this role. */
  readonly emptyAt?: number;
  /** All that their scans could see. */
  readonly sight: readonly string[];
  readonly passed: readonly ControlRef[];
  readonly others: readonly ControlRef[];
}

/** kube-bench chooses targets by what runs on a node, so they tell its role even where no label does. */
export function isControlPlaneTarget(target: string): boolean {
  return target === 'master' || target === 'controlplane' || target === 'etcd';
}

/** A control failing in a node group, on whichever of its nodes, or by one offender. */
export interface Episode {
  /** `_cluster` for the cluster's own controls, and for offenders. */
  readonly group: string;
  readonly control: ControlRef;
  readonly offender?: OffenderId & { readonly severity: Severity };
  /** The status at the opening, before any waiver. */
  readonly status: ScanStatus;
  readonly openedAt: number;
  /** The control had passed before. */
  readonly regressed?: true;
  /** One of our rules found the failure, which kube-bench alone may not see. An offender of release 0.1.0 lacks it. */
  readonly byRule?: true;
  /** While waivers cover all that fails: the id of one. */
  readonly waiver?: string;
  /** When waivers first covered all that fails. */
  readonly waivedAt?: number;
  /** The ids of all waivers that have covered any of it. */
  readonly waivers: readonly string[];
  /** Since when nothing has shown the failure, and nothing has shown its end. */
  readonly unknownSince?: number;
  /** A node took the failure with it into another group, so nothing in this group can fix all of it. */
  readonly moved?: true;
  readonly closed?: Closing;
}

/** How an episode stands, or ended, as users are told. `unmeasured` and `removed` are no fixes. */
export type EpisodeOutcome = 'open' | 'waived' | 'mended' | 'unmeasured' | 'removed';

export interface Closing {
  readonly at: number;
  /**
   * `mended`: a change or a review records the fix. `replaced`: what failed is gone, and what is there passes.
   * `unmeasured`: the control is skipped, or no longer reported. `removed`: what failed went elsewhere, unfixed.
   */
  readonly as: 'mended' | 'replaced' | 'unmeasured' | 'removed';
  /** The first of the new nodes that pass, where some came. */
  readonly node?: string;
}

export interface PastChange {
  readonly node: string;
  readonly group: string;
  readonly change: Change;
}

export function toPastChanges({ node, group = '', changes }: NodeRecord): PastChange[] {
  return changes.map((change) => ({ node, group, change }));
}

/** The history's changes, less those that these records hold too. An older change belongs to an earlier node of that name. */
export function listChangesApartFrom(
  { changes }: History,
  records: ReadonlyMap<string, NodeRecord>,
): PastChange[] {
  return changes.filter(({ node, change }) => change.at < (records.get(node)?.changes[0]?.at ?? Infinity));
}

/** From when on a record is sure to have all its changes. A list that is full may have dropped what came before. */
export function findCompleteSince({ changes }: NodeRecord): number {
  if (changes.length < changeLimits.controls) return 0;
  const oldestKept = [
    changes.filter(({ kind }) => kind !== 'offender').at(-changeLimits.controls),
    changes.filter(({ kind }) => kind === 'offender').at(-changeLimits.offenders),
  ];
  return Math.max(...oldestKept.map((change) => (change ? change.at + 1 : 0)));
}
