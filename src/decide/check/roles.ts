// What a cluster adds to the roles in a set of manifests: Kubernetes' own, and aggregation.
import { UsageError } from '../../core/model/errors.js';
import { memoize } from '../../core/model/maps.js';
import { listRequirements, meets } from '../../core/model/selector.js';
import type { RoleObject } from '../verdicts/objects/grants.js';
import { stockGrants } from './stock-grants.js';

type RoleManifest = RoleObject & { kind: string };

/** Each of these roles gathers those that have the label with its name. */
const aggregated: Record<string, string[]> = {
  admin: ['edit', 'system:aggregate-to-admin'],
  edit: ['view', 'system:aggregate-to-edit'],
  view: ['system:aggregate-to-view'],
};
const toLabel = (role: string): Record<string, string> => ({
  [`rbac.authorization.k8s.io/aggregate-to-${role}`]: 'true',
});

export function listStockRoles(): RoleManifest[] {
  return Object.entries(stockGrants).map(([id, grants]) => {
    const [name = '', namespace] = id.split('/').reverse();
    const [gatherer] = Object.entries(aggregated).find(([, parts]) => parts.includes(name)) ?? [];
    const rules = grants
      .split('; ')
      .filter(Boolean)
      .map((grant) => {
        const [verbs = [], [group = ''] = [], resources, resourceNames] = grant
          .split(' ')
          .map((list) => list.split(','));
        return { verbs, apiGroups: [group === 'core' ? '' : group], resources, resourceNames };
      });
    const labels = { 'kubernetes.io/bootstrapping': 'rbac-defaults', ...(gatherer && toLabel(gatherer)) };
    return {
      kind: namespace ? 'Role' : 'ClusterRole',
      metadata: { name, namespace, labels },
      rules,
      ...(name in aggregated && {
        aggregationRule: { clusterRoleSelectors: [{ matchLabels: toLabel(name) }] },
      }),
    };
  });
}

/** Each may select all the others. A cluster has a few dozen. */
const maxAggregated = 200;

/** Gives each aggregated ClusterRole the rules of all that it selects, as its controller would. */
export function aggregateRoles<Item extends RoleManifest>(objects: readonly Item[]): Item[] {
  const roles = objects.filter(({ kind }) => kind === 'ClusterRole');
  if (roles.filter(({ aggregationRule }) => aggregationRule).length > maxAggregated)
    throw new UsageError(`The input has over ${maxAggregated} aggregated ClusterRoles. Check it in parts.`);
  const listSelected = memoize(({ aggregationRule }: RoleManifest): Item[] =>
    (aggregationRule?.clusterRoleSelectors ?? [])
      .map((selector) => listRequirements(selector))
      .flatMap((terms) =>
        roles.filter(({ metadata }) => terms.every((one) => meets(metadata.labels ?? {}, one))),
      ),
  );
  return objects.map((object) => {
    if (object.kind !== 'ClusterRole' || !object.aggregationRule) return object;
    const reached = new Set([object]);
    for (const role of reached) for (const selected of listSelected(role)) reached.add(selected);
    return { ...object, rules: [...reached].flatMap(({ rules = [] }) => rules) };
  });
}
