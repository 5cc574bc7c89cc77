import type { V1ResourceAttributes } from '@kubernetes/client-node';
import { findApiGroup } from '../../../collect/objects/kinds.js';
import { hasStatus, type Collection } from '../../../core/kube/api.js';
import type { RbacRule } from '../../install/rbac.js';
import type { DoctorContext } from '../diagnosis.js';

/** `resource` may name a subresource, as in `pods/log`. */
export type Permission = V1ResourceAttributes & Record<'verb' | 'group' | 'resource', string>;

type Caller = Pick<DoctorContext, 'api' | 'signal'>;

const apiVersion = 'authorization.k8s.io/v1';

/** Asking first keeps refusals, which alarm those who read audit logs, out of them. Cluster-wide without a namespace. */
export async function isAllowed(
  { api, signal }: Caller,
  permission: Permission,
  namespace?: string,
): Promise<boolean> {
  const [resource, subresource] = permission.resource.split('/');
  const spec = { resourceAttributes: { ...permission, resource, subresource, namespace } };
  const { status } = await api.create<{ status: { allowed: boolean } }>(
    { apiVersion, plural: 'selfsubjectaccessreviews' },
    { apiVersion, kind: 'SelfSubjectAccessReview', spec },
    { signal },
  );
  return status.allowed;
}

/** What RBAC grants the caller in the exporter's namespace. Other authorizers may grant more. */
export async function listOwnRules({ api, namespace, signal }: DoctorContext): Promise<Partial<RbacRule>[]> {
  const { status } = await api.create<{ status: { resourceRules: Partial<RbacRule>[] | null } }>(
    { apiVersion, plural: 'selfsubjectrulesreviews' },
    { apiVersion, kind: 'SelfSubjectRulesReview', spec: { namespace } },
    { signal },
  );
  return status.resourceRules ?? [];
}

/** Undefined where the caller may not list them. A kind that the cluster does not serve has none. */
export async function listIfAllowed<T>(context: Caller, collection: Collection): Promise<T[] | undefined> {
  if (!(await mayUse(context, 'list', collection))) return undefined;
  const items: T[] = [];
  try {
    for await (const item of context.api.list<T>(collection, { signal: context.signal })) items.push(item);
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
  return items;
}

export function mayUse(context: Caller, verb: string, collection: Collection): Promise<boolean> {
  const permission = { verb, group: findApiGroup(collection), resource: collection.plural };
  return isAllowed(context, permission, collection.namespace);
}
