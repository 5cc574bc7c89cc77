import { createHash } from 'node:crypto';
import type { RecordDocument } from './record-format.js';

/** What to put in a record's place. Undefined leaves it as it is. */
export type Replacement = RecordDocument | 'remove' | undefined;

/** Where records' bytes live. All that the kinds of store have in common is in `Store`. */
export interface Backend {
  /** For messages: `control 9.9.9 not found in <description>`. */
  readonly description: string;
  /** Reports every record, and, with `follow`, goes on reporting what anyone changes until the signal ends it. */
  load(
    report: (key: string, document: RecordDocument | undefined) => void,
    follow: boolean,
    signal: AbortSignal,
  ): Promise<void>;
  /** From the store itself, never from a cache. */
  read(key: string): Promise<RecordDocument | undefined>;
  /** Atomic among processes. `replace` may be called more than once, and its last answer counts. */
  modify(
    key: string,
    replace: (current: RecordDocument | undefined) => Replacement | Promise<Replacement>,
  ): Promise<void>;
  /** A way back to a stored document's evidence that takes little memory. It may give undefined once another run has replaced it. */
  holdEvidence(key: string, document: RecordDocument): () => Buffer | undefined;
  fits?(document: RecordDocument): boolean;
}

/** The key of the one document that is no node's. Every other key ends in a hash. */
export const historyKey = 'history';

/** Readable, and safe as a file's or an object's name whatever the node is called. */
export function recordKey(node: string): string {
  const readable = node
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 100)
    .replace(/^-|-$/g, '');
  return `${readable || 'node'}-${createHash('sha256').update(node).digest('hex').slice(0, 12)}`;
}
