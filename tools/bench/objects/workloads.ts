import pMap from 'p-map';
import type { AdminClient } from '../../sandbox/admin-client.js';

export const podsEach = 10;
const deploymentsEach = 20;

export const appName = (index: number): string => `app-${String(index).padStart(6, '0')}`;
export const teamOf = (index: number): string =>
  `team-${String(Math.floor(index / deploymentsEach)).padStart(4, '0')}`;

/** Makes these Deployments, each with its ReplicaSet and pods, as their controllers would. */
export async function addDeployments(
  admin: AdminClient,
  from: number,
  to: number,
  node: string,
): Promise<void> {
  const indexes = Array.from({ length: to - from }, (_, offset) => from + offset);
  for (const name of indexes.filter((index) => index % deploymentsEach === 0).map(teamOf)) {
    await admin.create('/api/v1/namespaces', { metadata: { name } });
    await admin.create(`/api/v1/namespaces/${name}/serviceaccounts`, { metadata: { name: 'app' } });
  }
  await pMap(indexes, (index) => addDeployment(admin, index, node), { concurrency: 16 });
}

async function addDeployment(admin: AdminClient, index: number, nodeName: string): Promise<void> {
  const [name, namespace] = [appName(index), teamOf(index)];
  const labels = { 'app.kubernetes.io/name': name, 'pod-template-hash': '7c9d5f8b64' };
  const template = { metadata: { labels }, spec: podSpec(name) };
  const spec = { replicas: podsEach, selector: { matchLabels: labels }, template };
  let ownerReferences: object[] = [];
  for (const [kind, named] of [
    ['Deployment', name],
    ['ReplicaSet', `${name}-7c9d5f8b64`],
  ] as const) {
    const path = `/apis/apps/v1/namespaces/${namespace}/${kind.toLowerCase()}s`;
    const { metadata } = await admin.create(path, {
      metadata: { name: named, labels, ownerReferences },
      spec,
    });
    ownerReferences = [{ apiVersion: 'apps/v1', kind, name: named, uid: metadata?.uid, controller: true }];
  }
  for (let replica = 0; replica < podsEach; replica++) {
    await admin.create(`/api/v1/namespaces/${namespace}/pods`, {
      metadata: { name: `${name}-${replica}`, labels, ownerReferences },
      spec: { ...template.spec, nodeName },
    });
  }
}

/** An ordinary service that nobody has hardened, so it breaks seven rules. Stored, its pod is about 10 KB. */
function podSpec(name: string): object {
  const probe = { httpGet: { path: '/healthz', port: 8080 } };
  const container = (role: string, settings: number): object => ({
    name: `${name}-${role}`,
    image: `registry.example/${name}-${role}:1.42.0`,
    env: [
      ...Array.from({ length: settings }, (_, index) => ({
        name: `SERVICE_SETTING_${index}`,
        value: `https://service-${index}.internal.example:8443`,
      })),
      { name: 'PASSWORD', valueFrom: { secretKeyRef: { name, key: 'password' } } },
    ],
    resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
    livenessProbe: probe,
    readinessProbe: probe,
    volumeMounts: [{ name: 'config', mountPath: '/etc/config' }],
  });
  return {
    serviceAccountName: 'app',
    containers: [container('main', 20), container('proxy', 8)],
    volumes: [{ name: 'config', configMap: { name } }],
  };
}
