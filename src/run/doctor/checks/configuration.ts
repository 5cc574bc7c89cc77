import { existsSync } from 'node:fs';
import { access, constants } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { formatFlag, type OptionName, type Options } from '../../../core/config/options.js';
import { ExpectedError, getErrorMessage } from '../../../core/model/errors.js';
import { readWaiverFile } from '../../../decide/waivers/waiver-file.js';
import { readPrivateKey } from '../../../keep/archive/keys.js';
import { listArchive, readChainEnd } from '../../../keep/archive/listing.js';
import { openObjectStorage } from '../../../keep/archive/open-storage.js';
import { fail, ok, warn, type DoctorFinding } from '../diagnosis.js';

/** Checks the files that the options name, and how the options fit together. They were parsed before the command began. */
export async function checkConfiguration(options: Options): Promise<DoctorFinding[]> {
  const { input = [], tlsCertFile, tlsKeyFile, cacheDir, mergedFile } = options;
  const findings = [
    ...(await Promise.all(input.filter((path) => path !== '-').map((path) => checkReadable('input', path)))),
    tlsCertFile && (await checkReadable('tlsCertFile', tlsCertFile)),
    tlsKeyFile && (await checkReadable('tlsKeyFile', tlsKeyFile)),
    cacheDir && options.store !== 'cluster' && (await checkWritable('cacheDir', cacheDir)),
    mergedFile && (await checkWritable('mergedFile', dirname(mergedFile))),
    options.waivers && (await checkWaiverFile(options.waivers)),
    checkStaleAfter(options),
  ];
  const faults = findings.filter((finding) => typeof finding === 'object');
  return faults.length > 0 ? faults : [ok('The options, and the files they name, are in order.')];
}

function checkReadable(option: OptionName, path: string): Promise<DoctorFinding | void> {
  const hint = 'Check the path and its permissions.';
  return attempt(access(path, constants.R_OK), hint, `${formatFlag(option)} cannot be read: `);
}

/** A folder that is missing will be made, so its nearest parent counts. */
function checkWritable(option: OptionName, path: string): Promise<DoctorFinding | void> {
  let folder = resolve(path);
  while (!existsSync(folder)) folder = dirname(folder);
  const hint = 'Name a folder that this user may write to.';
  return attempt(access(`${folder}/`, constants.W_OK), hint, `${formatFlag(option)} cannot be written: `);
}

function checkWaiverFile(path: string): Promise<DoctorFinding | void> {
  const hint = `Fix it until this passes: kube-bench-exporter waivers check ${path}`;
  return attempt(readWaiverFile(path), hint);
}

/** A fault if the work fails. */
function attempt(work: Promise<unknown>, hint: string, prefix = ''): Promise<DoctorFinding | void> {
  return work.then(
    () => undefined,
    (error: unknown) => fail(prefix + getErrorMessage(error), hint),
  );
}

function checkStaleAfter({ staleAfter, ttl, strategy }: Options): DoctorFinding | undefined {
  if (staleAfter === undefined || staleAfter >= ttl || strategy === 'file') return undefined;
  return warn(
    '--stale-after is shorter than --ttl, so results can go stale before they are renewed.',
    'Leave --stale-after out, or make it at least twice --ttl.',
  );
}

const probe = 'probe';

/** Leaves one small file behind, as the right to delete is not one to ask for. */
export async function checkArchive({ options }: { options: Options }): Promise<DoctorFinding[]> {
  if (options.archive === undefined) return [];
  try {
    if (options.archiveKey !== undefined) await readPrivateKey(options.archiveKey);
    const storage = await openObjectStorage(options);
    const { last } = await readChainEnd(await listArchive(storage));
    const text = Buffer.from('kube-bench-exporter tries to write this twice, and expects to be refused.\n');
    await storage.create(probe, text);
    if (await storage.create(probe, text)) {
      const message = `The server of ${storage.description} ignores If-None-Match, so two exporters could overwrite each other's segments.`;
      return [fail(message, 'Use a server that honours conditional writes, or a folder.')];
    }
    const end = last ? `ends at ${last.header.until}` : 'is empty';
    return [ok(`The archive ${storage.description} ${end}, can be written, and refuses to overwrite.`)];
  } catch (error) {
    if (!(error instanceof ExpectedError)) throw error;
    return [fail(error.message, 'Check --archive, --archive-endpoint, --archive-key and the credentials.')];
  }
}
