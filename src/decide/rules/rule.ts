import type { V1PolicyRule } from '@kubernetes/client-node';
import type { OffenderId, Severity } from '../../core/model/offender.js';
import type { Result } from '../../core/model/result.js';
import type { Fact, FileFact, FileSet, Program, Setting } from './facts.js';
import type { PodFacts } from './pod-spec.js';

export type Rule = SettingRule | ObjectRule;

interface BaseRule {
  /** The same on every benchmark. Waivers, metrics and stored results hold it, so it never changes. */
  readonly name: string;
  readonly severity: Severity;
  /** A phrase of the titles that the rule answers. Ids change meaning between benchmarks; titles do not. */
  readonly titles: RegExp;
  /** What a control's audit must hold to be about the same thing. */
  readonly audits: RegExp;
  /** The benchmarks that the rule is for, where it is not for all. */
  readonly benchmarks?: RegExp;
  /** What passing means. */
  readonly expects: string;
  /** What to change, in one line. */
  readonly fix: string;
}

/** Judges how a program on a node is set, or the files that it uses. Of several processes, the worst counts. */
export interface SettingRule extends BaseRule {
  readonly program: Program;
  /** The targets of kube-bench in which its controls stand. */
  readonly targets: readonly string[];
  /** All that `passes` may read. Sources collect these settings and files, and no others. */
  readonly reads: readonly Setting[];
  readonly files?: FileSet;
  /** Undefined where the facts do not settle the control. `scanned` is kube-bench's own result. */
  passes(facts: FactReader, scanned: Result): boolean | undefined;
  /** The fix as data. Without it, or with `first`, the command `fix` prints only a comment. */
  readonly patch?: Patch | undefined;
  /** What must be done before a fix that can take a cluster down, or that needs a file or a key. */
  readonly first?: string | undefined;
  /** The fix is safe only where the rule of this name passes. */
  readonly needs?: string;
  /** The fix, in the kubelet settings of a managed node pool that offers one. */
  readonly managed?: { readonly gke?: string; readonly aks?: string };
}

/** Sets a value, or adds or removes one item of a list. */
export interface Patch {
  readonly setting: Setting;
  readonly verb: 'set' | 'add' | 'remove';
  readonly value: string;
}

export interface FactReader {
  /** A verdict counts only if each fact that it read was known. The last one read is the evidence of a failure. */
  readonly read: (setting: Setting) => Pick<Fact, 'value' | 'isSet'>;
  /** Gives a value that the verdict can do without. It is undefined for a setting that is unknown. */
  readonly peek: (setting: Setting) => string | undefined;
  /** Says whether no file of the set is wrong. Undefined where the set is empty, or unknown. */
  readonly checkFiles: (set: FileSet, isWrong: (file: FileFact) => boolean) => boolean | undefined;
  /** The same as `peek`, for the file that a setting names. */
  readonly peekFile: (setting: Setting) => FileFact | undefined;
}

/** Names the objects that fail a policy control. It has one or more of the checks below. */
export interface ObjectRule extends BaseRule {
  /** For a rule that sees only part of its control: what it looks at, and what is left to a person. */
  readonly partial?: { readonly sees: string; readonly leaves: string };
  /** Gives what to change in a pod or a template. */
  checkPod?(pod: PodFacts, place: PodPlace): Fault[];
  /** Gives what to change in a role, whether or not it is bound. */
  checkRole?(rules: readonly V1PolicyRule[]): Fault[];
  /** A binding offends if its role grants any of these. */
  readonly rights?: readonly Right[];
  /** A binding offends if it is to cluster-admin, by that name or another. */
  readonly forbidsAdmin?: true;
  /** A binding offends if it names such a subject. */
  readonly subjects?: RegExp;
  /** For all other kinds of object. */
  checkObjects?(objects: ClusterObjects): Iterable<Offence>;
}

export interface PodPlace {
  readonly namespace: string;
  /** False where the pod's service account turns automount off. */
  readonly accountAutomounts: boolean;
}

export interface Offence {
  readonly object: ObjectRef;
  readonly detail: string;
  readonly expected?: boolean;
}

export interface Right {
  /** Undefined for any verb. */
  readonly verbs: readonly string[] | undefined;
  readonly group: string;
  readonly resource: string;
  /** A RoleBinding can grant the right too. */
  readonly isNamespaced: boolean;
  /** A grant that is limited to names is the good practice. For any other right, it counts. */
  readonly allowsNames?: true;
  /** Cluster-wide, and with no limit or an admin's name among its names, the right gives away the cluster. */
  readonly reachesAdmin?: true;
}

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
