import type { Sandbox } from '../../../tools/sandbox/sandbox.js';

/** Those of the actions, written `verb resource[.group][/subresource] [namespace]`, that the account may take. */
export async function allowedOf(sandbox: Sandbox, user: string, actions: string[]): Promise<string[]> {
  const allowed: string[] = [];
  for (const action of actions) {
    const [verb, target = '', namespace] = action.split(' ');
    const [kind = '', subresource] = target.split('/');
    const [resource, ...group] = kind.split('.');
    if (await may(sandbox, user, { verb, resource, group: group.join('.'), subresource, namespace }))
      allowed.push(action);
  }
  return allowed;
}

/** The requests that the account has made and has no right to, even if it carried on without a word. */
export async function refusedRequests(sandbox: Sandbox, user: string): Promise<string[]> {
  const requests = (await sandbox.requests(user)).filter(({ resource }) => resource !== '');
  if (requests.length === 0) throw new Error(`${user} has made no request.`);
  const refused: string[] = [];
  for (const { verb, uri, namespace, name, ...request } of requests) {
    const [resource, subresource] = request.resource.split('/');
    const group = /^\/apis\/([^/]+)/.exec(uri)?.[1];
    // RBAC knows no name yet for an object that is being created.
    const attributes = { verb, group, resource, subresource, namespace, name: verb === 'create' ? '' : name };
    if (!(await may(sandbox, user, attributes))) refused.push(`${verb} ${uri}`);
  }
  return refused;
}

async function may({ admin }: Sandbox, user: string, resourceAttributes: object): Promise<boolean> {
  const spec = { user, groups: ['system:authenticated', 'system:serviceaccounts'], resourceAttributes };
  return (await admin.create('/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec })).status.allowed;
}
