import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import type { User } from '@kubernetes/client-node';
import { codeOf, messageOf, UsageError } from '../model/errors.js';
import { oneLine, someOf } from '../model/text.js';
import { KubeConfig } from './client-node.js';
import { proxyFor } from './proxy.js';
import { decodeText } from '../model/encoding.js';

/** The files that kubectl would read. */
export function kubeconfigFiles(named: string | undefined): string[] {
  if (named !== undefined) return [named];
  const listed = process.env.KUBECONFIG?.split(path.delimiter).filter(Boolean) ?? [];
  if (listed.length === 0)
    return [path.join(homedir(), '.kube', 'config')].filter((file) => existsSync(file));
  // Missing files of a list are passed over. If all are missing, reading the first says so.
  const present = listed.filter((file) => existsSync(file));
  return present.length > 0 ? present : listed.slice(0, 1);
}

/** Merges as kubectl does (the first to define a name wins) and narrows the result to one context. */
export async function readKubeconfig(files: string[], wanted: string | undefined): Promise<KubeConfig> {
  const parts = await Promise.all(files.map(readOne));
  const where = `kubeconfig ${files.join(path.delimiter)}`;
  const contexts = parts.flatMap((part) => part.contexts);
  const choices = `Choose one with --context: ${someOf(
    contexts.map(({ name }) => name),
    10,
  )}.`;
  const name = wanted ?? parts.find((part) => part.currentContext)?.currentContext;
  const context = contexts.find((candidate) => candidate.name === name);
  if (contexts.length === 0)
    throw new UsageError(`No cluster found: ${where} has no contexts. Name another with --kubeconfig.`);
  if (name === undefined) throw new UsageError(`There is no current context in ${where}. ${choices}`);
  if (!context) throw new UsageError(`Context "${name}" not found in ${where}. ${choices}`);

  const broken = (fault: string): UsageError =>
    new UsageError(`Context "${name}" of ${where} ${fault}. Mend it, or choose another with --context.`);
  const cluster = parts.flatMap((part) => part.clusters).find(({ name }) => name === context.cluster);
  const user = parts.flatMap((part) => part.users).find(({ name }) => name === context.user);
  if (!cluster) throw broken(`names cluster "${context.cluster}", which is missing or has no server`);
  if (!user && context.user) throw broken(`names user "${context.user}", which is missing`);
  const server = cluster.server.includes('://') ? cluster.server : `https://${cluster.server}`;
  if (!/^https?:/.test(server) || !URL.canParse(server))
    throw broken('has a server that is not an HTTPS URL');
  for (const file of [cluster.caFile, user?.certFile, user?.keyFile])
    if (file && !existsSync(file)) throw broken(`names the file ${file}, which does not exist`);

  // Plain HTTP is for `kubectl proxy`. Like kubectl, we send no credentials over it.
  const plain = server.startsWith('http:');
  const proxyUrl = cluster.proxyUrl || proxyFor(server, process.env);
  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: [{ ...cluster, server, proxyUrl, skipTLSVerify: plain || cluster.skipTLSVerify }],
    users: [{ ...(plain ? {} : user), name: 'user' }],
    contexts: [{ ...context, user: 'user' }],
    currentContext: name,
  });
  return config;
}

async function readOne(file: string): Promise<KubeConfig> {
  const config = new KubeConfig();
  try {
    const text = decodeText(await readFile(file));
    if (text.trim() === '') return config;
    const folder = path.dirname(path.resolve(file));
    config.loadFromString(text, { onInvalidEntry: 'filter' });
    config.makePathsAbsolute(folder);
    const tokenFiles = await tokenFilesIn(text);
    config.users = config.users.map((user) => completed(user, folder, tokenFiles.get(user.name)));
    return config;
  } catch (error) {
    // The lines after the first quote the file, which holds credentials.
    const cause = codeOf(error) === 'ENOENT' ? 'no such file' : messageOf(error).split('\n')[0];
    throw new UsageError(
      `Cannot read kubeconfig ${file}: ${oneLine(cause ?? '')}. Mend it, or name another with --kubeconfig.`,
    );
  }
}

/** client-node does not know a user's `tokenFile`. */
async function tokenFilesIn(text: string): Promise<Map<string, string | undefined>> {
  if (!text.includes('tokenFile')) return new Map();
  const { parse } = await import('yaml');
  const { users } = parse(text) as { users?: { name: string; user?: { tokenFile?: string } }[] };
  return new Map(users?.map(({ name, user }) => [name, user?.tokenFile]));
}

/** Adds what kubectl does for a user and client-node leaves out. */
function completed(user: User, folder: string, tokenFile: string | undefined): User {
  if (tokenFile) {
    const authProvider = { name: 'tokenFile', config: { tokenFile: path.resolve(folder, tokenFile) } };
    return { ...user, token: undefined, authProvider };
  }
  const exec = user.exec as { apiVersion?: string; command?: string; env?: object[] } | undefined;
  if (!exec?.command) return user;
  const info = { apiVersion: exec.apiVersion, kind: 'ExecCredential', spec: { interactive: false } };
  return {
    ...user,
    exec: {
      ...exec,
      command: exec.command.includes(path.sep) ? path.resolve(folder, exec.command) : exec.command,
      env: [...(exec.env ?? []), { name: 'KUBERNETES_EXEC_INFO', value: JSON.stringify(info) }],
    },
  };
}
