import { controlKey } from '../../core/model/control.js';
import type { Result } from '../../core/model/result.js';
import type { Section } from './section.js';
import { Unreadable } from './unreadable.js';
import { compareMarks } from '../../core/model/status.js';

/** One whole run of kube-bench on one node. */
export interface NodeRun {
  /** Its `node_name`, in a merged file. */
  node?: string;
  /** Its `scanned_at`, in a merged file. */
  scannedAt?: number;
  /** Its `scanner_image`, in a merged file. */
  image?: string;
  /** When its last line was logged, in a log read with `--timestamps`. */
  loggedAt?: number;
  results: Result[];
}

/** The largest benchmark has under 200. */
const maxControls = 5000;

/** Joins the sections of one node's run. */
export function nodeRun(sections: readonly Section[], loggedAt: number | undefined): NodeRun {
  const { node, image } = sections[0] ?? {};
  const subject = node === undefined ? 'The run' : `The run of node "${node}"`;
  const flaw = sections.find((section) => section.flaw)?.flaw;
  if (flaw) {
    throw new Unreadable(
      'no_results',
      `${subject} is not as kube-bench prints it: ${flaw}. Save the output of kube-bench --json unchanged.`,
    );
  }

  const results = worstOfEach(sections);
  if (results.length === 0) {
    throw new Unreadable(
      'no_results',
      `${subject} holds no checks. Make sure that kube-bench's --targets, --check and --group select some.`,
    );
  }
  if (results.length > maxControls) {
    throw new Unreadable(
      'too_large',
      `${subject} holds over ${maxControls} controls. If it joins several nodes, give each section a node_name.`,
    );
  }
  const scannedAt = oldestScan(sections);
  return {
    ...(node !== undefined && { node }),
    ...(scannedAt !== undefined && { scannedAt }),
    ...(image !== undefined && { image }),
    ...(loggedAt !== undefined && { loggedAt }),
    results,
  };
}

export function oldestScan(sections: readonly Section[]): number | undefined {
  const oldest = sections.reduce((time, { scannedAt = Infinity }) => Math.min(time, scannedAt), Infinity);
  return oldest === Infinity ? undefined : oldest;
}

function worstOfEach(sections: readonly Section[]): Result[] {
  // Some audits hide kubectl's errors, and pass: only the refusals around them give them away.
  const refused = sections.some((section) => section.kubectlRefused);
  const doubted = new Set(refused ? sections.flatMap((section) => section.kubectlPasses) : []);

  const worst = new Map<string, Result>();
  for (const { results } of sections) {
    for (const read of results) {
      const result: Result = doubted.has(read) ? { ...read, status: 'ERROR', auditError: true } : read;
      const key = controlKey(result.control);
      const other = worst.get(key);
      if (!other || compareMarks(result.status, other.status) < 0) worst.set(key, result);
    }
  }
  return [...worst.values()];
}
