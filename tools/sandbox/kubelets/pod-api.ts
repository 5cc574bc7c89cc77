import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Pod } from '@kubernetes/client-node';
import { AdminClient, ApiError, type Credentials } from '../admin-client.js';

export interface PodListener {
  changed: (pod: V1Pod) => void;
  deleted: (pod: V1Pod) => void;
  /** After a break in the watch: pods that are not among these are gone. */
  listed: (pods: V1Pod[]) => void;
}

export interface Caller {
  username: string;
  groups: string[];
}

/** The kubelets' dealings with the API server, which carry on through its outages. */
export class PodApi {
  readonly #client: AdminClient;
  #stopped = false;

  constructor(credentials: Credentials) {
    this.#client = new AdminClient(credentials);
  }

  async follow(listener: PodListener): Promise<void> {
    while (!this.#stopped) {
      try {
        await this.#listAndWatch(listener);
      } catch (error) {
        if (error instanceof TypeError) throw error;
        await sleep(200);
      }
    }
  }

  setStatus(pod: V1Pod, status: object): Promise<void> {
    const metadata = { uid: pod.metadata?.uid };
    return this.#persist(() => this.#client.patch(`${pathOf(pod)}/status`, { metadata, status }));
  }

  remove(pod: V1Pod): Promise<void> {
    const options = { gracePeriodSeconds: 0, preconditions: { uid: pod.metadata?.uid } };
    return this.#persist(() => this.#client.delete(pathOf(pod), options));
  }

  bind(pod: V1Pod, node: string): Promise<void> {
    const binding = { metadata: { name: pod.metadata?.name }, target: { kind: 'Node', name: node } };
    return this.#persist(() => this.#client.create(`${pathOf(pod)}/binding`, binding));
  }

  async authenticate(token: string): Promise<Caller | undefined> {
    const { status } = await this.#client.create<{ status: { authenticated?: boolean; user: Caller } }>(
      '/apis/authentication.k8s.io/v1/tokenreviews',
      { spec: { token } },
    );
    return status.authenticated ? status.user : undefined;
  }

  async mayGet({ username, groups }: Caller, node: string, subresource: string): Promise<boolean> {
    const resourceAttributes = { verb: 'get', resource: 'nodes', subresource, name: node };
    let allowed = false;
    await this.#persist(async () => {
      const { status } = await this.#client.create<{ status: { allowed: boolean } }>(
        '/apis/authorization.k8s.io/v1/subjectaccessreviews',
        { spec: { user: username, groups, resourceAttributes } },
      );
      allowed = status.allowed;
    });
    return allowed;
  }

  stop(): void {
    this.#stopped = true;
    this.#client.close();
  }

  async #listAndWatch(listener: PodListener): Promise<void> {
    const list = await this.#client.get<{ metadata: { resourceVersion: string }; items: V1Pod[] }>(
      '/api/v1/pods',
    );
    listener.listed(list.items);
    const path = `/api/v1/pods?watch=true&resourceVersion=${list.metadata.resourceVersion}`;
    for await (const { type, object } of this.#client.watch<V1Pod>(path)) {
      if (type === 'ERROR') throw new Error('The watch has expired.');
      if (type === 'DELETED') listener.deleted(object);
      else listener.changed(object);
    }
  }

  async #persist(request: () => Promise<unknown>): Promise<void> {
    while (!this.#stopped) {
      try {
        return void (await request());
      } catch (error) {
        const status = error instanceof ApiError ? error.status : 0;
        const podIsGone = status === 404 || status === 409 || String(error).includes('metadata.uid');
        if (podIsGone) return;
        if (status === 400 || status === 422) throw error;
        await sleep(200);
      }
    }
  }
}

export function pathOf({ metadata }: V1Pod): string {
  return `/api/v1/namespaces/${metadata?.namespace}/pods/${metadata?.name}`;
}
