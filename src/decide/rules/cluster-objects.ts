import type { OffenderId, Severity } from '../../core/model/offender.js';

/** What the rules are given beside pods and RBAC: the little that is kept of each object. */
export interface ClusterObjects {
  readonly listAccounts: () => Account[];
  readonly listNamespaces: () => Namespace[];
  readonly listNetworkPolicies: () => ObjectRef[];
  /** Certificate requests for the organisation system:masters. */
  readonly listRequestsForMasters: () => ObjectRef[];
  readonly listServicesAndConfigMaps: () => ObjectRef[];
  /** Whether an object is this installation's. */
  readonly isOwn: (object: ObjectId) => boolean;
}

export type ObjectId = Omit<OffenderId, 'subject'>;

/** What is known of any object. */
export interface ObjectRef extends ObjectId {
  /** When it was made, or was last seen to change in what the rules read. */
  readonly changedAt: number;
}

export interface Account extends ObjectRef {
  readonly automount: boolean | undefined;
}

export interface Namespace extends ObjectRef {
  /** Its Pod Security level. */
  readonly enforces: string | undefined;
  readonly isTerminating: boolean;
}

export interface Binding extends ObjectRef {
  readonly role: { readonly kind: string; readonly name: string };
  readonly subjects: readonly string[];
  readonly hasStockLabel: boolean;
}

/** One thing to change in an object. */
export interface Fault {
  readonly text: string;
  /**
   * What the fault lets the object do, each as a few words. An offender that comes to hold more has got worse.
   * A word that ends in `*` stands for all that begin like it. These are stored, so their spelling never changes.
   */
  readonly holds: readonly string[];
  /** Where it is not the rule's. */
  readonly severity?: Severity | undefined;
}

/** Someone else's name as one word of `holds`, which stands for no other. */
export function quoteWord(name: string): string {
  return name.replace(/[%* ]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
}
