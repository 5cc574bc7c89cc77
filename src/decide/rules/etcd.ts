import { apiserver } from './apiserver.js';
import { bindConfigFile, type Setting } from './facts.js';
import { hasPlainAddress, mustBe, mustBeSet, type RuleBody } from './requirements.js';
import type { SettingRule } from './rule.js';

/** With this file, etcd ignores every flag and variable. */
export const etcdConfig: Setting = { program: 'etcd', type: 'path', flag: 'config-file' };
const setting = bindConfigFile(etcdConfig);

/** etcd has the same settings twice: for its clients, and for its peers. */
interface EtcdListener {
  readonly urls: readonly Setting[];
  readonly certificate: Setting;
  readonly key: Setting;
  readonly asksForCertificate: Setting;
  readonly autoTls: Setting;
}

function describeListener(prefix: string, section: string, urls: Setting[]): EtcdListener {
  const inSection = (type: Setting['type'], name: string, more?: Partial<Setting>): Setting =>
    setting(type, prefix + name, `${section}.${name}`, more);
  return {
    urls,
    certificate: inSection('text', 'cert-file'),
    key: inSection('path', 'key-file'),
    asksForCertificate: inSection('boolean', 'client-cert-auth', { default: 'false' }),
    autoTls: inSection('boolean', 'auto-tls', { default: 'false' }),
  };
}

const clients = describeListener('', 'client-transport-security', [
  setting('text', 'listen-client-urls', 'listen-client-urls', { default: 'http://localhost:2379' }),
  setting('text', 'listen-client-http-urls', 'listen-client-http-urls'),
]);
const peers = describeListener('peer-', 'peer-transport-security', [
  // Its default is plain too, but no peer can reach it.
  setting('text', 'listen-peer-urls', 'listen-peer-urls'),
]);
const trustedCa = setting('ca', 'trusted-ca-file', 'client-transport-security.trusted-ca-file');

const giveCertificates =
  'Give every member and client of etcd a certificate from its CA, and take a snapshot. Change one member at a time.';

export const etcdData = setting('path', 'data-dir', 'data-dir');
export const etcdKeys = [clients.key, peers.key];

// prettier-ignore
export const etcdRules: readonly SettingRule[] = [
  { name: 'etcd-tls', severity: 'high', titles: /--cert-file/i, ...overTls(clients, mustBeSet('a serving certificate and its key', clients.certificate, clients.key)) },
  { name: 'etcd-client-auth', severity: 'high', titles: /--client-cert-auth/i, ...overTls(clients, mustBe(clients.asksForCertificate, 'true')) },
  { name: 'etcd-auto-tls', severity: 'high', titles: /--auto-tls/i, ...mustNotSignItself(clients) },
  { name: 'etcd-peer-tls', severity: 'high', titles: /peer-cert-file/i, ...overTls(peers, mustBeSet('a peer certificate and its key', peers.certificate, peers.key)) },
  { name: 'etcd-peer-auth', severity: 'high', titles: /peer-client-cert-auth/i, ...overTls(peers, mustBe(peers.asksForCertificate, 'true')) },
  { name: 'etcd-peer-auto-tls', severity: 'high', titles: /peer-auto-tls/i, ...mustNotSignItself(peers) },
  { name: 'etcd-own-ca', severity: 'high', titles: /unique Certificate Authority/i,
    ...mustBeSet('a CA that signs nothing but the certificates of etcd and its clients', trustedCa),
    expects: "'--trusted-ca-file' is set, and is not the API server's client CA",
    first: giveCertificates,
    reads: [trustedCa, apiserver.clientCa],
    passes({ read, peek, peekFile }) {
      const { value: path } = read(trustedCa);
      const [own, clusters] = [trustedCa, apiserver.clientCa].map((ca) => peekFile(ca)?.digest);
      const isShared = own && clusters ? own === clusters : path === peek(apiserver.clientCa);
      return path !== undefined && !(isShared && read(apiserver.clientCa).isSet);
    } },
];

/** At a plain address, etcd serves with no certificate and asks for none, whatever else is set. */
function overTls({ urls }: EtcdListener, requirement: RuleBody): RuleBody {
  const [main, ...optional] = urls as [Setting, ...Setting[]];
  return {
    ...requirement,
    expects: `${requirement.expects}, and no address of '--${main.flag}' is plain`,
    fix: `${requirement.fix} Give only https addresses in --${main.flag}.`,
    first: giveCertificates,
    reads: [...requirement.reads, ...urls],
    passes(facts, scanned) {
      const plain = optional.find((one) => hasPlainAddress(facts.peek(one))) ?? main;
      return requirement.passes(facts, scanned) && !hasPlainAddress(facts.read(plain).value);
    },
  };
}

/** etcd makes no certificate while it is given one, which settles it where its environment cannot be read. */
function mustNotSignItself({ autoTls, certificate }: EtcdListener): RuleBody {
  return {
    ...mustBe(autoTls, 'false'),
    first: giveCertificates,
    reads: [autoTls, certificate],
    passes: ({ read, peek }) =>
      peek(autoTls) === undefined && peek(certificate)
        ? read(certificate).isSet
        : read(autoTls).value === 'false',
  };
}
