/** Gravest first. */
export const severities = ['high', 'medium', 'low'] as const;
export type Severity = (typeof severities)[number];

/** What a person would edit. */
export interface OffenderId {
  /** Empty for an object that has none. */
  readonly namespace: string;
  readonly kind: string;
  readonly name: string;
  /** Of a binding: `User:alice`, `Group:devs`, `ServiceAccount:ns/name`. Else empty. */
  readonly subject: string;
}

export interface Offender extends OffenderId {
  /** Joins it to the outcomes that have this `rule`. */
  readonly rule: string;
  readonly severity: Severity;
  /** What to change: `init container "setup": privileged: true`. */
  readonly detail: string;
  /** Its pods that offend; 0 for other kinds of object. */
  readonly pods: number;
  readonly firstSeen: number;
  /** Kubernetes' own, or this installation's. It fails nothing. */
  readonly expected?: true;
}

/** Offenders past the limit of what is kept. */
export interface OmittedOffenders extends Pick<Offender, 'rule' | 'severity' | 'namespace' | 'expected'> {
  readonly count: number;
}

/** What the cluster's objects show. It is stored with `_cluster`. */
export interface ObjectChecks {
  /** The objects were known to be current then. */
  readonly at: number;
  /** The first look. What it found is not new. */
  readonly firstAt: number;
  readonly offenders: readonly Offender[];
  /** New in the last 24 hours, and gone since. */
  readonly gone: readonly Offender[];
  readonly omitted: readonly OmittedOffenders[];
}

/** `DaemonSet/calico-node`. */
export function objectOf({ kind, name }: Pick<OffenderId, 'kind' | 'name'>): string {
  return `${kind}/${name}`;
}
