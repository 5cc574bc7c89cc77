import { stringify } from 'yaml';
import { buildPath } from '../../core/kube/collections.js';
import { connect } from '../../core/kube/connect.js';
import { UsageError } from '../../core/model/errors.js';
import { buildKubeconfig } from '../install/kubeconfig.js';
import { buildProfileObjects, profileAccount } from '../install/profiles.js';
import { Reconciler } from '../install/reconcile.js';
import { findInstallation } from '../session/installation.js';
import type { CommandContext } from './definitions.js';

export async function run(context: CommandContext<'kubeconfig'>): Promise<void> {
  const { flags, signal } = context;
  const { profile, duration, remove } = flags;
  if (profile === undefined)
    throw new UsageError('Choose --profile readonly (reads results) or --profile ops (also scans).');

  const api = await connect(context.options);
  const { namespace, anchor, options } = await findInstallation(context, api);
  const name = profileAccount(options.cronjob, profile);
  const objects = buildProfileObjects(profile, namespace, options);
  // Standard output is the kubeconfig alone.
  const reconciler = new Reconciler(api, signal, console.error);
  if (remove) {
    if ((await reconciler.remove(objects)) === 0)
      console.error(`Namespace "${namespace}" has no profile "${name}".`);
    return;
  }

  const server = flags.server ?? api.server;
  if (!server.startsWith('https:')) {
    throw new UsageError(
      `No token is sent to ${server}, which is not HTTPS. Give the API server's own address with --server.`,
    );
  }
  await reconciler.refuseForeign(objects, 'Remove them, or choose another --namespace or --cronjob.');
  await reconciler.ensure(objects);
  const { status } = await api.request<{ status: { token: string; expirationTimestamp: string } }>(
    'POST',
    `${buildPath({ apiVersion: 'v1', plural: 'serviceaccounts', namespace }, name)}/token`,
    { signal, body: { spec: { expirationSeconds: Math.round(duration / 1000) } } },
  );

  const authority = api.certificateAuthority && Buffer.from(api.certificateAuthority).toString('base64');
  const kubeconfig = buildKubeconfig({
    clusterName: options.clusterName ?? (api.clusterName || 'kubernetes'),
    cluster: { server, 'certificate-authority-data': authority },
    userName: name,
    user: { token: status.token },
    namespace,
  });
  process.stdout.write(stringify(kubeconfig, { version: '1.1', lineWidth: 0 }));
  // The cluster may grant less time than was asked for.
  console.error(`The token ends at ${status.expirationTimestamp}.`);
  if (!anchor)
    console.error(
      `Namespace "${namespace}" has no cluster store, so the holder of this kubeconfig will see no results that others stored.`,
    );
  if (profile === 'ops')
    console.error(
      'The holder of this kubeconfig may create pods with host access, and so is root on every node.',
    );
}
