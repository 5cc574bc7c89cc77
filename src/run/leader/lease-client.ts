import { unlessStatus, type KubeApi, type KubeContext } from '../../core/kube/api.js';
import { leases } from '../../core/kube/collections.js';
import { pause } from '../../core/kube/waiting.js';
import { leaseName } from '../../core/model/names.js';
import { buildEmptyLease, type Lease } from './lease.js';

export interface LeaseClient {
  /** A Lease that does not exist reads as an empty one with no resourceVersion. */
  read(signal?: AbortSignal): Promise<Lease>;
  /** Undefined where someone else wrote first. */
  write(lease: Lease, signal?: AbortSignal): Promise<Lease | undefined>;
  /** Reads, changes and writes until that succeeds. False if others kept writing first. */
  update(change: (lease: Lease) => Lease | undefined, signal?: AbortSignal): Promise<boolean>;
}

const maxConflicts = 10;

/** The installation's Lease, for a process that only looks at it. Undefined where it cannot be read. */
export function peekLease({ api, namespace, options, signal }: KubeContext): Promise<Lease | undefined> {
  const client = createLeaseClient(api, namespace, leaseName(options.cronjob));
  return client.read(signal).catch(() => undefined);
}

export function createLeaseClient(api: KubeApi, namespace: string, name: string): LeaseClient {
  const collection = leases(namespace);
  const quickly = { urgent: true, retries: 1, timeoutMs: 3000 };

  const client: LeaseClient = {
    read: async (signal) =>
      (await api.get<Lease>(collection, name, { ...quickly, signal })) ?? buildEmptyLease(name),
    write: (lease, signal) =>
      lease.metadata.resourceVersion === undefined
        ? unlessStatus(api.create<Lease>(collection, lease, { ...quickly, signal }), 409)
        : unlessStatus(api.replace<Lease>(collection, lease, { ...quickly, signal }), 404, 409),
    async update(change, signal) {
      for (let conflicts = 0; conflicts < maxConflicts; conflicts++) {
        const changed = change(await client.read(signal));
        if (!changed || (await client.write(changed, signal))) return true;
        await pause(Math.random() * 50 * conflicts, signal);
      }
      return false;
    },
  };
  return client;
}
