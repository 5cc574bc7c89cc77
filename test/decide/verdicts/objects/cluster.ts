// Kubernetes objects, as the API server would send them.
import { ObjectCache } from '../../../../src/decide/verdicts/objects/object-cache.js';
import { formatDetail } from '../../../../src/decide/verdicts/objects/violation.js';

export function container(changes = {}, name = 'main') {
  const securityContext = {
    allowPrivilegeEscalation: false,
    runAsNonRoot: true,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  return { name, securityContext: { ...securityContext, ...changes } };
}

export const privileged = { containers: [container({ privileged: true })] };

/** A spec that breaks no rule but by `changes`. */
export const podSpec = (changes = {}) => ({
  containers: [container()],
  serviceAccountName: 'app',
  automountServiceAccountToken: false,
  ...changes,
});

/** `id` is `Kind/name` in `shop`, or `namespace/Kind/name`. */
export function object(id: string, fields = {}, metadata = {}) {
  const [name, kind, namespace = 'shop'] = id.split('/').reverse();
  const uid = `${namespace}/${kind}/${name}`;
  const creationTimestamp = '2026-01-01T00:00:00Z';
  return { kind, metadata: { name, namespace, uid, creationTimestamp, ...metadata }, ...fields };
}

/** A pod, or a controller with such a template. */
export function workload(id: string, changes = {}, metadata = {}, more = {}) {
  const [spec, { kind }] = [podSpec(changes), object(id)];
  const controller = { template: { spec }, ...more };
  const specs = { Pod: spec, CronJob: { jobTemplate: { spec: controller } } };
  return object(id, { spec: specs[kind] ?? controller }, metadata);
}

export function ownedBy(id: string, changes = {}) {
  const { kind, metadata } = object(id);
  const apiVersion = kind.endsWith('Job') ? 'batch/v1' : /Node|Pod|Controller/.test(kind) ? 'v1' : 'apps/v1';
  return {
    ownerReferences: [
      { apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true, ...changes },
    ],
  };
}

export function listShown(cache: ObjectCache) {
  return [...cache.evaluate().violations].map((one) => ({ ...one, detail: formatDetail(one.listFaults()) }));
}

export function findOffenders(objects: object[], options = {}) {
  const cache = new ObjectCache(options);
  for (const one of objects) cache.put(one as never);
  cache.settle(true);
  return listShown(cache);
}

/** As a watch tells of it. An object that has no UID goes by the one that `put` gave it. */
export function deleteObject(cache: ObjectCache, { kind, metadata }) {
  const uid = metadata.uid || `${metadata.namespace ?? ''}/${metadata.name || metadata.generateName}`;
  cache.caches.get(kind)?.delete({ metadata: { ...metadata, uid } });
}
