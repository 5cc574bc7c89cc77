import type { V1ClusterRole, V1PolicyRule, V1RoleBinding } from '@kubernetes/client-node';
import type { KubeObject } from '../../../core/kube/api.js';
import { getOrInsert, groupBy } from '../../../core/model/maps.js';
import { formatFirstFew } from '../../../core/model/text.js';
import {
  quoteWord,
  type Binding,
  type ClusterObjects,
  type Fault,
  type ObjectRef,
  type ObjectRule,
  type Right,
} from '../../rules/rule.js';
import { objectRules } from '../../rules/rules.js';
import { hasStockLabel, isStockFault, isStockSubject } from './stock-rbac.js';
import { createViolation, type Violation } from './violation.js';

export interface Role extends ObjectRef {
  /** What a binding to the role would give. */
  readonly grants: readonly Grant[];
  /** What the role breaks by itself. */
  readonly faults: readonly (readonly [ObjectRule, Fault[]])[];
  /** It grants everything on everything. */
  readonly isAdmin: boolean;
  readonly hasStockLabel: boolean;
}

interface Grant {
  readonly rule: ObjectRule;
  readonly right: Right;
  readonly verbs: readonly string[];
  /** The one object that it is limited to. */
  readonly name: string | undefined;
}

export type RoleObject = KubeObject & Pick<V1ClusterRole, 'rules' | 'aggregationRule'>;
export type BindingObject = KubeObject & Pick<V1RoleBinding, 'roleRef' | 'subjects'>;

const everyone = /^(?:User:system:anonymous|Group:system:(?:(?:un)?authenticated|serviceaccounts))$/;
/** Kubernetes has far fewer. A rule with more counts as `*`, since its verbs times its names could stall the daemon. */
const maxVerbs = 100;
const adminVerbs = ['get', 'list', 'create', 'update', 'patch', 'delete'];

export function describeRole(object: RoleObject, ref: ObjectRef): Role {
  const rules = object.rules ?? [];
  const onEverything = findVerbs(rules, { group: '*', resource: '*' }).get(undefined) ?? [];
  return {
    ...ref,
    grants: objectRules.flatMap(
      (rule) => rule.rights?.flatMap((right) => listGrants(rules, rule, right)) ?? [],
    ),
    // An aggregated role's rules are copies. The role to edit is named by itself.
    faults: objectRules
      .map((rule) => [rule, (!object.aggregationRule && rule.checkRole?.(rules)) || []] as const)
      .filter(([, faults]) => faults.length > 0),
    isAdmin: onEverything.includes('*') || adminVerbs.every((verb) => onEverything.includes(verb)),
    hasStockLabel: hasStockLabel(object),
  };
}

export function describeBinding(object: BindingObject, ref: ObjectRef): Binding {
  const subjects = (object.subjects ?? []).map(({ kind, name, namespace }) =>
    kind === 'ServiceAccount' ? `${kind}:${namespace || ref.namespace}/${name}` : `${kind}:${name}`,
  );
  const role = { kind: object.roleRef.kind, name: object.roleRef.name };
  return { ...ref, role, subjects: [...new Set(subjects)], hasStockLabel: hasStockLabel(object) };
}

