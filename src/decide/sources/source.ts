import type { Result } from '../../core/model/result.js';
import type { ProcessFacts, Program, Witness } from '../rules/facts.js';
import type { AuditTrouble } from './audit-errors.js';
import type { ProcessInput } from './process.js';

/** Turns one kind of input into facts: a document of its own in a scan's output, or what is there anyway. */
export type FactSource = DocumentSource | Observer;

export interface DocumentSource {
  readonly name: Witness['name'];
  /** The document is the value of this key. Where it is missing, `<key>_error` says why. */
  readonly key: string;
  /** The causes that `<key>_error` may give. Any other reads as `unreadable`. */
  readonly errors: readonly string[];
  /** Our own export says under this key whether the source answered. */
  readonly exportKey: string;
  /** Says why there is no document, as part of a sentence, and what to do. */
  explain(answer: string): { cause: string; cure: string };
  /** The keys within the document that are read, in lower case. No other is kept. */
  readonly innerKeys: readonly string[];
  /** Tells the document from other JSON that has a key of that name. */
  readonly isDocument?: (value: unknown) => boolean;
  /** Undefined for a document that cannot be read. Its numbers are text. */
  parse(document: unknown): Observer | undefined;
}

/** Says what is known of a program's processes. An empty list says that the node runs none. */
export type Observer = (program: Program, question: Question) => readonly ProcessFacts[];

/** A container of one of a node's own static pods. */
export type StaticContainer = Pick<ProcessInput, 'program' | 'args' | 'environment'>;

/** A result as kube-bench gave it, before the rest of its run and the kubelet have had their say. */
export interface ScannerEntry {
  readonly result: Result;
  /** Absent where nothing ran, and in our own exports, which have been judged already. */
  readonly signs?: AuditTrouble & {
    /** The command that read a configuration file, if there was one. */
    readonly auditConfig: string;
  };
}

export interface Question {
  /** The control that is being judged, and all of its run. */
  readonly entry: ScannerEntry;
  readonly run: readonly ScannerEntry[];
  /** The node's static pods, in a scan that has no host access. Undefined in any other. */
  readonly staticContainers?: readonly StaticContainer[] | undefined;
  /** What the sources before this one in the list know. */
  readonly askWeaker: () => readonly ProcessFacts[];
}
