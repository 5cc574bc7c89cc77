import type { Evidence } from '../../core/model/result.js';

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

/** A missing program or a refused file, in a pipeline whose last command still exited 0. */
const shellError = /sh: (?:(?:line )?\d+: )?[\w./-]{1,200}: (?:command )?not found|: Permission denied/;

/** A filter that broke off has found nothing, which many audits take for a pass. */
const brokenFilter = /^(?:jq: error|Killed$)/m;

/** kube-bench leaves the variable in the command when it finds no such process. */
const missingProcess = /\$(?:kubelet|proxy|apiserver|scheduler|controllermanager|etcd)bin\b/;

export interface AuditTrouble {
  /** The audit was refused or did not run. */
  readonly failed: boolean;
  readonly asksCluster: boolean;
  /** It asked the API server, and got no answer. */
  readonly refused: boolean;
}

/** Needs the evidence as kube-bench printed it, before it is redacted or cut. */
export function auditTrouble({ actual, reason, audit }: Evidence): AuditTrouble {
  const asksCluster = /(?<![\w.-])(?:kubectl|oc)\s/.test(audit);
  const noAnswer = unanswered.test(actual) || unanswered.test(reason);
  const failed =
    noAnswer ||
    reason.startsWith('failed to run:') ||
    shellError.test(actual) ||
    brokenFilter.test(actual) ||
    missingProcess.test(audit);
  return { failed, asksCluster, refused: asksCluster && noAnswer };
}
