import { docOf, type Options } from '../../core/config/options.js';
import type { Waiver } from '../../core/model/waiver.js';
import type { Policy } from '../../decide/view/node-view.js';

const missedRenewals = 3;

/** The part of the policy that options settle once. */
export async function policyFrom(options: Options, waivers: readonly Waiver[] = []): Promise<Policy> {
  const gap = await gapBetweenTicks(options);
  const { staleAfter, ttl, clusterTtl, enforce } = options;
  return {
    staleAfter: staleAfter ?? missedRenewals * Math.max(ttl, gap),
    // An age that suits nodes may be shorter than `_cluster`'s whole TTL.
    clusterStaleAfter:
      staleAfter && staleAfter > clusterTtl ? staleAfter : missedRenewals * Math.max(clusterTtl, gap),
    isEnforced: enforce?.length
      ? (await import('../../decide/waivers/enforce.js')).enforcing(enforce)
      : () => false,
    waivers,
  };
}

async function gapBetweenTicks(options: Options): Promise<number> {
  // Spares most commands the loading of node-cron.
  if (options.schedule === docOf('schedule').preset) return 5000;
  return (await import('../../collect/schedule/ticks.js')).longestGap(options);
}
