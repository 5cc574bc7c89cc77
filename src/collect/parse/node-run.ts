import type { Answers } from '../../core/model/attempt.js';
import { buildControlKey } from '../../core/model/control.js';
import type { Result } from '../../core/model/result.js';
import { compareMarks } from '../../core/model/status.js';
import type { DocumentSource, StaticContainer } from '../../decide/sources/source.js';
import { judgeRun } from '../../decide/verdicts/judge-run.js';
import type { Run, Section } from './section.js';
import { checkRunSize } from './size-limit.js';
import type { SourceReply } from './source-documents.js';
import { UnreadableOutputError } from './unreadable.js';

/** What kube-bench found on one node. */
export interface NodeRun extends Pick<
  Section,
  'node' | 'scannedAt' | 'image' | 'loggedAt' | 'detectedVersion'
> {
  /** Where it is joined from several runs: when the oldest of them was logged. */
  firstLoggedAt?: number;
  answers?: Answers;
  results: Result[];
}

/** Joins what counts of one node's runs, and judges it. */
export function buildNodeRun(
  runs: readonly Run[],
  replies: ReadonlyMap<DocumentSource, SourceReply>,
  staticContainers?: readonly StaticContainer[],
): NodeRun {
  const sections = runs.flat();
  checkSections(sections, runs.at(-1) ?? []);
  const answers = [
    ...Object.entries(sections[0]?.answers ?? {}),
    ...[...replies].map(
      ([{ name }, reply]) => [name, typeof reply === 'string' ? reply : 'confirmed'] as const,
    ),
  ];
  const scannedAt = sections.reduce((time, { scannedAt = Infinity }) => Math.min(time, scannedAt), Infinity);
  const entries = sections.flatMap((section) => section.entries);
  return {
    node: sections[0]?.node,
    scannedAt: scannedAt === Infinity ? undefined : scannedAt,
    image: sections[0]?.image,
    loggedAt: sections.at(-1)?.loggedAt,
    firstLoggedAt: runs.length > 1 ? sections[0]?.loggedAt : undefined,
    detectedVersion: sections.findLast(({ detectedVersion }) => detectedVersion)?.detectedVersion,
    answers: answers.length > 0 ? Object.fromEntries(answers) : undefined,
    results: keepWorstOfEach(judgeRun(entries, replies, staticContainers)),
  };
}

function checkSections(sections: readonly Section[], latest: readonly Section[]): void {
  const node = sections[0]?.node;
  const subject = node === undefined ? 'The run' : `The run of node "${node}"`;
  const flaw = sections.find((section) => section.flaw)?.flaw;
  if (flaw) {
    throw new UnreadableOutputError(
      'no_results',
      `${subject} is not as kube-bench prints it: ${flaw}. Save the output of kube-bench --json unchanged.`,
    );
  }
  if (latest.every(({ entries }) => entries.length === 0)) {
    throw new UnreadableOutputError(
      'no_results',
      `${subject} holds no checks. Make sure that kube-bench's --targets, --check and --group select some.`,
    );
  }
  checkRunSize(sections);
}

function keepWorstOfEach(results: readonly Result[]): Result[] {
  const worst = new Map<string, Result>();
  for (const result of results) {
    const key = buildControlKey(result.control);
    const other = worst.get(key);
    if (!other || compareMarks(result.status, other.status) < 0) worst.set(key, result);
  }
  return [...worst.values()];
}
