import { isIP } from 'node:net';
import type { V1Secret } from '@kubernetes/client-node';
import type { Context } from '../../core/config/context.js';
import { hasStatus, KubeError, type KubeApi, type KubeObject } from '../../core/kube/api.js';
import { secrets } from '../../core/kube/collections.js';
import { isClosed, isRetryable } from '../../core/kube/failures.js';
import { backoff, pause } from '../../core/kube/waiting.js';
import { ExpectedError, UsageError } from '../../core/model/errors.js';
import { tlsSecretName } from '../../core/model/names.js';
import type { KeyPair } from './issue.js';
import { assess, renewMaterial, type Material } from './self-signed.js';

type Secret = KubeObject & Pick<V1Secret, 'data'>;

/** Timers do not follow a wall clock that jumps, and certificates do. */
const maxWaitMs = 3_600_000;

/**
 * Gives `use` the Secret's serving pair, now and whenever it changes, and renews it when it is due.
 * Every replica does the same: a write names the version that it read, so one wins and the others adopt it.
 */
export async function keepCertificateSecret(
  { options, log, signal }: Context,
  api: KubeApi,
  use: (pair: KeyPair) => void,
): Promise<void> {
  const name = options.tlsSecret ?? tlsSecretName(options.cronjob);
  const collection = secrets(options.namespace ?? api.defaultNamespace);
  const wanted = { names: checkNames(options.tlsName ?? []), validity: options.tlsValidity };
  let serving = false;
  let changed = new AbortController();

  /** Resolves to the time at which there is more to do. */
  function adopt(secret: Secret | undefined): number {
    const { usable, dueAt } = assess(recode(secret?.data, 'base64', 'utf8'), wanted, api.now());
    if (usable) use(usable);
    serving ||= usable !== undefined;
    return dueAt;
  }

  async function reconcile(): Promise<number> {
    const found = await api.get<Secret>(collection, name, { signal, urgent: true });
    if (found?.metadata.annotations?.['cert-manager.io/certificate-name'])
      throw new UsageError(
        `Secret "${name}" belongs to cert-manager. Mount it and use --tls files, or name another with --tls-secret.`,
      );
    const dueAt = adopt(found);
    if (api.now() < dueAt) return dueAt;

    const material = await renewMaterial(recode(found?.data, 'base64', 'utf8'), wanted, api.now());
    const secret = {
      ...(found ?? { apiVersion: 'v1', kind: 'Secret', metadata: { name } }),
      data: { ...found?.data, ...recode(material, 'utf8', 'base64') },
    };
    return adopt(
      await api[found ? 'replace' : 'create']<Secret>(collection, secret, { signal, urgent: true }),
    );
  }

  async function reconcileUntil(enough: () => boolean): Promise<number> {
    for (let failures = 1; ; failures++) {
      try {
        return await reconcile();
      } catch (error) {
        if (signal.aborted || !(error instanceof ExpectedError) || isClosed(error)) throw error;
        const lostRace = hasStatus(error, 409);
        if (!serving && !lostRace && !(error instanceof KubeError && isRetryable(error))) throw error;
        if (!lostRace) log.warn(`The TLS certificate could not be checked or renewed. ${error.message}`);
        if (enough()) return 0;
        await pause(backoff(failures, serving ? 30_000 : 5000), signal);
      }
    }
  }

  let dueAt = await reconcileUntil(() => serving);
  function reschedule(at: number): void {
    dueAt = at;
    changed.abort();
  }
  const { items } = api.inform<Secret, { dueAt: number }>(collection, {
    signal,
    fieldSelector: `metadata.name=${name}`,
    keep: (secret) => ({ dueAt: adopt(secret) }),
    onChange: (_, after) => reschedule(after?.dueAt ?? 0),
    // A Secret that was deleted before the first list is no change to the informer.
    onSync(): void {
      if (items.size === 0) reschedule(0);
    },
    onError: (error) => log[isRetryable(error) ? 'debug' : 'warn'](error.message),
  });

  async function keep(): Promise<void> {
    while (!signal.aborted) {
      changed = new AbortController();
      if (api.now() < dueAt) await pause(Math.min(dueAt - api.now(), maxWaitMs), signal, changed.signal);
      else {
        dueAt = await reconcileUntil(() => false);
        // Bounds our writes if another program keeps undoing them, and covers a change that came meanwhile.
        await pause(500, signal);
        if (changed.signal.aborted) dueAt = 0;
      }
    }
  }
  keep().catch((error: unknown) => {
    if (!signal.aborted && !isClosed(error)) throw error;
  });
}

function checkNames(names: readonly string[]): string[] {
  const wrong = names.find((name) => !isIP(name) && !/^(\*\.)?[\w-]+(\.[\w-]+)*$/.test(name));
  if (wrong !== undefined)
    throw new UsageError(
      `--tls-name "${wrong}" is neither a DNS name nor an IP address. Give it with no scheme or port.`,
    );
  return [...new Set([...names.map((name) => name.toLowerCase()), 'localhost', '127.0.0.1', '::1'])];
}

function recode(data: Material = {}, from: BufferEncoding, to: BufferEncoding): Material {
  const keys = ['ca.crt', 'ca.key', 'tls.crt', 'tls.key'] as const;
  return Object.fromEntries(keys.map((key) => [key, Buffer.from(data[key] ?? '', from).toString(to)]));
}
