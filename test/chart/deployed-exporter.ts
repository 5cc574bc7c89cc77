import type { Sandbox } from '../../tools/sandbox/sandbox.js';
import { tempFolder } from '../support/temp.js';
import { mkdirSync, writeFileSync } from 'node:fs';

/**
 * What a kubelet would give the Deployment's container: its arguments, variables, mounted ConfigMaps, Secrets and
 * account. The mounts are below a temporary folder, and paths into them are rewritten to match.
 */
export async function deployedExporter(sandbox: Sandbox, namespace: string, name = 'kube-bench-exporter') {
  const deployment = await sandbox.admin.get(`/apis/apps/v1/namespaces/${namespace}/deployments/${name}`);
  const { containers, volumes, serviceAccountName } = deployment.spec.template.spec;
  const [{ args, env, volumeMounts }] = containers;
  const root = tempFolder();
  const rooted = (text: string): string =>
    volumeMounts.reduce((result, { mountPath }) => result.replaceAll(mountPath, root + mountPath), text);

  for (const mount of volumeMounts) {
    mkdirSync(root + mount.mountPath, { recursive: true });
    const { configMap, secret } = volumes.find((volume) => volume.name === mount.name);
    if (!configMap && !secret) continue;
    const path = secret ? `secrets/${secret.secretName}` : `configmaps/${configMap.name}`;
    const { data } = await sandbox.admin.get(`/api/v1/namespaces/${namespace}/${path}`);
    for (const [key, text] of Object.entries(data))
      writeFileSync(`${root}${mount.mountPath}/${key}`, secret ? Buffer.from(text, 'base64') : rooted(text));
  }

  const { kubeconfig, user } = await sandbox.serviceAccount(namespace, serviceAccountName);
  const variables = Object.fromEntries(env.map((variable) => [variable.name, rooted(variable.value)]));
  return { user, args: args.map(rooted), env: { ...variables, KUBECONFIG: kubeconfig } };
}
