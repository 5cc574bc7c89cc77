import type { Severity } from '../../../core/model/offender.js';
import type { PolicyRuleName } from '../rule-table.js';

/** The managed platforms ask more of `default-sa`: that no pod uses such an account. */
export type RuleName = PolicyRuleName | 'default-sa-pods';

export interface Rule {
  readonly severity: Severity;
  /** What passing means. */
  readonly expects: string;
  /** For a rule that sees only part of its control: what it looks at, and what is left to a person. */
  readonly partial?: { readonly sees: string; readonly leaves: string };
}

const high = (expects: string): Rule => ({ severity: 'high', expects });
const medium = (expects: string): Rule => ({ severity: 'medium', expects });
const low = (expects: string): Rule => ({ severity: 'low', expects });

export const rules: Readonly<Record<RuleName, Rule>> = {
  admin: high('Only system:masters is bound to cluster-admin'),
  secrets: medium('No binding grants get, list or watch on secrets'),
  wildcard: medium('No role has * in its verbs, resources or API groups'),
  'create-pods': medium('No binding grants create on pods'),
  'default-sa': low('No default service account mounts its token or is bound to a role'),
  'default-sa-pods': low('No default service account mounts its token, is bound to a role or runs a pod'),
  token: low('No pod mounts a service account token'),
  masters: {
    ...high('No further binding and no certificate request names system:masters'),
    partial: {
      sees: 'bindings and certificate requests',
      leaves: 'Check certificates that were issued outside the API.',
    },
  },
  escalate: medium('No binding grants bind, escalate or impersonate'),
  pv: medium('No binding grants create on persistentvolumes'),
  'node-proxy': high('No binding grants anything on nodes/proxy'),
  'csr-approve': medium('No binding grants update or patch on certificatesigningrequests/approval'),
  webhooks: medium('No binding grants a write to webhook configurations'),
  'sa-token': medium('No binding grants create on serviceaccounts/token'),
  anonymous: high('Nothing is bound to system:anonymous'),
  unauthenticated: high('Only stock roles are bound to system:unauthenticated'),
  authenticated: high('Only stock roles are bound to system:authenticated'),
  pss: {
    ...medium('Every namespace enforces the baseline or restricted Pod Security level'),
    partial: {
      sees: "the namespaces' Pod Security labels",
      leaves: 'Check that admission enforces them, and whom it exempts.',
    },
  },
  privileged: high('No container is privileged'),
  hostPID: high('No pod sets hostPID'),
  hostIPC: high('No pod sets hostIPC'),
  hostNetwork: high('No pod sets hostNetwork'),
  escalation: low('Every Linux container sets allowPrivilegeEscalation: false'),
  root: low('Every container sets runAsNonRoot, or a user other than 0'),
  'net-raw': low('Every Linux container drops NET_RAW'),
  'caps-added': medium('No container adds a capability'),
  'caps-kept': low('Every Linux container drops ALL capabilities'),
  hostProcess: high('No container is a Windows host process'),
  hostPath: high('No pod has a hostPath volume'),
  hostPort: medium('No container has a hostPort'),
  netpol: low('Every namespace has a NetworkPolicy'),
  'secret-env': low('No container has a Secret in its environment'),
  seccomp: low('Every Linux container has the seccomp profile RuntimeDefault or Localhost'),
  'default-ns': low('The namespace default holds no workload, Service, account or ConfigMap of yours'),
};
