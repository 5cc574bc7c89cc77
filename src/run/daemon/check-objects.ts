import { KubeError } from '../../core/kube/api.js';
import { pause, repeat } from '../../core/kube/waiting.js';
import { endChecks, findMissingRight, reliesOnObjects } from '../session/object-checks.js';
import type { ClusterContext, ClusterResults } from '../session/open-results.js';
import { followObjects } from './follow-objects.js';

const minRetryPause = 250;

/**
 * The leader's part in the policy controls: it follows the objects while there is a `_cluster` and it may.
 * `seenAt` is when the store was last known to agree with them, or 0.
 */
export function checkObjects(
  context: ClusterContext,
  results: ClusterResults,
  rescanCluster: () => unknown,
): { seenAt(): number; noticeTemplates(): void } {
  const { options, timings, log, signal } = context;
  const { inventory } = results;
  let seenAt = 0;
  let lastLogged: string | undefined;
  let templatesChanged = new AbortController();

  function logOnce(level: 'info' | 'warn', message: string): void {
    if (message !== lastLogged && !signal.aborted) log[level]((lastLogged = message));
  }

  /** Resolves to the time to wait before the next try. */
  async function checkWhileAllowed(): Promise<number> {
    const template = inventory.clusterTemplate;
    if (!template) {
      await pause(timings.optionalRightsRetry, signal, (templatesChanged = new AbortController()).signal);
      return 0;
    }
    if (options.objectChecks !== 'off') {
      const refusal = await findMissingRight(context, ['list', 'watch']);
      if (!refusal) {
        lastLogged = undefined;
        await followObjects(context, results, (at) => (seenAt = at));
        return inventory.clusterTemplate ? timings.neededRightsRetry : 0;
      }
      // Rights that are lost in mid-term are an accident: the FAILs stay, and the PASSes go stale.
      const isNeeded = seenAt > 0 || reliesOnObjects(options, template);
      logOnce(isNeeded ? 'warn' : 'info', refusal);
      if (isNeeded) return timings.neededRightsRetry;
    }
    if (await endChecks(results)) await rescanCluster();
    return timings.optionalRightsRetry;
  }

  void repeat(minRetryPause, log, signal, async () => {
    const wait = await checkWhileAllowed().catch((error: unknown) => {
      if (!(error instanceof KubeError)) throw error;
      logOnce('warn', error.message);
      return timings.neededRightsRetry;
    });
    await pause(wait, signal);
  });
  return { seenAt: () => seenAt, noticeTemplates: () => templatesChanged.abort() };
}
