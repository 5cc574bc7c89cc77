import { once } from 'node:events';
import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import type { Context } from '../../core/config/context.js';
import { getErrorCode, getErrorMessage, UsageError } from '../../core/model/errors.js';
import type { Decisions } from '../../core/model/waiver.js';
import { readEntryText } from './entry-file.js';
import { parseWaivers } from './parse-waivers.js';

export interface WaiverFile extends Decisions {
  readonly text: string;
}

/** The last good version. */
export interface FollowedWaivers extends WaiverFile {
  readonly lastReloadOk: boolean;
  /** Why the last reload failed. */
  readonly problem?: string;
  /** Never rejects. */
  reload(): Promise<void>;
}

export interface FollowOptions extends Pick<Context, 'signal' | 'log'> {
  /** Called when the waivers or `lastReloadOk` have changed. */
  readonly onChange: () => void;
}

const pollInterval = 1000;
/** A changed file is read once it has stayed the same this long: half of a file may well be valid. */
const settleTime = 250;

export async function readWaiverFile(path: string): Promise<WaiverFile> {
  const text = await readEntryText(path, 'waiver', ', or make one with: kube-bench-exporter waivers draft');
  return { text, ...parseWaivers(text, path) };
}

/** Reads the file, and again whenever it changes. A version that is bad or missing leaves the last good one. */
export async function followWaiverFile(path: string, options: FollowOptions): Promise<FollowedWaivers> {
  const { signal, log, onChange } = options;
  const version = await readVersion(path);
  // One at a time, so that a slow read never lands on top of a newer one.
  const inLine = pLimit(1);
  const reload = (): Promise<void> =>
    inLine(reread).catch((error: unknown) => log.error({ err: error }, 'could not apply the waivers'));
  const followed: FollowedWaivers = { ...(await readWaiverFile(path)), lastReloadOk: true, reload };

  async function reread(): Promise<void> {
    const { text, lastReloadOk, waivers, reviews } = followed;
    try {
      const read = await readInWorker(path);
      if (read.text.trim() === '' && waivers.length + reviews.length > 0)
        throw new UsageError(
          `${path} is empty, as if half written. To end every waiver, write "waivers: []".`,
        );
      Object.assign(followed, read.text === text ? {} : read, { lastReloadOk: true, problem: undefined });
      log.info({ file: path, waivers: followed.waivers.length }, 'reloaded the waivers');
    } catch (error) {
      Object.assign(followed, { lastReloadOk: false, problem: getErrorMessage(error) });
      log.error({ file: path }, `kept the last good waivers: ${getErrorMessage(error)}`);
    }
    if (followed.text !== text || followed.lastReloadOk !== lastReloadOk) onChange();
  }

  void poll(path, version, reload, signal);
  return followed;
}

async function readInWorker(path: string): Promise<WaiverFile> {
  // The same file whether this one runs from src/ or from dist/.
  const script = new URL('../../../dist/decide/waivers/read-worker.js', import.meta.url);
  // A thread's young generation would otherwise grow to 48 MiB, which counts toward the daemon's peak.
  const resourceLimits = { maxYoungGenerationSizeMb: 3 };
  const worker = new Worker(script, { workerData: path, execArgv: [], env: {}, resourceLimits });
  const [read] = (await once(worker, 'message')) as [WaiverFile];
  return read;
}

/** Polling sees what file events miss: a ConfigMap's swapped symlink, a folder made anew, a network disk. */
async function poll(
  path: string,
  loaded: string,
  reload: () => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  for (let seen = loaded; ;) {
    const wait = seen === loaded ? pollInterval : settleTime;
    await sleep(wait, undefined, { signal, ref: false }).catch(() => {});
    const current = await readVersion(path);
    if (signal.aborted) return;
    if (current === seen && current !== loaded) {
      loaded = current;
      await reload();
    }
    seen = current;
  }
}

function readVersion(path: string): Promise<string> {
  return stat(path).then(
    (file) => (file.isFIFO() ? 'pipe' : `${file.ino} ${file.size} ${file.mtimeMs} ${file.ctimeMs}`),
    (error: unknown) => getErrorCode(error) ?? 'unreadable',
  );
}
