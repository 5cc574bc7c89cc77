import type { VNode } from 'preact';
import { reasonWords } from '../../contract/reasons.js';

/** Follows a node's state: why, and what to do. A failed scan's own message is the more exact, so it wins. */
export function Reason({ code, message }: { code: string; message?: string }): VNode {
  const { cause, cure } = reasonWords(code);
  return (
    <span title={code}>
      {cause && !message && `: ${cause}`}. <span class="muted">{message || cure}</span>
    </span>
  );
}
