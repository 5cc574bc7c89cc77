import { sectionKeys } from './read-section.js';

const ownKey = new RegExp(`"(?:controls|${sectionKeys.join('|')})"\\s*:`, 'i');
const structuralKey =
  /"(?:controls|tests|results|test_number|node_type|total_pass|kubeletconfig(?:_error)?)"\s*:/i;
const glogHeader = /[IWEF]\d{4} \d\d:\d\d:\d\d\.\d{6} +\d+ \w+\.go:\d+\] /;

/** A line of stderr between the lines of a document. Skipping it must never lose a part of the document. */
export function isForeign(line: string): boolean {
  const text = line.trim();
  if (text.startsWith('{"') && text.endsWith('}')) return !structuralKey.test(text);
  return !/^[\s[\]{},]*(?:"|$)/.test(text) && !ownKey.test(text);
}

/**
 * A container runtime stores a long line in parts, and a line of stderr can land between two of them.
 * Gives where kube-bench's own logging starts in such a line, else -1.
 */
export function interruptionIn(line: string): number {
  const at = line.length < 1024 ? -1 : line.search(glogHeader);
  // JSON after it means that the header is part of some evidence.
  return at > 0 && !ownKey.test(line.slice(at)) ? at : -1;
}
