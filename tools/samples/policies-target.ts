import { manual, type Check, type SampleStatus, type Target } from './check.js';

const narrowRoles = 'List who holds this right, and take it from every role that can do without it.\n';
const enforceAtAdmission =
  'Label each namespace with a Pod Security level that forbids this, and keep the exceptions in namespaces of their own.\n';

// prettier-ignore
export const policiesTarget: Target = {
  id: '5',
  name: 'policies',
  text: 'Cluster policies',
  sections: [
    { id: '5.1', text: 'Roles and service accounts', checks: [
      survey('5.1.1', 'Few subjects hold the cluster-admin role', narrowRoles, 'clusterrolebindings', 'WARN'),
      survey('5.1.2', 'Few subjects have access to Secrets', narrowRoles, 'roles', 'PASS'),
      survey('5.1.3', 'Roles are free of wildcard use', narrowRoles, 'clusterroles', 'WARN'),
      survey('5.1.4', 'Few subjects are allowed to create pods', narrowRoles, 'roles', 'PASS'),
      survey('5.1.5', 'Workloads stay off the default service accounts', 'Give each workload a service account of its own.\n', 'serviceaccounts', 'WARN'),
      survey('5.1.6', 'Service account tokens are only mounted in pods that call the API', 'Set automountServiceAccountToken to false on the others.\n', 'pods', 'WARN'),
      manual('5.1.7', 'Nobody is in system:masters', narrowRoles),
      manual('5.1.8', 'Few subjects hold the verbs bind, impersonate and escalate', narrowRoles),
      manual('5.1.9', 'Few subjects can create persistent volumes', narrowRoles),
      manual('5.1.10', 'Few subjects reach kubelets through the proxy sub-resource', narrowRoles),
      manual('5.1.11', 'Few subjects can sign off certificates through the approval sub-resource', narrowRoles),
      manual('5.1.12', 'Few subjects can change a webhook configuration', narrowRoles),
      manual('5.1.13', 'Few subjects are trusted with service account token creation', narrowRoles),
    ] },
    { id: '5.2', text: 'Pod security', checks: [
      manual('5.2.1', 'Some policy control mechanism guards pods', 'Turn on Pod Security admission, or install a policy engine.\n'),
      survey('5.2.2', 'Privileged containers are kept out', enforceAtAdmission, 'pods', 'WARN'),
      survey('5.2.3', "Pods cannot see a host process ID", enforceAtAdmission, 'pods', 'WARN'),
      survey('5.2.4', "Pods cannot use host IPC", enforceAtAdmission, 'pods', 'PASS'),
      survey('5.2.5', "Pods cannot join the host network", enforceAtAdmission, 'pods', 'WARN'),
      survey('5.2.6', 'Containers turn allowPrivilegeEscalation off', enforceAtAdmission, 'pods', 'PASS'),
      manual('5.2.7', 'Root containers are kept out', enforceAtAdmission),
      manual('5.2.8', 'Containers give up NET_RAW', enforceAtAdmission),
      manual('5.2.9', 'Containers run with no capabilities assigned', enforceAtAdmission),
      manual('5.2.10', 'Windows HostProcess pods are kept out', enforceAtAdmission),
      manual('5.2.11', 'Pods cannot mount hostPath volumes', enforceAtAdmission),
      manual('5.2.12', 'Pods cannot take hostPorts', enforceAtAdmission),
    ] },
    { id: '5.3', text: 'Network', checks: [
      manual('5.3.1', 'The network plugin enforces NetworkPolicies', 'Try a policy that denies all traffic, and see that it does.\n'),
      manual('5.3.2', 'Namespaces have NetworkPolicies', 'Start each namespace with a policy that denies incoming traffic.\n'),
    ] },
    { id: '5.4', text: 'Secrets', checks: [
      manual('5.4.1', 'No pod takes Secrets as environment variables', 'Mount them as volumes: environments end up in logs and crash reports.\n'),
      manual('5.4.2', 'Secrets live in a store made for them', 'Weigh a vault outside the cluster against what it costs to run.\n'),
    ] },
    { id: '5.5', text: 'Admission', checks: [
      manual('5.5.1', 'Only images of known origin are admitted', 'Verify image signatures at admission.\n'),
    ] },
    { id: '5.6', text: 'Workloads', checks: [
      manual('5.6.1', 'Teams are kept apart by namespaces', 'Give each team namespaces and roles of its own.\n'),
      manual('5.6.2', 'Pods have a seccomp profile', 'Set seccompProfile.type to RuntimeDefault.\n'),
      manual('5.6.3', 'Pods declare a security context', 'Have each pod say which user it runs as, and what it may do.\n'),
      manual('5.6.4', 'The default namespace is empty', 'Move its workloads to namespaces named for their owners.\n'),
    ] },
  ],
};

function survey(id: string, title: string, remedy: string, resource: string, status: SampleStatus): Check {
  return {
    id,
    title,
    remedy,
    status,
    scored: false,
    measure: (_node, passes) => ({
      audit: `kubectl get ${resource} --all-namespaces --output json | check-each ${id}`,
      actual: Array.from({ length: 65 }, (_, index) => {
        const compliant = passes || index % 13 !== 0;
        return `kind: ${resource} namespace: team-${index % 7} name: service-${index} is_compliant: ${compliant}`;
      }).join('\n'),
      expected: "'is_compliant' is equal to 'true'",
    }),
  };
}
