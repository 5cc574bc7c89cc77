import { cleanUp } from '../../collect/schedule/clean-up.js';
import { reconcileHistory } from '../../collect/schedule/reconcile-history.js';
import { onEachTick } from '../../collect/schedule/ticks.js';
import type { FileCollector } from '../../collect/strategies/file-collector.js';
import type { Context } from '../../core/config/context.js';
import { repeat } from '../../core/kube/waiting.js';
import type { NoteProgress } from '../../core/model/history.js';
import type { Inventory } from '../../core/model/node.js';
import type { NodeRecord } from '../../core/model/record.js';
import { LiveView, type ViewSource } from '../../decide/view/live-view.js';
import { ChangeLog } from '../../show/publish/change-log.js';
import type { Election } from '../leader/election.js';
import type { OpenResults } from '../session/open-results.js';

/** What a controller is given once the results are served. */
export interface ControllerParts<Nodes extends Inventory> extends OpenResults<Nodes> {
  readonly view: ViewSource;
  /** False for the record of a deleted node while the archive does not have it yet. */
  readonly mayRemove: (record: NodeRecord) => boolean;
}

/** With no change, reconciling only drops what has grown too old. */
const idleHistoryPeriod = 3_600_000;

/** Keeps the store current with the files. It has no Lease, and always leads. */
export function startFileController(context: Context, parts: ControllerParts<FileCollector>): Election {
  const { options, timings, log, signal } = context;
  const { inventory, records } = parts;
  if (inventory.nodes.size === 0) log.warn('There are no files in --input yet.');
  onEachTick(options, log, signal, () => inventory.read());
  void repeat(timings.idleHousekeepingPeriod, log, signal, async () => {
    // A file that cannot be read may well still hold the nodes that seem to be gone.
    const isSure =
      inventory.nodes.size > 0 && [...inventory.nodes.keys()].every((name) => records.get(name)?.scan);
    if (isSure) await cleanUp(context, parts);
  });
  keepHistory(context, parts);
  return {
    leading: true,
    objectsSeenAt: 0,
    requestScan: () => inventory.read(),
    leave: () => Promise.resolve(),
  };
}

/** A view that keeps up with the store and the nodes until `signal` aborts. */
export function followResults(results: OpenResults, signal: AbortSignal): LiveView {
  const view = new LiveView(results, signal);
  for (const source of [results.store, results.inventory])
    source.onChange((node) => void view.update(node), signal);
  return view;
}

/**
 * Logs the changes, and keeps the history. Scans and deletions reach the history at once, so the loop is for
 * waivers, and for what other processes did.
 */
export function keepHistory(
  { timings, log, signal }: Context,
  parts: ControllerParts<Inventory> & { isStandIn?(): boolean },
  notePostedEvents: NoteProgress = (history) => history,
): void {
  const changeLog = new ChangeLog(parts, log);
  parts.store.onChange(changeLog.notice, signal);
  // No SIEM reads a stand-in's log, so the replicas log its changes again.
  const noteProgress = (): unknown =>
    parts.isStandIn?.() ||
    parts.store.updateHistory((history) => notePostedEvents(changeLog.noteProgress(history)));
  void repeat(timings.historyPeriod, log, signal, noteProgress);
  signal.addEventListener('abort', noteProgress);
  let dueAt = 0;
  parts.view.onNodeChange(() => (dueAt = 0), signal);
  void repeat(timings.historyPeriod, log, signal, async () => {
    if (performance.now() < dueAt || !parts.inventory.known) return;
    dueAt = performance.now() + idleHistoryPeriod;
    await reconcileHistory(parts);
  });
}
