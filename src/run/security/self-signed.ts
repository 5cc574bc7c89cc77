import { createPrivateKey, X509Certificate, type KeyObject } from 'node:crypto';
import { isIP } from 'node:net';
import { tryParse } from '../../core/model/errors.js';
import type { KeyPair, ValidityPeriod } from './issue.js';

/** What the Secret holds, as PEM. Any of it may be missing or damaged. */
export type Material = Partial<Record<'ca.crt' | 'ca.key' | 'tls.crt' | 'tls.key', string>>;

export interface WantedCertificate {
  readonly names: readonly string[];
  readonly validity: number;
}

export interface Assessment {
  /** The serving pair, if it can be served now. */
  readonly usable: KeyPair | undefined;
  /** When `renewMaterial` next has something to do. */
  readonly dueAt: number;
  readonly authorityKey: KeyObject | undefined;
  /** The certificate of that key, until it is due. */
  readonly authority: X509Certificate | undefined;
  /** Only if it is in date and matches its key. */
  readonly serving: X509Certificate | undefined;
  readonly servingIssuer: X509Certificate | undefined;
}

/** Certificates start this long ago, for clients whose clocks are behind. */
const skewMs = 3_600_000;
const authorityLifeMs = 10 * 365 * 86_400_000;

export function assess(material: Material, { names, validity }: WantedCertificate, now: number): Assessment {
  const inDate = (certificate: X509Certificate): boolean =>
    Date.parse(certificate.validFrom) <= now && now < readExpiry(certificate);
  const authorities = parseCertificates(material['ca.crt']).filter((one) => one.ca && inDate(one));
  const authorityKey = parseKey(material['ca.key']);
  const authority = authorityKey && authorities.find((one) => one.checkPrivateKey(authorityKey));
  const authorityDueAt = authority ? computeRenewalTime(authority) : 0;

  const pair = { cert: material['tls.crt'] ?? '', key: material['tls.key'] ?? '' };
  const servingKey = parseKey(pair.key);
  const [first] = parseCertificates(pair.cert);
  const serving =
    first && servingKey && inDate(first) && first.checkPrivateKey(servingKey) ? first : undefined;
  const servingIssuer = authorities.find((one) => serving?.checkIssued(one) && serving.verify(one.publicKey));
  const isUsable =
    serving &&
    servingIssuer &&
    names.every((name) => (isIP(name) ? serving.checkIP(name) : listNames(serving).includes(name)));
  const isSound = isUsable && readExpiry(serving) <= now + validity + skewMs;
  return {
    usable: isUsable ? pair : undefined,
    dueAt: Math.min(authorityDueAt, isSound ? computeRenewalTime(serving) : 0),
    authorityKey,
    authority: now < authorityDueAt ? authority : undefined,
    serving,
    servingIssuer,
  };
}

/**
 * Replaces only what is due or damaged. Clients get a new ca.crt minutes late, so the authority is renewed
 * with its old key, and their old copy stays good. Where that key is lost, the serving certificate stays
 * until it is due, and its old authority stays in ca.crt beside the new one.
 */
export async function renewMaterial(
  material: Material,
  wanted: WantedCertificate,
  now: number,
): Promise<Material> {
  const { issueAuthority, issueServing, generateKey } = await import('./issue.js');
  const found = assess(material, wanted, now);
  const key = found.authorityKey ?? generateKey();
  const authority = found.authority
    ? { cert: found.authority.toString(), key: material['ca.key'] }
    : await issueAuthority(key, buildPeriod(now, Math.max(authorityLifeMs, 4 * wanted.validity)));
  const former = found.servingIssuer?.checkPrivateKey(key) === false ? found.servingIssuer.toString() : '';
  const next = { ...material, 'ca.crt': authority.cert + former, 'ca.key': authority.key };
  if (now < assess(next, wanted, now).dueAt) return next;

  // During a rollout, replicas want different names. Adding ours to theirs ends what would be a tug of war.
  const theirs = found.serving && found.servingIssuer && !found.usable ? listNames(found.serving) : [];
  const names = [...new Set([...wanted.names, ...theirs])];
  const serving = await issueServing({ cert: authority.cert, key }, names, buildPeriod(now, wanted.validity));
  return { ...next, 'tls.crt': serving.cert, 'tls.key': serving.key };
}

export function readExpiry({ validTo }: X509Certificate): number {
  return Date.parse(validTo);
}

/** When a third of its life is left. */
function computeRenewalTime(certificate: X509Certificate): number {
  const life = readExpiry(certificate) - Date.parse(certificate.validFrom) - skewMs;
  return readExpiry(certificate) - Math.max(life, 0) / 3;
}

/** Certificates count in whole seconds. */
function buildPeriod(now: number, lifeMs: number): ValidityPeriod {
  return { notBefore: new Date(now - skewMs), notAfter: new Date(Math.ceil((now + lifeMs) / 1000) * 1000) };
}

function listNames({ subjectAltName = '' }: X509Certificate): string[] {
  return [...subjectAltName.matchAll(/(?:DNS|IP Address):([\w.:*-]+)/g)].map(([, name = '']) => name);
}

function parseCertificates(pem = ''): X509Certificate[] {
  const blocks = pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  return blocks.flatMap((block) => tryParse(() => new X509Certificate(block)) ?? []);
}

/** Only the kind of key that we make. */
function parseKey(pem = ''): KeyObject | undefined {
  const key = tryParse(() => createPrivateKey({ key: pem, passphrase: '' }));
  return key?.asymmetricKeyDetails?.namedCurve === 'prime256v1' ? key : undefined;
}