export function* listRbacViolations(
  roles: readonly Role[],
  bindings: readonly Binding[],
  isOwn: ClusterObjects['isOwn'],
): Iterable<Violation> {
  for (const role of roles)
    for (const [rule, faults] of role.faults)
      yield createViolation(rule, role, faults, {
        expected: role.hasStockLabel && isStockFault(role, rule, faults),
      });

  const rolesByName = new Map(roles.map((role) => [`${role.namespace}/${role.name}`, role]));
  const findRole = ({ namespace, role }: Binding): Role | undefined =>
    rolesByName.get(`${role.kind === 'Role' ? namespace : ''}/${role.name}`);
  const adminNames = new Set([
    ...roles.filter(({ namespace, isAdmin }) => isAdmin && !namespace).map(({ name }) => name),
    ...bindings
      .filter((binding) => !binding.namespace && findRole(binding)?.isAdmin)
      .flatMap(({ subjects }) =>
        subjects.map((subject) => subject.replace(/^ServiceAccount:[^/]*\/|^\w+:/, '')),
      ),
  ]);
  const isAdminName = (name: string): boolean =>
    adminNames.has(name) || /^(?:cluster-admin|system:masters)$/.test(name);

  for (const binding of bindings) {
    const role = findRole(binding);
    const object = { ...binding, changedAt: Math.max(binding.changedAt, role?.changedAt ?? 0) };
    const bound = [
      { text: `bound to ${binding.role.kind} "${binding.role.name}"`, holds: [quoteWord(binding.role.name)] },
    ];
    const granted = listGrantFaults(binding, role, isAdminName);
    for (const subject of binding.subjects) {
      const isStock = isStockSubject(binding, subject);
      const isOurs = isOwn(binding) && subject.startsWith(`ServiceAccount:${binding.namespace}/`);
      // No stock role grants these to everyone.
      const severity = everyone.test(subject) ? 'high' : undefined;
      for (const [rule, faults] of granted) {
        const expected = isOurs || (isStock && isStockFault({ ...binding, ...binding.role }, rule, faults));
        yield createViolation(rule, object, faults, { subject, severity, expected });
      }
      for (const rule of objectRules)
        if (rule.subjects?.test(subject))
          yield createViolation(rule, binding, bound, { subject, expected: isStock });
    }
  }
}

function listGrantFaults(
  { namespace, role: { kind, name: roleName } }: Binding,
  role: Role | undefined,
  isAdminName: (name: string) => boolean,
): (readonly [ObjectRule, Fault[]])[] {
  const title = `${kind} "${roleName}"`;
  // A RoleBinding cannot grant what has no namespace.
  const grants = role?.grants.filter(({ right }) => right.isNamespaced || !namespace) ?? [];
  const describe = ({ right, verbs, name }: Grant, index: number): Fault => ({
    text: `${index === 0 ? `${title} grants ` : ''}${formatFirstFew(verbs, 8)} on ${right.resource}${name ? ` "${name}"` : ''}`,
    holds: (right.verbs ? verbs : ['*']).map(
      (verb) => `${verb} ${right.resource} ${name ? quoteWord(name) : '*'}`,
    ),
    severity: right.reachesAdmin && !namespace && (!name || isAdminName(name)) ? 'high' : undefined,
  });
  const isClusterAdmin = kind === 'ClusterRole' && roleName === 'cluster-admin';
  const text = `bound to ${title}${isClusterAdmin ? '' : ', which grants everything on everything'}`;
  return [
    ...[...groupBy(grants, ({ rule }) => rule)].map(([rule, alike]) => [rule, alike.map(describe)] as const),
    ...objectRules
      .filter(({ forbidsAdmin }) => forbidsAdmin && (isClusterAdmin || role?.isAdmin))
      .map((rule): [ObjectRule, Fault[]] => [rule, [{ text, holds: [] }]]),
  ];
}

function listGrants(rules: readonly V1PolicyRule[], rule: ObjectRule, right: Right): Grant[] {
  return [...findVerbs(rules, right)].flatMap(([name, given]) => {
    const verbs = given.includes('*')
      ? ['*']
      : (right.verbs?.filter((verb) => given.includes(verb)) ?? [...new Set(given)]);
    // An empty name matches a request that names nothing, such as a list of all.
    const isNarrow = name !== undefined && (name !== '' || verbs.join() === 'get');
    return verbs.length === 0 || (isNarrow && right.allowsNames) ? [] : { rule, right, verbs, name };
  });
}

/** The verbs that a role has on a resource, by the name that they are limited to, if any. */
function findVerbs(
  rules: readonly V1PolicyRule[],
  { group, resource }: Pick<Right, 'group' | 'resource'>,
): Map<string | undefined, string[]> {
  const spellings = ['*', resource, resource.replace(/^.+\//, '*/')];
  const byName = new Map<string | undefined, string[]>();
  for (const { apiGroups, resources, resourceNames, verbs } of rules) {
    if (!apiGroups?.some((one) => one === '*' || one === group)) continue;
    if (!resources?.some((one) => spellings.includes(one))) continue;
    for (const name of resourceNames?.length ? resourceNames : [undefined])
      getOrInsert(byName, name, () => []).push(...(verbs.length > maxVerbs ? ['*'] : verbs));
  }
  return byName;
}
