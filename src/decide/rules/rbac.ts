import type { V1PolicyRule } from '@kubernetes/client-node';
import { quoteWord, type ObjectRule, type Right } from './rule.js';

const audits = /role|can-i/;
const rbac = 'rbac.authorization.k8s.io';
const authentication = 'authentication.k8s.io';
const admission = 'admissionregistration.k8s.io';
const read = ['get', 'list', 'watch'];
const write = ['create', 'update', 'patch', 'delete', 'deletecollection'];

const defaultAccountRule: ObjectRule = {
  name: 'default-sa',
  severity: 'low',
  titles: /default service accounts/i,
  audits: /serviceaccount|default_sa/,
  expects: 'No default service account mounts its token or is bound to a role',
  fix: 'Set automountServiceAccountToken: false on the default service account, and give each workload an account of its own.',
  subjects: /^(?:ServiceAccount:[^/]+\/|User:system:serviceaccount:[^:]+:)default$/,
  checkObjects: ({ listAccounts }) =>
    listAccounts()
      .filter(({ name, automount }) => name === 'default' && automount !== false)
      .map((object) => ({ object, detail: `automountServiceAccountToken: ${object.automount ?? 'unset'}` })),
};

export const rbacRules: readonly ObjectRule[] = [
  {
    name: 'admin',
    severity: 'high',
    titles: /cluster-admin role/i,
    audits,
    expects: 'Only stock subjects are bound to cluster-admin, or to a role that grants as much',
    fix: 'Bind the subject to a narrower role than cluster-admin.',
    forbidsAdmin: true,
  },
  {
    name: 'wildcard',
    severity: 'medium',
    titles: /wildcard use/i,
    audits,
    expects: 'No role has * in its verbs, resources or API groups',
    fix: "List the verbs, resources and API groups in the role's rules, in place of *.",
    checkRole: (rules) =>
      rules.flatMap((rule, index) => {
        const fields = (['verbs', 'resources', 'apiGroups'] as const).filter((field) =>
          rule[field]?.some((one) => one.includes('*')),
        );
        if (fields.length === 0) return [];
        return { text: `rules[${index}]: * in ${fields.join(', ')}`, holds: listReach(rule) };
      }),
  },
  {
    name: 'secrets',
    severity: 'medium',
    titles: /access to secrets/i,
    ...forbidRights('get, list or watch on secrets', {
      ...namespaced(read, '', 'secrets'),
      allowsNames: true,
    }),
  },
  {
    name: 'create-pods',
    severity: 'medium',
    titles: /to create pods/i,
    ...forbidRights('create on pods', namespaced(['create'], '', 'pods')),
  },
  {
    name: 'escalate',
    severity: 'medium',
    titles: /bind, impersonate and escalate/i,
    ...forbidRights(
      'bind, escalate or impersonate',
      namespaced(['bind', 'escalate'], rbac, 'roles'),
      ...[
        // Binding a ClusterRole is asked of the namespace of the RoleBinding.
        namespaced(['bind'], rbac, 'clusterroles'),
        clusterScoped(['escalate'], rbac, 'clusterroles'),
        namespaced(['impersonate'], '', 'serviceaccounts'),
        clusterScoped(['impersonate'], '', 'users'),
        clusterScoped(['impersonate'], '', 'groups'),
      ].map((right): Right => ({ ...right, reachesAdmin: true })),
      // From Kubernetes 1.36. These reach only what further `impersonate-on:` verbs allow.
      clusterScoped(['impersonate:user-info'], authentication, 'users'),
      clusterScoped(['impersonate:user-info'], authentication, 'groups'),
      namespaced(['impersonate:serviceaccount'], authentication, 'serviceaccounts'),
      clusterScoped(['impersonate:arbitrary-node', 'impersonate:associated-node'], authentication, 'nodes'),
    ),
  },
  {
    name: 'pv',
    severity: 'medium',
    titles: /create persistent ?volume/i,
    ...forbidRights('create on persistentvolumes', clusterScoped(['create'], '', 'persistentvolumes')),
  },
  {
    name: 'node-proxy',
    severity: 'high',
    titles: /proxy sub-resource/i,
    ...forbidRights('anything on nodes/proxy', clusterScoped(undefined, '', 'nodes/proxy')),
  },
  {
    name: 'csr-approve',
    severity: 'medium',
    titles: /approval sub-resource/i,
    ...forbidRights(
      'update or patch on certificatesigningrequests/approval',
      clusterScoped(['update', 'patch'], 'certificates.k8s.io', 'certificatesigningrequests/approval'),
    ),
  },
  {
    name: 'webhooks',
    severity: 'medium',
    titles: /webhook configuration/i,
    ...forbidRights(
      'a write to webhook configurations',
      clusterScoped(write, admission, 'validatingwebhookconfigurations'),
      clusterScoped(write, admission, 'mutatingwebhookconfigurations'),
    ),
  },
  {
    name: 'sa-token',
    severity: 'medium',
    titles: /service account token creation/i,
    ...forbidRights('create on serviceaccounts/token', namespaced(['create'], '', 'serviceaccounts/token')),
  },
  { ...defaultAccountRule, benchmarks: /^(?!eks-|gke-|aks-)/ },
  {
    ...defaultAccountRule,
    name: 'default-sa-pods',
    benchmarks: /^(?:eks|gke|aks)-/,
    expects: 'No default service account mounts its token, is bound to a role or runs a pod',
    checkPod: ({ account }) =>
      account === 'default' ? [{ text: 'serviceAccountName: default', holds: [] }] : [],
  },
  {
    name: 'masters',
    severity: 'high',
    titles: /system:masters/i,
    audits: /role|csr|certificatesigningrequest/,
    expects: 'No further binding and no certificate request names system:masters',
    fix: 'Use a group whose rights RBAC can take away, in place of system:masters.',
    partial: {
      sees: 'bindings and certificate requests',
      leaves: 'Check certificates that were issued outside the API.',
    },
    subjects: /^Group:system:masters$/,
    checkObjects: ({ listRequestsForMasters }) =>
      listRequestsForMasters().map((object) => ({
        object,
        detail: 'asks for the organisation system:masters',
      })),
  },
  forbidSubject('anonymous', 'User', 'Nothing is'),
  forbidSubject('unauthenticated', 'Group', 'Only stock roles are'),
  forbidSubject('authenticated', 'Group', 'Only stock roles are'),
];

