import type { ScanNode } from '../../core/model/node.js';
import type { NodeRecord } from '../../core/model/record.js';
import { readClock, type Results } from '../../decide/view/results.js';
import { createWaiverLookup, type WaiverLookup } from '../../decide/waivers/resolve.js';
import { adoptChanges, noteDepartures, reconcileGroups } from '../../keep/history/reconcile.js';
import type { Store } from '../../keep/store/store.js';

/** A store, and what the view reads beside its records. */
export interface Recording extends Pick<Results, 'inventory' | 'policy' | 'now' | 'objectsSeenAt'> {
  readonly store: Store;
}

/** Brings the history of the wanted groups, by default all, in line with the records and the waivers. */
export async function reconcileHistory(
  parts: Recording,
  isWanted?: (group: string) => boolean,
): Promise<void> {
  const { store, inventory } = parts;
  if (!inventory.known) return;
  await store.updateHistory((history) => {
    const [now, policy, objectsSeenAt] = [readClock(parts), parts.policy(), parts.objectsSeenAt?.()];
    const state = { now, policy, objectsSeenAt, nodes: inventory.nodes, records: store.records };
    return reconcileGroups(history, state, isWanted);
  });
}

/** Removes the record of a node that is gone. Its changes stay in the history. */
export async function retire(
  parts: Recording,
  { node, uid }: Pick<NodeRecord, 'node' | 'uid'>,
): Promise<void> {
  const { store, inventory } = parts;
  const record = store.records.get(node);
  if (record?.uid !== uid) return;
  // Nodes go in droves, and one write serves them all.
  const departed = [...store.records.values()].filter(
    (one) => one === record || inventory.nodes.get(one.node)?.uid !== one.uid,
  );
  const now = readClock(parts);
  await store.updateHistory((history) => noteDepartures(adoptChanges(history, departed), departed, now));
  await store.remove(record);
  await reconcileHistory(parts, (group) => group === (record.group ?? group));
}

export function lookUpWaivers(parts: Pick<Recording, 'policy' | 'now'>, node: ScanNode): WaiverLookup {
  return createWaiverLookup(node, parts.policy(), readClock(parts));
}
