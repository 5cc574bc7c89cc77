import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import type { Context } from '../../core/config/context.js';
import type { Options } from '../../core/config/options.js';
import type { KubeApi } from '../../core/kube/api.js';
import { backoff, pause, repeat } from '../../core/kube/waiting.js';
import { getErrorMessage } from '../../core/model/errors.js';
import type { ViewSource } from '../../decide/view/live-view.js';
import { maxClockStep } from '../../keep/archive/appender.js';
import { readPrivateKey } from '../../keep/archive/keys.js';
import { openObjectStorage } from '../../keep/archive/open-storage.js';
import { ArchiveWriter } from '../../keep/archive/writer.js';
import type { OpenResults } from '../session/open-results.js';

export interface Archiving extends Pick<ArchiveWriter, 'pending' | 'writtenAt' | 'broken' | 'has'> {
  /** Writes what is left, if that is quick. Call it before another replica may lead. */
  stop(): Promise<void>;
}

const pollPeriod = 250;
/** How long a daemon that is told to end waits for its last segment to be written. */
const maxFinalWrite = 2500;

/** Archives what happens for as long as this replica leads, and goes on writing what it holds after that. */
export async function keepArchive(
  { options, timings, log, signal }: Context,
  results: OpenResults,
  view: Pick<ViewSource, 'onNodeChange'>,
  isLeading: () => boolean,
  api: KubeApi | undefined,
): Promise<Archiving> {
  const { store, now } = results;
  const storage = await openObjectStorage(options);
  const key = options.archiveKey === undefined ? undefined : await readPrivateKey(options.archiveKey);
  const clusterId = identifyCluster(options, results.cluster, api);
  const writer = new ArchiveWriter({ storage, key, clusterId, results, evidence: store.evidence, now, log });
  let term: { began: number; cutAt: number; observedAt: number } | undefined;
  let writing = Promise.resolve();
  let failures = 0;

  const hasJumped = (): boolean => term !== undefined && Math.abs(now() - term.observedAt) > maxClockStep;

  function observe(): void {
    const time = now();
    // A process that was frozen saw nothing meanwhile, and cannot tell that from a clock that jumped ahead.
    if (term && (!isLeading() || hasJumped())) {
      writer.suspend(term.observedAt, time < term.observedAt - maxClockStep ? 'clock' : 'not_running');
      term = undefined;
    }
    if (!isLeading()) return;
    term ??= { began: time, cutAt: time, observedAt: time };
    term.observedAt = time;
    writer.watch();
    if (time - term.cutAt < Math.min(Math.max(term.cutAt - term.began, 1000), timings.maxArchivePeriod))
      return;
    term.cutAt = time;
    writer.cut();
  }

  async function write(): Promise<void> {
    try {
      await writer.write();
      if (failures > 0) log.info('The archive is written again.');
      failures = 0;
    } catch (error) {
      if (failures++ % 20 === 0)
        log.warn(`${getErrorMessage(error)} Changes are held until they can be archived.`);
    }
  }

  /** Observes first, since after a freeze a change may come before any timer. */
  const onChange = (notice: () => void): void => {
    if (hasJumped()) observe();
    notice();
  };
  store.onChange((name) => onChange(() => writer.notice(name)));
  results.inventory.onChange((name) =>
    onChange(() => (name === undefined ? writer.noticeAll() : writer.notice(name))),
  );
  // New waivers show only in the view.
  view.onNodeChange(() => onChange(() => writer.notice()), signal);
  void repeat(pollPeriod, log, signal, observe);
  void repeat(pollPeriod, log, signal, async () => {
    await (writing = write());
    if (failures > 0) await pause(backoff(failures, 30_000), signal);
  });

  async function stop(): Promise<void> {
    if (hasJumped()) observe();
    writer.suspend(now());
    term = undefined;
    await Promise.race([writing.then(write), pause(maxFinalWrite)]);
    if (writer.pending > 0) log.warn('The last changes could not be archived. The archive will have a gap.');
  }

  return Object.assign(writer, { stop });
}

/** An installation is known by its API server and namespace, and files by the cluster's name, or else by their paths. */
function identifyCluster(options: Options, name: string, api: KubeApi | undefined): string {
  const { strategy, namespace, input = [] } = options;
  const marks =
    strategy === 'file'
      ? name || input.map((path) => resolve(path)).sort()
      : [api?.server, api?.certificateAuthority, namespace ?? api?.defaultNamespace];
  return createHash('sha256').update(JSON.stringify(marks)).digest('hex').slice(0, 16);
}
