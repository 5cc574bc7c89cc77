import type { Named } from './found.js';
import type { PodFacts } from './pod-rules.js';
import type { RoleFacts } from './role-rules.js';

/** What the rules are given: the little that is kept of each object. */
export interface ClusterObjects {
  readonly pods: readonly PodGroup[];
  /** The Deployments, DaemonSets, StatefulSets and CronJobs that exist, with pods or without. */
  readonly controllers: readonly Workload[];
  readonly accounts: readonly Account[];
  readonly namespaces: readonly Namespace[];
  readonly networkPolicies: readonly Named[];
  readonly roles: readonly Role[];
  readonly bindings: readonly Binding[];
  /** Certificate requests for the organisation system:masters. */
  readonly requestsForMasters: readonly Named[];
  /** Workloads, Services and ConfigMaps in `default`. */
  readonly inDefault: readonly Named[];
  /** Whether an object is this installation's. */
  isOwn(object: Workload): boolean;
}

export type Workload = Omit<Named, 'createdAt'>;

/** Pods that are alike, under the name of their top controller. */
export interface PodGroup extends Named {
  readonly readFacts: () => PodFacts;
  readonly count: number;
}

export interface Account extends Named {
  readonly automount: boolean | undefined;
}

export interface Namespace extends Named {
  /** Its Pod Security level. */
  readonly enforces: string | undefined;
  readonly isTerminating: boolean;
}

export interface Role extends Named, RoleFacts {
  readonly hasStockLabel: boolean;
  readonly isAggregated: boolean;
}

export interface Binding extends Named {
  readonly role: { readonly kind: string; readonly name: string };
  readonly subjects: readonly string[];
  readonly hasStockLabel: boolean;
}
