import type { Evidence } from '../../core/model/result.js';

export interface AuditTrouble {
  /** The audit was refused or did not run. */
  readonly failed: boolean;
  readonly asksCluster: boolean;
  /** It asked the API server, and got no answer. */
  readonly refused: boolean;
  /** It throws kubectl's errors away. */
  readonly hidesErrors: boolean;
  /** One that is not there, or has nothing to read. */
  readonly missingProgram: string | undefined;
  readonly lacksKubelet: boolean;
}

/** What kubectl prints when it got no answer. NotFound is an answer. */
const unanswered = new RegExp(
  [
    String.raw`Error from server(?! \(NotFound\))`,
    'You must be logged in to the server',
    'Unable to connect to the server',
    String.raw`The connection to the server \S{1,300} was refused`,
    "couldn't get current server API group list",
    'error: (?:Missing or incomplete configuration|error loading config file)',
    '(?:kubectl|oc): (?:command )?not found',
  ].join('|'),
);

/** These come from a pipeline whose last command still exited 0. */
const notFound = /sh: (?:(?:line )?\d+: )?([\w./-]{1,200}): (?:command )?not found/;
const noJournal = /No journal files were (?:found|opened)/;
const unreadFile = /: Permission denied|: No such file or directory/;

/** A filter that broke off has found nothing, which many audits take for a pass. */
const brokenFilter = /^(?:jq: error|Killed$|ERROR_KUBECTL)/m;

/** kube-bench leaves the variable in the command when it finds no such process. */
const missingProcess = /\$(?:kubelet|proxy|apiserver|scheduler|controllermanager|etcd)bin\b/;

/** An audit's first call of kubectl, to the end of its line. */
const clusterCall = /(?<![\w.-])(?:kubectl|oc)\s(?:\\\n|.){0,1000}/;

export const anyError = new RegExp(
  [unanswered, notFound, noJournal, unreadFile, brokenFilter].map(({ source }) => source).join('|'),
  'm',
);

/** Needs the evidence as kube-bench printed it, before it is redacted or cut. */
export function findAuditError({ actual, reason, audit }: Evidence): AuditTrouble {
  const [call] = clusterCall.exec(audit) ?? [];
  const failed =
    anyError.test(actual) ||
    unanswered.test(reason) ||
    reason.startsWith('failed to run:') ||
    missingProcess.test(audit);
  const output = failed ? `${actual}\n${reason}` : '';
  return {
    failed,
    asksCluster: call !== undefined,
    refused: call !== undefined && unanswered.test(output),
    hidesErrors: /[2&]> ?\/dev\/null|\/dev\/null 2>&1/.test(call ?? ''),
    missingProgram: noJournal.test(output) ? 'journalctl' : notFound.exec(output)?.[1],
    lacksKubelet: audit.includes('$kubeletbin'),
  };
}