/** For each resource of a rule: its API groups, its name, and whether it can be read, also written, or all. */
function listReach({ apiGroups = [], resources = [], verbs }: V1PolicyRule): string[] {
  const groups = apiGroups.includes('*') ? '*' : quoteWord(apiGroups.toSorted().join().slice(0, 200));
  const onlyReads = verbs.every((verb) => read.includes(verb));
  const access = verbs.includes('*') ? '*' : onlyReads ? 'read' : 'read*';
  return resources.map((name) => `${groups} ${name === '*' ? name : quoteWord(name)} ${access}`);
}

function forbidRights(words: string, ...rights: Right[]): Omit<ObjectRule, 'name' | 'severity' | 'titles'> {
  return {
    audits,
    rights,
    expects: `No binding grants ${words}`,
    fix: `Change the role so that it does not grant ${words}, or remove the subject from the binding.`,
  };
}

function forbidSubject(name: string, kind: 'User' | 'Group', allowed: string): ObjectRule {
  return {
    name,
    severity: 'high',
    titles: new RegExp(`bindings to system:${name}`, 'i'),
    audits,
    expects: `${allowed} bound to system:${name}`,
    fix: `Remove system:${name} from the binding's subjects.`,
    subjects: new RegExp(`^${kind}:system:${name}$`),
  };
}

function namespaced(verbs: Right['verbs'], group: string, resource: string): Right {
  return { verbs, group, resource, isNamespaced: true };
}

function clusterScoped(verbs: Right['verbs'], group: string, resource: string): Right {
  return { verbs, group, resource, isNamespaced: false };
}
