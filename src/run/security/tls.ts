import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createSecureContext } from 'node:tls';
import type { Context } from '../../core/config/context.js';
import type { Options } from '../../core/config/options.js';
import type { KubeApi } from '../../core/kube/api.js';
import { repeat } from '../../core/kube/waiting.js';
import { getErrorMessage, tryParse, UsageError } from '../../core/model/errors.js';
import { Listeners } from '../../core/model/listeners.js';
import { keepCertificateSecret } from './certificate-secret.js';
import type { KeyPair } from './issue.js';
import { readExpiry } from './self-signed.js';

export interface Certificates {
  readonly current: KeyPair;
  /** In milliseconds since the epoch. */
  readonly expiresAt: number;
  onChange(listener: () => void): void;
}

/** Resolves once there is a certificate to serve, and keeps it current until `signal` aborts. */
export async function serveCertificates(context: Context, api?: KubeApi): Promise<Certificates> {
  const { options, log } = context;
  const listeners = new Listeners<[]>();
  const certificates = {
    current: { cert: '', key: '' },
    expiresAt: 0,
    onChange: listeners.add,
  };

  function use(pair: KeyPair): void {
    if (pair.cert === certificates.current.cert) return;
    certificates.current = pair;
    certificates.expiresAt = readExpiry(new X509Certificate(pair.cert));
    const expires = new Date(certificates.expiresAt).toISOString();
    if (certificates.expiresAt < Date.now())
      log.warn({ expires }, 'The TLS certificate has expired: renew it');
    else log.info({ expires }, 'Serving a new TLS certificate');
    listeners.notify();
  }

  if (options.tls === 'self-signed' && api) await keepCertificateSecret(context, api, use);
  else await followCertificateFiles(context, use);
  return certificates;
}

/** Gives `use` the pair now and whenever it changes. A pair that is broken, or half written, is passed over. */
async function followCertificateFiles(context: Context, use: (pair: KeyPair) => void): Promise<void> {
  const { options, timings, log, signal } = context;
  let good = await readPair(options);
  use(good);

  let lastLogged: string | undefined;
  void repeat(timings.certificatePollPeriod, log, signal, async () => {
    try {
      use((good = await readPair(options, good)));
      lastLogged = undefined;
    } catch (error) {
      if (getErrorMessage(error) !== lastLogged)
        log.warn(`${(lastLogged = getErrorMessage(error))} The last good certificate is still served.`);
    }
  });
}

async function readPair(options: Options, known?: KeyPair): Promise<KeyPair> {
  const { tlsCertFile: certFile = '', tlsKeyFile: keyFile = '' } = options;
  const pair = { cert: await read('--tls-cert-file', certFile), key: await read('--tls-key-file', keyFile) };
  if (pair.cert === known?.cert && pair.key === known.key) return known;

  const certificate = tryParse(() => new X509Certificate(pair.cert));
  if (!certificate) throw new UsageError(`--tls-cert-file ${certFile} holds no PEM certificate.`);
  const key = tryParse(() => createPrivateKey({ key: pair.key, passphrase: '' }));
  if (!key) throw new UsageError(`--tls-key-file ${keyFile} holds no unencrypted PEM private key.`);
  if (!certificate.checkPrivateKey(key))
    throw new UsageError(`The key in ${keyFile} is not that of the first certificate in ${certFile}.`);
  if (!tryParse(() => createSecureContext(pair)))
    throw new UsageError(`The chain in ${certFile} is damaged, or its key is too weak.`);
  return pair;
}

async function read(flag: string, file: string): Promise<string> {
  try {
    return new TextDecoder().decode(await readFile(file));
  } catch (error) {
    throw new UsageError(`Cannot read ${flag}: ${getErrorMessage(error)}.`);
  }
}
