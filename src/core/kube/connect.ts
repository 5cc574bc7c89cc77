import { hasStatus, type CallOptions, type Collection, type KubeApi } from './api.js';
import { buildPath } from './collections.js';
import { InformerCache } from './informer-cache.js';
import { startInformer } from './informer.js';
import { listAll } from './list.js';
import { locate, type KubeconfigOptions } from './locate.js';
import { createTransport, type Transport, type TransportOptions } from './transport.js';

/** Finds the cluster and reads its configuration. The first call makes the first connection. */
export async function connect(options: KubeconfigOptions & TransportOptions): Promise<KubeApi> {
  const located = await locate(options);
  const transport = createTransport(located, options);

  return Object.assign<Transport, Omit<KubeApi, keyof Transport>>(transport, {
    server: located.server,
    clusterName: located.clusterName,
    defaultNamespace: located.defaultNamespace,
    certificateAuthority: located.certificateAuthority,
    async get<T>(collection: Collection, name: string, call?: CallOptions) {
      try {
        return await transport.request<T>('GET', buildPath(collection, name), call);
      } catch (error) {
        if (hasStatus(error, 404)) return undefined;
        throw error;
      }
    },
    list: (collection, call) => listAll(transport, collection, call),
    create: (collection, body, call) => transport.request('POST', buildPath(collection), { ...call, body }),
    replace: (collection, body, call) =>
      transport.request('PUT', buildPath(collection, body.metadata.name), { ...call, body }),
    patch: (collection, name, body, call) =>
      transport.request('PATCH', buildPath(collection, name), {
        ...call,
        body,
        contentType: 'application/merge-patch+json',
      }),
    async remove(collection, name, { uid, resourceVersion, ...call } = {}) {
      const body = { propagationPolicy: 'Background', preconditions: { uid, resourceVersion } };
      try {
        await transport.request('DELETE', buildPath(collection, name), { ...call, body });
        return true;
      } catch (error) {
        if (hasStatus(error, 404, 409)) return false;
        throw error;
      }
    },
    inform(collection, call) {
      const cache = new InformerCache(call);
      return Object.assign(startInformer(transport, collection, cache, call), { items: cache.items });
    },
    follow: (collection, cache, call) => startInformer(transport, collection, cache, call),
  });
}
