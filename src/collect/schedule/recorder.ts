import { pickRecipe, type Attempt, type FailedRun } from '../../core/model/attempt.js';
import { compareText } from '../../core/model/control.js';
import { clusterNodeName, type ScanNode } from '../../core/model/node.js';
import { giveWay } from '../../core/model/pace.js';
import { cut, toOneLine } from '../../core/model/text.js';
import {
  areAlike,
  joinRecord,
  nameGroup,
  type Moment,
  type RecordedNode,
} from '../../decide/episodes/cohorts.js';
import { findCountedGroup } from '../../decide/episodes/groups.js';
import { readClock } from '../../decide/view/results.js';
import { adoptChanges, noteDepartures } from '../../keep/history/reconcile.js';
import { applyAttempt } from '../../keep/history/transitions.js';
import { tooLargeToStore, tooManyControls } from '../../keep/store/limits.js';
import type { Transition } from '../../keep/store/store.js';
import { lookUpWaivers, reconcileHistory, type Recording } from './reconcile-history.js';

const maxMessageLength = 1000;

/** Stores what a collector brought back. */
export async function recordAttempt(
  parts: Recording,
  node: ScanNode,
  attempt: Attempt,
  asGiven = false,
): Promise<void> {
  const { store } = parts;
  await giveWayIfLarge(attempt);
  const stored = store.records.get(node.name);
  const known = stored?.uid === node.uid ? stored : undefined;
  const isCluster = node.name === clusterNodeName;
  if (stored && !known) await store.updateHistory((history) => adoptChanges(history, [stored]));
  // A first scan is compared with the history, which may not have heard of an older store's records yet.
  const lacksBaseline =
    !isCluster && !known?.scan && !store.history.baselines.some(({ group }) => group === node.group);
  // The scan will overwrite the record's group, which shows that the node has left another.
  const hasMoved = known?.scan && (findCountedGroup(store.history, known) ?? node.group) !== node.group;
  if (lacksBaseline || hasMoved) await reconcileHistory(parts, (group) => group !== clusterNodeName);

  const waivers = lookUpWaivers(parts, node);
  const apply =
    (one: Attempt): Transition =>
    (record, evidence) =>
      applyAttempt(record, one, {
        node,
        now: readClock(parts),
        history: store.history,
        waivers,
        evidence,
        asGiven,
      });
  const refuse = (message: string): FailedRun => ({
    run: attempt.run,
    ...pickRecipe(attempt),
    failure: { reason: 'too_large', message },
  });
  const release = 'results' in attempt && store.reserve(node.name, attempt.results);
  if ('failure' in attempt) await store.update(node.name, apply(sanitizeMessage(attempt)));
  else if (!release) await store.update(node.name, apply(refuse(tooManyControls)));
  else await store.update(node.name, apply(attempt), apply(refuse(tooLargeToStore))).finally(release);

  const after = joinRecord(node, store.records.get(node.name));
  const moment = { now: readClock(parts), policy: parts.policy() };
  if (stored?.scan && stored.scan.outcomes !== after.record?.scan?.outcomes)
    await store.updateHistory((history) => noteDepartures(history, [stored], readClock(parts), after.record));
  if (!isCluster && areAlike(joinRecord(node, known), after, moment)) return;
  if (!known?.scan && known === stored && repeatsPeer(parts, after, moment)) return;
  await giveWayIfLarge(attempt);
  await reconcileHistory(parts, (group) => group === nameGroup(node) || (!known && group === stored?.group));
}

/**
 * A first scan adds nothing where an earlier one in its group found the same, unless an episode awaits evidence.
 * Otherwise a first round would go over the whole group once for each node.
 */
function repeatsPeer({ store, inventory }: Recording, one: RecordedNode, moment: Moment): boolean {
  const { name, group } = one.node;
  if (!one.outcomes || store.history.episodes.some((open) => open.group === group && open.unknownSince))
    return false;
  for (const node of inventory.nodes.values()) {
    const peer = node.group === group ? joinRecord(node, store.records.get(node.name)) : undefined;
    if (!peer || (peer.scannedAt - one.scannedAt || compareText(node.name, name)) >= 0) continue;
    if (areAlike(one, peer, moment)) return true;
  }
  return false;
}

/** Parsing, storing and reconciling a custom benchmark's thousands of controls each take a turn's worth of time. */
async function giveWayIfLarge(attempt: Attempt): Promise<void> {
  if ('results' in attempt && attempt.results.length > 200) await giveWay();
}

/** A failure's message quotes kubelets, admission webhooks and logs. */
function sanitizeMessage(failed: FailedRun): FailedRun {
  const { reason, message } = failed.failure;
  return { ...failed, failure: { reason, message: cut(toOneLine(message), maxMessageLength) } };
}
