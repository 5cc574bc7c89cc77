import { FileCollector } from '../../collect/strategies/file-collector.js';
import { recordAttempt } from '../../collect/schedule/recorder.js';
import type { Store } from '../../keep/store/store.js';
import type { Context } from './context.js';

export function fileCollectorFor(
  { options, log, signal }: Context,
  store: Store,
  onNews?: (node: string) => void,
): FileCollector {
  const { input: inputs = [], mergedFile, maxLogSize } = options;
  const inventory: FileCollector = new FileCollector({
    inputs,
    mergedFile,
    maxLogSize,
    log,
    signal,
    async deliver(node, attempt) {
      const before = store.records.get(node.name);
      await recordAttempt({ store, inventory }, node, attempt, true);
      if (store.records.get(node.name) !== before) onNews?.(node.name);
    },
  });
  return inventory;
}
