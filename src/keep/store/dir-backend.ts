import { readFileSync, watch } from 'node:fs';
import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Logger } from 'pino';
import { getErrorCode, getErrorMessage } from '../../core/model/errors.js';
import { partialFile, writeAtomically } from './atomic-file.js';
import type { Backend } from './backend.js';
import { readRun, type RecordDocument } from './record-format.js';

const recordFile = /^(history|[a-z0-9-]+-[0-9a-f]{12})\.jsonl$/;
const filesPerTurn = 100;

/** A file per node, private to its user. Processes may share the folder. */
export function createDirBackend(folder: string, log: Logger): Backend {
  const toPath = (key: string): string => join(folder, `${key}.jsonl`);
  const makeFolder = (): Promise<unknown> => mkdir(folder, { recursive: true, mode: 0o700 });

  // Synchronous, so that a read cannot finish after a later write. A record takes some 30 µs.
  function read(key: string): RecordDocument | undefined {
    try {
      const bytes = readFileSync(toPath(key));
      const headEnd = bytes.indexOf('\n', bytes.indexOf('\n') + 1) + 1 || bytes.length;
      return { head: bytes.subarray(0, headEnd), evidence: bytes.subarray(headEnd) };
    } catch (error) {
      if (getErrorCode(error) === 'ENOENT' || getErrorCode(error) === 'ENOTDIR') return undefined;
      throw error;
    }
  }

  /** A record that cannot be read just now is not a record that is gone. */
  function withRecord<T>(key: string, use: (document: RecordDocument | undefined) => T): T | undefined {
    try {
      return use(read(key));
    } catch (error) {
      log.warn(`Cannot read a record: ${getErrorMessage(error)}`);
      return undefined;
    }
  }

  return {
    description: folder,

    async load(report, follow, signal) {
      const reportFile = (file: string | null): void => {
        const key = recordFile.exec(file ?? '')?.[1];
        if (key) withRecord(key, (document) => report(key, document));
      };
      const cannotFollow = (error: unknown): void =>
        log.warn(`Cannot watch the cache folder (${getErrorMessage(error)}). Check --cache-dir.`);
      if (follow) {
        await makeFolder()
          .then(() => watch(folder, { signal }, (_event, file) => reportFile(file)).on('error', cannotFollow))
          .catch(cannotFollow);
      }
      const files = await readdir(folder).catch((error: unknown) => {
        if (getErrorCode(error) !== 'ENOENT')
          log.warn(`Cannot read the cache folder (${getErrorMessage(error)}). Check --cache-dir.`);
        return [];
      });
      for (const [index, file] of files.entries()) {
        reportFile(file);
        if (follow && partialFile.test(file)) await removeIfAbandoned(join(folder, file));
        if (index % filesPerTurn === 0) await nextTurn(undefined, { signal });
      }
    },

    read: (key) => Promise.resolve(key).then(read),

    async modify(key, replace) {
      await makeFolder();
      const release = await lockPatiently(toPath(key));
      try {
        const next = await replace(read(key));
        if (next === 'remove') await rm(toPath(key), { force: true });
        else if (next) await writeAtomically(toPath(key), Buffer.concat([next.head, next.evidence]), 0o600);
      } finally {
        await release().catch(() => {});
      }
    },

    holdEvidence(key, document) {
      const run = readRun(document);
      return () => withRecord(key, (now) => (now && readRun(now) === run ? now.evidence : undefined));
    },
  };
}

/** Outwaits the lock of a killed process. The library's own retries would wait on a read-only folder too. */
async function lockPatiently(path: string): Promise<() => Promise<void>> {
  const { lock } = await import('proper-lockfile');
  const settings = { realpath: false, stale: 5000, onCompromised: () => {} };
  return lock(path, settings).catch((error: unknown) => {
    if (getErrorCode(error) !== 'ELOCKED') throw error;
    return lock(path, { ...settings, retries: { retries: 60, minTimeout: 10, maxTimeout: 200 } });
  });
}

async function removeIfAbandoned(path: string): Promise<void> {
  const file = await stat(path).catch(() => undefined);
  if (file && Date.now() - file.mtimeMs > 60_000) await rm(path, { force: true }).catch(() => {});
}
