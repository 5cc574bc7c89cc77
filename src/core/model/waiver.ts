/** What a waiver is about. A result must meet every key that is given. Lists hold names or globs. */
export interface Scope {
  readonly controls: readonly string[];
  readonly benchmark?: readonly string[];
  /** A phrase of the control's title. */
  readonly title?: string;
  readonly target?: readonly string[];
  readonly nodes?: readonly string[];
  readonly nodeSelector?: string;
}

export interface Waiver {
  readonly id: string;
  readonly scope: Scope;
  readonly reason: string;
  readonly owner: string;
  /** Its last day, as `2027-06-30`. */
  readonly expires: string;
  /** The first moment when it no longer holds: the end of that day, UTC. */
  readonly endsAt: number;
}

/** What a waiver file holds. */
export interface Decisions {
  readonly waivers: readonly Waiver[];
}

export const noDecisions: Decisions = { waivers: [] };
