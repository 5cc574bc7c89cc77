import { readFileSync } from 'node:fs';
import type { OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { checkServerIdentity } from 'node:tls';
import type { Cluster, User } from '@kubernetes/client-node';
import { KubeConfig } from './client-node.js';
import { createExecPlugin, type Exec } from './exec-plugin.js';
import { readClaims } from './json.js';

/** A kubeconfig's user, with the fields that client-node drops. */
export interface WholeUser extends User {
  readonly 'as-uid'?: string;
  readonly 'as-groups'?: string[];
  readonly 'as-user-extra'?: Record<string, string[]>;
}

export interface WholeCluster extends Cluster {
  readonly extensions?: { name: string; extension: unknown }[];
}

/** One context of a kubeconfig, which signs in as kubectl does where client-node does not. */
export class ContextConfig extends KubeConfig {
  readonly #user: WholeUser;
  readonly #plugin: ReturnType<typeof createExecPlugin> | undefined;

  constructor(context: { name: string; namespace?: string }, cluster: WholeCluster, user: WholeUser) {
    super();
    const exec = user.exec as Exec | undefined;
    this.#user = user;
    if (exec?.command && !user.token)
      this.#plugin = createExecPlugin(exec, exec.provideClusterInfo ? buildClusterInfo(cluster) : undefined);
    this.loadFromOptions({
      clusters: [cluster],
      users: [
        { ...user, exec: undefined, authProvider: isOidc(user) ? undefined : (user.authProvider as unknown) },
      ],
      contexts: [{ ...context, cluster: cluster.name, user: user.name }],
      currentContext: context.name,
    });
  }

  override async applyToHTTPSOptions(options: RequestOptions): Promise<void> {
    const credential = await this.#plugin?.();
    const token = isOidc(this.#user) ? readIdToken(this.#user) : credential?.token;
    options.cert = credential?.clientCertificateData;
    options.key = credential?.clientKeyData;
    options.headers = {
      ...buildImpersonationHeaders(this.#user),
      ...(token && { Authorization: `Bearer ${token}` }),
    };
    const { server, proxyUrl, tlsServerName } = this.getCurrentCluster() as Cluster;
    if (proxyUrl?.startsWith('socks')) {
      // The SOCKS agent does not pass an IP address on, so its certificate would be checked for "localhost".
      const host = tlsServerName || new URL(server).hostname.replace(/^\[|\]$/g, '');
      options.checkServerIdentity = (_, certificate) => checkServerIdentity(host, certificate);
    }
    await super.applyToHTTPSOptions(options);
  }
}

function buildClusterInfo({ server, caFile, caData, extensions, ...cluster }: WholeCluster): object {
  return {
    server,
    'tls-server-name': cluster.tlsServerName,
    'insecure-skip-tls-verify': cluster.skipTLSVerify || undefined,
    'certificate-authority-data': caFile ? readFileSync(caFile, 'base64') : caData,
    'proxy-url': cluster.proxyUrl,
    config: extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension,
  };
}

function buildImpersonationHeaders(user: WholeUser): OutgoingHttpHeaders {
  const headers: OutgoingHttpHeaders = {};
  if (user['as-uid']) headers['Impersonate-Uid'] = user['as-uid'];
  if (user['as-groups']?.length) headers['Impersonate-Group'] = user['as-groups'];
  for (const [key, values] of Object.entries(user['as-user-extra'] ?? {}))
    headers[`Impersonate-Extra-${encodeURIComponent(key)}`] = values;
  return headers;
}

function isOidc({ authProvider }: User): boolean {
  return (authProvider as { name?: string } | undefined)?.name === 'oidc';
}

/** Never refreshed here: many issuers take a refresh token once, so kubectl would be left with a spent one. */
function readIdToken({ authProvider }: User): string {
  const token = (authProvider as { config?: Record<string, string> }).config?.['id-token'];
  const expiry = Number(readClaims<{ exp?: number }>(token ?? '')?.exp);
  if (token && !(expiry * 1000 <= Date.now())) return token;
  throw new Error(
    'the oidc id-token has expired. Run any kubectl command to renew it, or log in through an exec plugin such as kubelogin',
  );
}
