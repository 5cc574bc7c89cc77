import { BlockList, isIP } from 'node:net';

/** The proxy that kubectl would take from the environment for this HTTPS server. client-node takes none. */
export function proxyFor(server: string, env: NodeJS.ProcessEnv): string | undefined {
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
    try {
      range.addSubnet(network, Number(bits), family);
    } catch {
      return false;
    }
    return range.check(host, family);
  }
  const name = isIP(entry) ? entry : entry.replace(`:${url.port || 443}`, '').replace(/^\*\./, '.');
  return (
    name === '*' || host === name || (name !== '' && host.endsWith(name.startsWith('.') ? name : `.${name}`))
  );
}
