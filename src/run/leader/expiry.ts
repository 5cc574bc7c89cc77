import type { Lease } from './lease.js';

/**
 * Tells when someone else's Lease may be taken. Another machine's clock is never compared with ours: a Lease
 * expires once we have seen it stand still. `deferMs` is added where its holder was seen to renew it.
 */
export function watchExpiry(
  defaultMs: number,
  deferMs: number,
): { isFree(lease: Lease, now: number): boolean } {
  let renewal = '';
  let wasRenewed = false;
  let expiresAt = -Infinity;
  return {
    isFree({ spec }, now) {
      if (spec?.holderIdentity) {
        const seen = `${spec.holderIdentity} ${spec.renewTime}`;
        if (seen !== renewal) {
          wasRenewed = renewal !== '';
          renewal = seen;
          expiresAt = now + (spec.leaseDurationSeconds ? spec.leaseDurationSeconds * 1000 : defaultMs);
        }
      } else if (spec?.renewTime) {
        // Handed over. One that was deleted or blanked instead may still have a holder that has not noticed.
        expiresAt = Math.min(expiresAt, now);
      }
      return now >= expiresAt + (wasRenewed ? deferMs : 0);
    },
  };
}
