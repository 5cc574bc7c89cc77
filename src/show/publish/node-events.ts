import { RateLimiter } from 'limiter';
import type { Logger } from 'pino';
import { hasStatus, KubeError, type KubeApi } from '../../core/kube/api.js';
import { events } from '../../core/kube/collections.js';
import { isRetryable } from '../../core/kube/failures.js';
import { repeat } from '../../core/kube/waiting.js';
import { getErrorMessage } from '../../core/model/errors.js';
import { noHistory, type History, type NoteProgress } from '../../core/model/history.js';
import { getOrInsert } from '../../core/model/maps.js';
import { productName } from '../../core/model/names.js';
import type { ScanNode } from '../../core/model/node.js';
import { cut, formatFirstFew, pluralize, toOneLine } from '../../core/model/text.js';
import type { ControlChangeView } from '../../decide/view/changes.js';
import type { NodeView } from '../../decide/view/node-view.js';
import type { ViewSource } from '../../decide/view/live-view.js';
import { digest, toNodeReference, toObjectName } from './objects.js';

export interface PublishOptions {
  api: KubeApi;
  view: ViewSource;
  log: Logger;
  /** Aborted when this replica stops leading. */
  signal: AbortSignal;
}

/** A bad image on every node must not flood etcd, so the other Events wait their turn. */
export const eventsPerMinute = 30;
const retryPeriod = 10_000;

/** Kubernetes keeps the Events of objects that have no namespace here. */
const namespace = 'default';

/**
 * Posts one Warning Event on a Node for each scan that brings regressions which no waiver covers.
 * It goes on from where the history says that the last leader stopped, and returns a function that notes the same.
 */
export function publishNodeEvents(
  { api, view, log, signal }: PublishOptions,
  { loggedUntil, postedUntil }: History = noHistory,
): NoteProgress {
  const budget = new RateLimiter({ tokensPerInterval: eventsPerMinute, interval: 'minute' });
  const warnings = new RateLimiter({ tokensPerInterval: 1, interval: 'minute' });
  const warn = (node: string, message: string): void =>
    log[warnings.tryRemoveTokens(1) ? 'warn' : 'debug']({ node }, message);
  /** A node that regresses again while it waits gets one Event for all of it. */
  const waiting = new Map<string, { node: ScanNode; regressions: ControlChangeView[] }>();
  /** The regressions that wait or are being posted, each with its node's name. */
  const unposted = new Map<ControlChangeView, string>();
  const addWaiting = (node: ScanNode, regressions: ControlChangeView[]): void =>
    void getOrInsert(waiting, node.uid, () => ({ node, regressions: [] })).regressions.push(...regressions);

  function enqueue({ name, node, recentChanges }: NodeView, since = -Infinity): void {
    const regressions = recentChanges.filter(
      ({ at, kind, to }) => at > since && kind === 'regressed' && to !== 'WAIVED',
    );
    // `_cluster` and the nodes of saved files have no Node object.
    if (!node.uid || regressions.length === 0) return;
    for (const regression of regressions) unposted.set(regression, name);
    addWaiting(node, regressions);
    postWaiting();
    if (waiting.size > 0)
      warn(name, `More than ${eventsPerMinute} nodes regressed in a minute, so some Events come late`);
  }

  function postWaiting(): void {
    for (const { node, regressions } of waiting.values()) {
      if (!budget.tryRemoveTokens(1)) return;
      waiting.delete(node.uid);
      void post(node, regressions);
    }
  }

  async function post(node: ScanNode, regressions: ControlChangeView[]): Promise<void> {
    try {
      await api.create(events(namespace), buildEvent(node, regressions), { signal });
    } catch (error) {
      if (signal.aborted) return;
      const hint = hasStatus(error, 403)
        ? `. Allow creating events in namespace "${namespace}", or pass --no-node-events`
        : '';
      if (!hasStatus(error, 409))
        warn(node.name, `Could not post an Event: ${getErrorMessage(error)}${hint}`);
      if (error instanceof KubeError && isRetryable(error)) return addWaiting(node, regressions);
    }
    for (const regression of regressions) unposted.delete(regression);
  }

  const posted = new Map(Object.entries({ ...loggedUntil, ...postedUntil }));
  for (const node of view.nodes.values()) enqueue(node, posted.get(node.name));
  view.onNodeChange((_name, before, after) => {
    // A skipped node shows no changes, so its old ones would all look new.
    if (before && after && !before.node.skip) enqueue(after, before.changes.at(-1)?.at);
  }, signal);
  void repeat(retryPeriod, log, signal, postWaiting);

  return (history) => {
    const { postedUntil: _, ...rest } = history;
    const until = new Map<string, number>();
    for (const [{ at }, name] of unposted) until.set(name, Math.min(at - 1, until.get(name) ?? at));
    return until.size > 0 ? { ...rest, postedUntil: Object.fromEntries(until) } : rest;
  };
}

function buildEvent(node: ScanNode, regressions: readonly ControlChangeView[]): object {
  const at = Math.max(...regressions.map((change) => change.at));
  const time = new Date(at).toISOString();
  const described = regressions.map(
    ({ control, from, to, newNode }) =>
      `${control.id} is ${to}, ${newNode ? 'its group had' : 'was'} ${from} (${cut(control.title, 120)})`,
  );
  return {
    apiVersion: 'v1',
    kind: 'Event',
    // The same name for the same regression, so that a retry or a second leader cannot post it twice.
    metadata: { name: `${toObjectName(node.name)}.${digest(node.uid, time)}` },
    involvedObject: toNodeReference(node),
    type: 'Warning',
    reason: 'KubeBenchControlRegressed',
    message: cut(
      toOneLine(`${pluralize(regressions.length, 'control')} regressed: ${formatFirstFew(described, 5)}`),
      1000,
    ),
    source: { component: productName },
    reportingComponent: productName,
    firstTimestamp: time,
    lastTimestamp: time,
    count: 1,
  };
}
