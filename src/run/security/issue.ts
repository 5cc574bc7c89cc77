import 'reflect-metadata';
import { createHash, createPublicKey, generateKeyPairSync, webcrypto, type KeyObject } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';
import { productName } from '../../core/model/names.js';

/** A certificate chain and its private key, as PEM. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

export interface ValidityPeriod {
  notBefore: Date;
  notAfter: Date;
}

const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

export function generateKey(): KeyObject {
  return generateKeyPairSync('ec', { namedCurve: algorithm.namedCurve }).privateKey;
}

/** The name follows from the key, so every certificate for one key vouches for the same serving certificates. */
export async function issueAuthority(key: KeyObject, period: ValidityPeriod): Promise<KeyPair> {
  const publicKey = exportPublicKey(key);
  const id = createHash('sha256').update(Buffer.from(publicKey.rawData)).digest('hex').slice(0, 8);
  const subject = `CN=${productName} CA ${id}`;
  const extensions = [
    new x509.BasicConstraintsExtension(true, 0, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    await x509.SubjectKeyIdentifierExtension.create(publicKey),
  ];
  return issue(key, key, { ...period, subject, issuer: subject, extensions });
}

export async function issueServing(
  authority: { cert: string; key: KeyObject },
  names: readonly string[],
  period: ValidityPeriod,
): Promise<KeyPair> {
  const issuer = new x509.X509Certificate(authority.cert);
  const issuerId = issuer.getExtension(x509.SubjectKeyIdentifierExtension)?.keyId;
  const extensions = [
    new x509.BasicConstraintsExtension(false, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
    new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
    new x509.SubjectAlternativeNameExtension(
      names.map((value): x509.JsonGeneralName => ({ type: isIP(value) ? 'ip' : 'dns', value })),
    ),
    ...(issuerId ? [new x509.AuthorityKeyIdentifierExtension(issuerId)] : []),
  ];
  const subject = `CN=${productName}`;
  return issue(generateKey(), authority.key, { ...period, subject, issuer: issuer.subjectName, extensions });
}

async function issue(
  key: KeyObject,
  issuerKey: KeyObject,
  fields: Pick<x509.X509CertificateCreateWithKeyParams, 'subject' | 'issuer' | 'extensions'> & ValidityPeriod,
): Promise<KeyPair> {
  const pkcs8 = issuerKey.export({ type: 'pkcs8', format: 'der' });
  const certificate = await x509.X509CertificateGenerator.create({
    ...fields,
    publicKey: exportPublicKey(key),
    signingKey: await webcrypto.subtle.importKey('pkcs8', pkcs8, algorithm, false, ['sign']),
    signingAlgorithm: algorithm,
  });
  return {
    cert: `${certificate.toString('pem')}\n`,
    key: key.export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}

function exportPublicKey(key: KeyObject): x509.PublicKey {
  return new x509.PublicKey(createPublicKey(key).export({ type: 'spki', format: 'der' }));
}
