import { findApiGroup, watchedKinds } from '../../collect/objects/kinds.js';
import type { Options } from '../../core/config/options.js';
import type { Collection } from '../../core/kube/api.js';
import { groupBy } from '../../core/model/maps.js';
import { clusterTemplateName, leaseName, tlsSecretName } from '../../core/model/names.js';
import { rule, type RbacRule } from './rbac.js';

// The permissions that each kind of work takes. `doctor` checks them, `kubeconfig` grants them,
// and a test holds the chart's roles to them.

/** `namespace` is the exporter's own. */
type Scope = 'namespace' | 'default' | 'cluster';
type Installed = Pick<Options, 'cronjob' | 'strategy'> & Partial<Pick<Options, 'tlsSecret'>>;
export type Purpose = keyof typeof rulesByPurpose;

export interface Need {
  readonly purpose: Purpose;
  readonly scope: Scope;
  readonly rules: readonly RbacRule[];
}

export function listNeeds(installed: Installed, purposes: readonly (Purpose | false)[]): Need[] {
  return purposes
    .filter((purpose) => purpose !== false)
    .flatMap((purpose) => {
      const scoped = Object.entries(rulesByPurpose[purpose](installed)) as [Scope, RbacRule[]][];
      return scoped.map(([scope, rules]) => ({ purpose, scope, rules }));
    });
}

/** What object checks read, across the cluster and in the namespace `default`. The chart's copy is generated. */
export const objectRules = { cluster: buildRules(undefined), default: buildRules('default') };

const watch = ['get', 'list', 'watch'];
const publish = ['list', 'watch', 'create', 'patch', 'delete'];
const allowOnLease = (verbs: string[], cronjob?: string): RbacRule[] => [
  rule('coordination.k8s.io', ['leases'], verbs, cronjob ? [leaseName(cronjob)] : undefined),
];

/** Each key completes "needed to". */
const rulesByPurpose = {
  'know the nodes': () => ({ cluster: [rule('', ['nodes'], watch)] }),
  'read the templates': ({ cronjob, strategy }) =>
    strategy === 'daemonset'
      ? {}
      : { namespace: [rule('batch', ['cronjobs'], watch, [cronjob, clusterTemplateName(cronjob)])] },
  scan: ({ strategy }) => {
    const rules = [rule('', ['pods'], watch), rule('', ['pods/log'], ['get'])];
    if (strategy === 'pod') rules.push(rule('', ['pods'], ['create', 'delete']));
    if (strategy === 'job') rules.push(rule('batch', ['jobs'], [...watch, 'create', 'delete']));
    if (strategy !== 'daemonset') rules.push(rule('', ['events'], ['list', 'watch']));
    return { namespace: rules };
  },
  'read stored results': () => ({ namespace: [rule('', ['configmaps'], watch)] }),
  'store results': () => ({ namespace: [rule('', ['configmaps'], ['create', 'update', 'patch', 'delete'])] }),
  // The leader notes on its Lease how current its view of the cluster's objects is.
  "read the leader's Lease": ({ cronjob }) => ({ namespace: allowOnLease(['get'], cronjob) }),
  'elect a leader': ({ cronjob }) => ({ namespace: allowOnLease(['get', 'update'], cronjob) }),
  // RBAC cannot limit `create` to a name.
  'make the Lease where it is missing': () => ({ namespace: allowOnLease(['create']) }),
  "check the cluster's objects": () => objectRules,
  'keep the certificate': ({ cronjob, tlsSecret = tlsSecretName(cronjob) }) => ({
    namespace: [rule('', ['secrets'], [...watch, 'update'], [tlsSecret])],
  }),
  'check bearer tokens': () => ({
    cluster: [
      rule('authentication.k8s.io', ['tokenreviews'], ['create']),
      rule('authorization.k8s.io', ['subjectaccessreviews'], ['create']),
    ],
  }),
  'write policy reports': () => ({
    cluster: [
      rule('wgpolicyk8s.io', ['clusterpolicyreports'], publish),
      rule('openreports.io', ['clusterreports'], publish),
    ],
  }),
  'post Events on Nodes (--node-events)': () => ({ default: [rule('', ['events'], ['create'])] }),
} satisfies Record<string, (installed: Installed) => Partial<Record<Scope, RbacRule[]>>>;

function buildRules(namespace: string | undefined): RbacRule[] {
  const kinds = Object.values<Collection>(watchedKinds).filter((kind) => kind.namespace === namespace);
  return [...groupBy(kinds, findApiGroup)].map(([group, alike]) => {
    const resources = alike.map(({ plural }) => plural);
    return rule(group, resources, ['list', 'watch']);
  });
}
