import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { BlockList, isIP } from 'node:net';
import { homedir } from 'node:os';
import path from 'node:path';
import type { User } from '@kubernetes/client-node';
import { decodeText } from '../model/encoding.js';
import { getErrorCode, getErrorMessage, tryParse, UsageError } from '../model/errors.js';
import { formatFirstFew, toOneLine } from '../model/text.js';
import { KubeConfig, parseKubeconfig } from './client-node.js';
import type { Exec } from './exec-plugin.js';
import { ContextConfig, type WholeCluster, type WholeUser } from './sign-in.js';

type WrittenUser = Partial<WholeUser> & { tokenFile?: string };

interface WrittenKubeconfig {
  users?: { name: string; user?: WrittenUser }[];
  clusters?: { name: string; cluster?: Pick<WholeCluster, 'extensions'> }[];
}

/** The files that kubectl would read. */
export function listKubeconfigFiles(named: string | undefined): string[] {
  if (named !== undefined) return [named];
  const listed = process.env.KUBECONFIG?.split(path.delimiter).filter(Boolean) ?? [];
  if (listed.length === 0)
    return [path.join(homedir(), '.kube', 'config')].filter((file) => existsSync(file));
  // Missing files of a list are passed over. If all are missing, reading the first says so.
  const present = listed.filter((file) => existsSync(file));
  return present.length > 0 ? present : listed.slice(0, 1);
}

/**
 * Merges as kubectl does, where the first file to define a name wins, and narrows the result to one context.
 * client-node's own merge throws on a name that two files share.
 */
export async function readKubeconfig(files: string[], wanted: string | undefined): Promise<KubeConfig> {
  const parts = await Promise.all(files.map(readOne));
  const where = `kubeconfig ${files.join(path.delimiter)}`;
  const contexts = parts.flatMap((part) => part.contexts);
  const names = contexts.map(({ name }) => name);
  const choices = `Choose one with --context: ${formatFirstFew(names, 10)}.`;
  const name = wanted ?? parts.find((part) => part.currentContext)?.currentContext;
  const context = contexts.find((candidate) => candidate.name === name);
  if (contexts.length === 0)
    throw new UsageError(`No cluster found: ${where} has no contexts. Name another with --kubeconfig.`);
  if (name === undefined) throw new UsageError(`There is no current context in ${where}. ${choices}`);
  if (!context) throw new UsageError(`Context "${name}" not found in ${where}. ${choices}`);

  const broken = (fault: string): UsageError =>
    new UsageError(`Context "${name}" of ${where} ${fault}. Fix it, or choose another with --context.`);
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
  const proxyUrl = cluster.proxyUrl || findProxy(server, process.env);
  return new ContextConfig(
    context,
    { ...cluster, server, proxyUrl, skipTLSVerify: plain || cluster.skipTLSVerify },
    { ...(plain ? {} : user), name: 'user' },
  );
}

async function readOne(file: string): Promise<KubeConfig> {
  const config = new KubeConfig();
  try {
    const text = decodeText(await readFile(file));
    if (text.trim() === '') return config;
    const folder = path.dirname(path.resolve(file));
    config.loadFromString(text, { onInvalidEntry: 'filter' });
    config.makePathsAbsolute(folder);
    // client-node drops the fields that it does not know, `tokenFile` among them.
    const { users, clusters } = parseKubeconfig(text) as WrittenKubeconfig;
    config.users = config.users.map((user) =>
      completeUser(user, folder, users?.find(({ name }) => name === user.name)?.user),
    );
    config.clusters = config.clusters.map((cluster) => ({
      ...cluster,
      extensions: clusters?.find(({ name }) => name === cluster.name)?.cluster?.extensions,
    }));
    return config;
  } catch (error) {
    // The lines after the first quote the file, which holds credentials.
    const cause = getErrorCode(error) === 'ENOENT' ? 'no such file' : getErrorMessage(error).split('\n')[0];
    throw new UsageError(
      `Cannot read kubeconfig ${file}: ${toOneLine(cause ?? '')}. Fix it, or name another with --kubeconfig.`,
    );
  }
}

function completeUser(read: User, folder: string, written: WrittenUser | undefined): WholeUser {
  const tokenFile = written?.tokenFile;
  const user = { ...written, ...read };
  if (tokenFile) {
    const authProvider = { name: 'tokenFile', config: { tokenFile: path.resolve(folder, tokenFile) } };
    return { ...user, token: undefined, exec: undefined, authProvider };
  }
  const exec = user.exec as Partial<Exec> | undefined;
  return exec?.command?.includes(path.sep)
    ? { ...user, exec: { ...exec, command: path.resolve(folder, exec.command) } }
    : user;
}

/** The proxy that kubectl would take from the environment for this HTTPS server. client-node takes none. */
export function findProxy(server: string, env: NodeJS.ProcessEnv): string | undefined {
  const proxy = env.HTTPS_PROXY || env.https_proxy;
  const url = new URL(server);
  if (!proxy || url.protocol !== 'https:') return undefined;
  const listed = (env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',');
  if (['localhost', '127.0.0.0/8', '::1', ...listed].some((entry) => covers(entry.trim(), url)))
    return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function covers(entry: string, url: URL): boolean {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const [network = '', bits] = entry.split('/');
  if (bits !== undefined) {
    const family = isIP(network) === 6 ? 'ipv6' : 'ipv4';
    const range = new BlockList();
    tryParse(() => range.addSubnet(network, Number(bits), family));
    return range.check(host, family);
  }
  const name = isIP(entry) ? entry : entry.replace(`:${url.port || 443}`, '').replace(/^\*\./, '.');
  return (
    name === '*' || host === name || (name !== '' && host.endsWith(name.startsWith('.') ? name : `.${name}`))
  );
}
