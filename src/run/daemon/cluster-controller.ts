import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import type { ClusterInventory } from '../../collect/cluster/cluster-inventory.js';
import type { Context } from '../../core/config/context.js';
import { KubeError, type KubeApi } from '../../core/kube/api.js';
import { backoff, pause } from '../../core/kube/waiting.js';
import { leaseName } from '../../core/model/names.js';
import { joinElection, type Election } from '../leader/election.js';
import { chooseStore, useDirStore } from '../session/installation.js';
import { locateCache, type ClusterContext } from '../session/open-results.js';
import { findOtherStrategy } from '../session/shared-settings.js';
import { lead, type LeaderParts, type Leadership } from './lead.js';

/** Outwaits an API server that is away, unless a cache folder shows that this daemon used `dir` before. */
export async function awaitStore(context: Context, api: KubeApi): Promise<ClusterContext> {
  const { options, timings, log, signal } = context;
  for (let failures = 1; ; failures++) {
    try {
      return await chooseStore(context, api, false);
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
      const fallback = useDirStore(context, api);
      if (options.store === 'auto' && !options.leaderElect && existsSync(locateCache(fallback)))
        return fallback;
      log.warn(`The store cannot be opened yet. ${error.message}`);
      await pause(backoff(failures, timings.maxApiBackoff / 2), signal);
      signal.throwIfAborted();
    }
  }
}

/** Daemons that share the cluster store elect one leader, whether or not they were told to. */
export function needsLease({ options, anchor }: ClusterContext): boolean {
  return options.leaderElect || anchor !== undefined;
}

export function startClusterController(context: ClusterContext, parts: LeaderParts): Election {
  const { options, log, signal } = context;
  let leadership: Leadership | undefined;
  parts.inventory.onChange((name) => leadership?.notice(name));
  void logDiagnosis(context, parts.inventory);
  const objectsSeenAt = (): number => leadership?.objectsSeenAt() ?? 0;

  if (!needsLease(context)) {
    const alone = (leadership = lead(context, parts, signal));
    return {
      leading: true,
      get objectsSeenAt() {
        return objectsSeenAt();
      },
      requestScan: (nodes) => Promise.resolve(void alone.request(nodes)),
      leave: () => Promise.resolve(),
    };
  }
  let hasWarned = false;
  return joinElection({
    ...context,
    name: leaseName(options.cronjob),
    identity: `${hostname()}_${randomBytes(4).toString('hex')}`,
    defers: !options.leaderElect,
    mayStandIn() {
      const other = findOtherStrategy(context);
      if (other && !hasWarned)
        log.warn(
          `This store's replicas are not running. They use ${other.flags}, so this daemon will not scan in their place. Use the same, or --store dir.`,
        );
      hasWarned ||= other !== undefined;
      return !other;
    },
    onLead: (term) => void (leadership = lead(context, parts, term)),
    onScanRequest: (nodes) => void leadership?.request(nodes),
    objectsSeenAt,
  });
}

/** Puts what `doctor` would say into the log, once the nodes have been listed. */
async function logDiagnosis(context: ClusterContext, inventory: ClusterInventory): Promise<void> {
  await inventory.firstAttempt;
  const { diagnose } = await import('../doctor/diagnose.js');
  const nodes = inventory.known ? [...inventory.nodes.values()] : undefined;
  const diagnoses = await diagnose({ ...context, serving: true, nodes });
  if (context.signal.aborted) return;
  for (const { check, level, message, cure } of diagnoses)
    context.log[level === 'ok' ? 'debug' : level === 'warn' ? 'warn' : 'error']({ check, cure }, message);
}
