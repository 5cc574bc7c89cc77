import type { Attempt } from '../../core/model/attempt.js';
import type { Inventory, ScanNode } from '../../core/model/node.js';
import type { NodeRecord } from '../../core/model/record.js';
import { cut, oneLine } from '../../core/model/text.js';
import { elderPeers } from '../../keep/history/new-node.js';
import type { Store } from '../../keep/store/store.js';
import { afterAttempt } from '../../keep/history/transitions.js';

const longestMessage = 1000;

/** Stores what a collector brought back. */
export function recordAttempt(
  { store, inventory }: { store: Store; inventory: Inventory },
  node: ScanNode,
  attempt: Attempt,
  asGiven = false,
): Promise<void> {
  // A failure's message quotes kubelets, admission webhooks and logs.
  const safe =
    'failure' in attempt
      ? {
          ...attempt,
          failure: { ...attempt.failure, message: cut(oneLine(attempt.failure.message), longestMessage) },
        }
      : attempt;
  const peers = (): NodeRecord[] =>
    node.createdAt === 0 ? [] : elderPeers(node, inventory.nodes.values(), store.records);
  return store.update(node.name, (record) =>
    afterAttempt(record, safe, { node, now: Date.now(), peers, asGiven }),
  );
}
