import { setMaxListeners } from 'node:events';
import type { ClusterInventory } from '../../collect/cluster/cluster-inventory.js';
import { cleanUp } from '../../collect/schedule/clean-up.js';
import { Scheduler, type SchedulerParts } from '../../collect/schedule/scheduler.js';
import { onEachTick } from '../../collect/schedule/ticks.js';
import { repeat } from '../../core/kube/waiting.js';
import type { History, NoteProgress } from '../../core/model/history.js';
import { clusterNodeName } from '../../core/model/node.js';
import type { ViewSource } from '../../decide/view/live-view.js';
import type { ClusterContext } from '../session/open-results.js';
import { startCollector } from '../session/start-collector.js';
import { checkObjects } from './check-objects.js';
import { followResults, keepHistory, type ControllerParts } from './controller.js';

export interface LeaderParts
  extends ControllerParts<ClusterInventory>, Pick<SchedulerParts, 'isLeading' | 'onScan'> {
  /** Tells command lines this daemon's settings, through the anchor. */
  publishSettings(): Promise<void>;
  /** Then `policy` is another daemon's, and `view` is not. */
  isStandIn(): boolean;
}

export interface Leadership {
  /** For a change of the inventory. */
  notice(name: string | undefined): void;
  request(nodes: string[] | undefined): Promise<void>;
  objectsSeenAt(): number;
}

/** Starts what only one replica does, until `term` ends: scanning, cleaning up, and writing to the cluster. */
export function lead(daemon: ClusterContext, parts: LeaderParts, term: AbortSignal): Leadership {
  const context = { ...daemon, signal: AbortSignal.any([daemon.signal, term]) };
  const { api, anchor, options, timings, log, signal } = context;
  const { inventory } = parts;
  setMaxListeners(0, signal);
  let scheduler: Scheduler | undefined;
  let changedAt = 0;

  async function begin(): Promise<Scheduler> {
    const sharedView = parts.isStandIn() ? followResults(parts, signal) : undefined;
    await sharedView?.update();
    const notePostedEvents = await publish(context, sharedView ?? parts.view, parts.store.history);
    const onPodChange = (node: string): void => scheduler?.notice(node, { mayRenew: true });
    const collector = await startCollector(context, inventory, { onPodChange });
    // Scans that are there already come first, or they would run beside a full set of new ones.
    await Promise.all([collector.ready, inventory.firstAttempt]);
    const started = new Scheduler(context, { ...parts, collector });
    scheduler = started;
    // Both chores go through every node, which an idle daemon need not do each second.
    for (const chore of [() => started.catchUp(), () => cleanUp(context, { ...parts, collector })]) {
      let doneAt = -Infinity;
      void repeat(timings.housekeepingPeriod, log, signal, () => {
        const isIdle = changedAt < doneAt && collector.listUncollected().length === 0;
        if (isIdle && performance.now() - doneAt < timings.idleHousekeepingPeriod) return undefined;
        doneAt = performance.now();
        return chore();
      });
    }
    keepHistory(context, parts, notePostedEvents);
    started.tick();
    onEachTick({ ...options, now: api.now }, log, signal, () => started.tick());
    return started;
  }

  if (anchor) void repeat(timings.housekeepingPeriod, log, signal, () => parts.publishSettings());
  const begun = begin();
  const request: Leadership['request'] = async (nodes) => (await begun).request(nodes);
  const objects = checkObjects(context, parts, () => request([clusterNodeName]));
  return {
    notice(name) {
      changedAt = performance.now();
      if (name === undefined) objects.noticeTemplates();
      else scheduler?.notice(name);
    },
    request,
    objectsSeenAt: () => objects.seenAt(),
  };
}

async function publish(
  { api, namespace, options, log, signal }: ClusterContext,
  view: ViewSource,
  history: History,
): Promise<NoteProgress | undefined> {
  if (options.policyReports) {
    const { publishPolicyReports } = await import('../../show/publish/policy-reports.js');
    publishPolicyReports({ api, view, log, signal, instance: `${namespace}.${options.cronjob}` });
  }
  if (!options.nodeEvents) return undefined;
  const { publishNodeEvents } = await import('../../show/publish/node-events.js');
  return publishNodeEvents({ api, view, log, signal }, history);
}
