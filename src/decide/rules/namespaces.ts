import { formatObject } from '../../core/model/offender.js';
import type { ClusterObjects, Namespace, ObjectRule } from './rule.js';

const stockInDefault = new Set([
  'Service/kubernetes',
  'ServiceAccount/default',
  'ConfigMap/kube-root-ca.crt',
]);

export const namespaceRules: readonly ObjectRule[] = [
  {
    name: 'pss',
    severity: 'medium',
    titles: /policy control mechanism|enforces pod security standard/i,
    audits: /\b(?:namespaces?|ns)\b/,
    expects: 'Every namespace enforces the baseline or restricted Pod Security level',
    fix: 'Label the namespace pod-security.kubernetes.io/enforce: baseline, or restricted.',
    partial: {
      sees: "the namespaces' Pod Security labels",
      leaves: 'Check that admission enforces them, and whom it exempts.',
    },
    checkObjects: (objects) =>
      listLiveNamespaces(objects)
        .filter(({ enforces }) => enforces !== 'baseline' && enforces !== 'restricted')
        .map((object) => ({
          object,
          detail: `pod-security.kubernetes.io/enforce: ${object.enforces ?? 'unset'}`,
          // Scan pods need that level.
          expected: object.enforces === 'privileged' && objects.isOwn(object),
        })),
  },
  {
    name: 'netpol',
    severity: 'low',
    titles: /namespaces have network ?policies/i,
    audits: /networkpolic|netpol/i,
    expects: 'Every namespace has a NetworkPolicy',
    fix: 'Add a NetworkPolicy to the namespace, starting with one that denies incoming traffic.',
    checkObjects(objects) {
      const withPolicy = new Set(objects.listNetworkPolicies().map(({ namespace }) => namespace));
      return listLiveNamespaces(objects)
        .filter(({ name }) => !withPolicy.has(name))
        .map((object) => ({ object, detail: 'no NetworkPolicy' }));
    },
  },
  {
    name: 'default-ns',
    severity: 'low',
    titles: /default namespace/i,
    audits: /\b(?:all|pods?|api-resources)\b(?!-)/,
    expects: 'The namespace default holds no workload, Service, account or ConfigMap of yours',
    fix: 'Set metadata.namespace to a namespace of its own.',
    checkPod: (_pod, { namespace }) =>
      namespace === 'default' ? [{ text: 'namespace: default', holds: [] }] : [],
    checkObjects: (objects) =>
      [...objects.listServicesAndConfigMaps(), ...objects.listAccounts()]
        .filter((object) => object.namespace === 'default' && !stockInDefault.has(formatObject(object)))
        .map((object) => ({ object, detail: 'namespace: default', expected: objects.isOwn(object) })),
  },
];

/** A namespace that is being deleted loses its policies first. */
function listLiveNamespaces({ listNamespaces }: ClusterObjects): Namespace[] {
  return listNamespaces().filter(({ isTerminating }) => !isTerminating);
}
