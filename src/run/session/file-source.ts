import { ExpectedError } from '../../core/model/errors.js';
import { someOf } from '../../core/model/text.js';
import { noDecisions } from '../../core/model/waiver.js';
import { memoryBackend } from '../../keep/store/memory-backend.js';
import { Store } from '../../keep/store/store.js';
import { fileParts } from './file-parts.js';
import { fileResultsStore } from './open-store.js';
import type { Context } from './context.js';
import type { Source } from './source.js';

export async function openFiles(
  context: Context,
  withHistory: boolean,
  decisions = noDecisions,
): Promise<Source> {
  const { options, log, signal } = context;
  const described = someOf((options.input ?? []).map((path) => (path === '-' ? 'standard input' : path)));
  const store = withHistory ? fileResultsStore(options, log) : new Store(memoryBackend(described), log);
  await store.load({ follow: false, signal });
  const { inventory, policy } = fileParts(context, store, () => decisions);
  await inventory.read();
  if (inventory.nodes.size === 0) {
    throw new ExpectedError(
      `There are no files in ${described}. Save the output of "kube-bench --json" there, a file for each node.`,
    );
  }
  const problems = [...inventory.nodes.keys()].flatMap(
    (name) => store.records.get(name)?.attempt?.message ?? [],
  );
  return {
    // Files are answered for as given, however old.
    options: { ...options, ttl: Infinity, clusterTtl: Infinity },
    cluster: policy().cluster,
    store,
    inventory,
    problems: [...new Set(problems), ...inventory.clashes],
    mayScan: () => Promise.resolve(false),
    scan: () => Promise.resolve(),
    close: () => {},
  };
}
