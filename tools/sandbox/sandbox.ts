import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { AdminClient } from './admin-client.js';
import type { ApiServer } from './api-server.js';
import { readAuditLog, type ApiRequest } from './audit-log.js';
import { startControlPlane, type ControlPlaneOptions } from './control-plane.js';
import { writeKubeconfig } from './kubeconfig.js';
import { Kubelets } from './kubelets/kubelets.js';
import { createNamespace, type NamespaceOptions } from './namespace.js';
import type { NodeSpec } from './node-object.js';
import { Nodes } from './nodes.js';
import { createScratch } from './scratch.js';
import { UndoStack, type Defer } from './undo-stack.js';

export interface Sandbox {
  /** Path of a kubeconfig for the user `admin`. */
  kubeconfig: string;
  admin: AdminClient;
  apiServer: ApiServer;
  nodes: Nodes;
  kubelets: Kubelets;
  /** A namespace with a suspended CronJob `kube-bench`, unless the options say otherwise. */
  createNamespace: (name: string, options?: NamespaceOptions) => Promise<void>;
  /** Signs in as a service account that exists. The kubeconfig's context has its namespace. */
  serviceAccount: (namespace: string, name: string) => Promise<Identity>;
  /** Every request that the API server has received, or those of one user. */
  requests: (user?: string) => Promise<ApiRequest[]>;
  stop: () => Promise<void>;
}

export interface Identity {
  user: string;
  token: string;
  kubeconfig: string;
}

/** A real Kubernetes control plane whose kubelets are simulated. Nothing of it outlives this process. */
export async function startSandbox(options: ControlPlaneOptions = {}): Promise<Sandbox> {
  const { defer, undoAll: stop } = new UndoStack();
  try {
    return { ...(await assemble(options, defer)), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function assemble(options: ControlPlaneOptions, defer: Defer): Promise<Omit<Sandbox, 'stop'>> {
  const { path: folder, remove } = createScratch('sandbox');
  defer(remove);
  const { apiServer, admin } = await startControlPlane(folder, options, defer);

  const specs = new Map<string, NodeSpec>();
  const kubelets = new Kubelets(apiServer.ownCredentials, specs, {
    bindPods: !options.scheduler,
    tls: apiServer.tls,
  });
  defer(() => kubelets.stop());
  const kubeletPort = await kubelets.start();

  return {
    kubeconfig: await writeKubeconfig(join(folder, 'admin.kubeconfig'), apiServer.credentials),
    admin,
    apiServer,
    kubelets,
    nodes: new Nodes(admin, specs, kubeletPort),
    createNamespace: (name, namespaceOptions = {}) => createNamespace(admin, name, namespaceOptions),
    requests: (user) => readAuditLog(apiServer.auditLog, user),
    async serviceAccount(namespace, name) {
      const { status } = await admin.create<{ status: { token: string } }>(
        `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`,
        { spec: { expirationSeconds: 86_400 } },
      );
      const credentials = { ...apiServer.credentials, token: status.token };
      const kubeconfig = await writeKubeconfig(
        join(folder, `${randomUUID()}.kubeconfig`),
        credentials,
        namespace,
      );
      return { user: `system:serviceaccount:${namespace}:${name}`, token: status.token, kubeconfig };
    },
  };
}
