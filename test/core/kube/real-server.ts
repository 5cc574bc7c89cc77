import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { ExecutionContext } from 'ava';
import { startFaultProxy } from '../../../tools/faults/proxy.js';
import { writeKubeconfig } from '../../../tools/sandbox/kubeconfig.js';
import type { Sandbox } from '../../../tools/sandbox/sandbox.js';
import { tempFolder } from '../../support/temp.js';

/** A kubeconfig whose requests pass through a proxy that can be made to fail. */
export async function behindProxy(t: ExecutionContext, { apiServer }: Sandbox) {
  const proxy = await startFaultProxy(apiServer);
  t.teardown(() => proxy.stop());
  const credentials = { ...apiServer.credentials, server: proxy.server };
  return { proxy, kubeconfig: await writeKubeconfig(join(tempFolder(), 'config'), credentials) };
}

/** Gives a service account these rules, cluster-wide. */
export async function grant({ admin }: Sandbox, namespace: string, account: string, rules: object[]) {
  const metadata = { name: randomUUID() };
  await admin.create('/apis/rbac.authorization.k8s.io/v1/clusterroles', { metadata, rules });
  await admin.create('/apis/rbac.authorization.k8s.io/v1/clusterrolebindings', {
    metadata,
    roleRef: { kind: 'ClusterRole', name: metadata.name },
    subjects: [{ kind: 'ServiceAccount', namespace, name: account }],
  });
}
