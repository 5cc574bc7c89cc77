import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import type { Context } from '../../core/config/context.js';
import { getErrorMessage } from '../../core/model/errors.js';
import { clusterNodeName } from '../../core/model/node.js';
import type { NodeRecord } from '../../core/model/record.js';
import type { Collector, NodeId } from '../strategies/collector.js';
import { retire, type Recording } from './reconcile-history.js';

interface CleanUpParts extends Recording {
  readonly collector?: Collector;
  /** A record for which this is false is kept a while longer. */
  readonly mayRemove?: (record: NodeRecord) => boolean;
}

/** Deletes the scans of nodes that are down, and all of nodes that are gone, even if nobody saw them go. */
export async function cleanUp({ timings, log, signal }: Context, parts: CleanUpParts): Promise<void> {
  const { store, inventory, collector, mayRemove = () => true } = parts;
  if (!inventory.known) return;
  const isOrphan = ({ name, uid }: NodeId): boolean => inventory.nodes.get(name)?.uid !== uid;
  const isDown = (node: NodeId): boolean => !isOrphan(node) && !inventory.nodes.get(node.name)?.ready;

  const orphans = new Map<string, NodeId>();
  const add = ({ name, uid }: NodeId): unknown => orphans.set(`${name} ${uid}`, { name, uid });
  for (const node of collector?.listUncollected() ?? []) if (isOrphan(node) || isDown(node)) add(node);
  for (const record of store.records.values()) {
    const node = { name: record.node, uid: record.uid };
    if (isOrphan(node) && mayRemove(record)) add(node);
  }

  async function remove(node: NodeId): Promise<void> {
    // `_cluster` keeps its record, because its template may come back. Its Job need not run on.
    if (isDown(node) || node.name === clusterNodeName) return collector?.discard(node);
    if ((await inventory.isGone?.(node)) === false) return;
    await collector?.discard(node);
    const record = store.records.get(node.name);
    if (record?.uid === node.uid && mayRemove(record)) await retire(parts, record);
  }

  try {
    await collector?.sweep?.();
    await pMap(orphans.values(), remove, { concurrency: 4, signal });
  } catch (error) {
    signal.throwIfAborted();
    log.warn(`Cleaning up is put off: ${getErrorMessage(error)}`);
    await sleep(timings.cleanUpRetry, undefined, { signal });
  }
}
