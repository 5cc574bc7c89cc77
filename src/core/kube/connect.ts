import { unlessStatus, type KubeApi } from './api.js';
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
    get: (collection, name, call) =>
      unlessStatus(transport.request('GET', buildPath(collection, name), call), 404),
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
      const removed = transport
        .request('DELETE', buildPath(collection, name), { ...call, body })
        .then(() => true);
      return (await unlessStatus(removed, 404, 409)) ?? false;
    },
    inform(collection, call) {
      const cache = new InformerCache(call);
      return Object.assign(startInformer(transport, collection, cache, call), { items: cache.items });
    },
    follow: (collection, cache, call) => startInformer(transport, collection, cache, call),
  });
}
