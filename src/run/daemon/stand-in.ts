import { hostname } from 'node:os';
import type { Options } from '../../core/config/options.js';
import { repeat } from '../../core/kube/waiting.js';
import type { Policy } from '../../decide/view/policy.js';
import { peekLease } from '../leader/lease-client.js';
import { wasHeldByReplica } from '../leader/lease.js';
import type { ClusterContext } from '../session/open-results.js';
import {
  encodeSettings,
  readSettings,
  readSharedPolicy,
  withStoredShape,
} from '../session/shared-settings.js';

/** Whether a daemon only stands in for the one whose settings the cluster store has, as a laptop does. */
export interface StandIn {
  /** With the other daemon's labels and object checks, where this one started as its stand-in. */
  readonly context: ClusterContext;
  /** The other daemon's policy. Undefined while the settings are this daemon's own. */
  policy(): Policy | undefined;
  /** For the leader to call. A stand-in publishes nothing. */
  publishSettings(waiverText: string | undefined): Promise<void>;
}

const [replicas, pod] = ['replicas', 'pod'];

export async function followSettingsOwner(context: ClusterContext): Promise<StandIn> {
  const { anchor, options, timings, log, signal } = context;
  const self = nameSelf(options);
  if (anchor?.settings && self !== replicas && anchor.owner !== replicas) {
    // Replicas of an earlier release do not sign their settings, but leave their mark on the Lease.
    const lease = await peekLease(context);
    if (lease && wasHeldByReplica(lease)) await anchor.publish(anchor.settings, replicas, log);
  }

  /** Replicas outrank a lone pod, and a pod outranks a machine outside the cluster. */
  function isStandIn(): boolean {
    const owner = anchor?.owner ?? self;
    return owner !== self && self !== replicas && (self !== pod || owner === replicas);
  }

  let shared: { text?: string | undefined; policy?: Policy | undefined } = {};
  async function readPolicy(): Promise<void> {
    const text = isStandIn() ? anchor?.settings : undefined;
    if (text === shared.text) return;
    shared = { text, policy: text === undefined ? undefined : await readSharedPolicy(context) };
    if (text !== undefined)
      log.warn(
        `The settings of this store are those of ${anchor?.owner === replicas ? 'its replicas' : `the daemon on ${anchor?.owner}`}, and decide all that is stored or published. This daemon's own waivers and settings apply only to its own metrics and page. To replace the store's settings, add --leader-elect.`,
      );
  }
  await readPolicy();
  if (anchor && self !== replicas) void repeat(timings.housekeepingPeriod, log, signal, readPolicy);

  const { objectChecks = options.objectChecks } = readSettings(anchor?.settings) ?? {};
  return {
    context: isStandIn() ? { ...context, options: { ...withStoredShape(context), objectChecks } } : context,
    policy: () => shared.policy,
    async publishSettings(waiverText) {
      if (!isStandIn()) await anchor?.publish(encodeSettings(options, waiverText), self, log);
    },
  };
}

function nameSelf({ leaderElect }: Options): string {
  if (leaderElect) return replicas;
  return process.env.KUBERNETES_SERVICE_HOST ? pod : `host ${hostname()}`;
}
