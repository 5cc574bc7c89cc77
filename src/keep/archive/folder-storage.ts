import { readFileSync } from 'node:fs';
import { link, mkdir, open, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ExpectedError, getErrorCode, getErrorMessage } from '../../core/model/errors.js';
import { writeAtomically } from '../store/atomic-file.js';
import type { ObjectStorage } from './object-storage.js';

export function createFolderStorage(root: string): ObjectStorage {
  async function attempt<T>(verb: string, work: () => T | Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      throw new ExpectedError(`Cannot ${verb} the archive ${root} (${getErrorMessage(error)}).`);
    }
  }
  return {
    description: root,
    list: (folder = '') => attempt('list', () => listNames(join(root, folder))),
    // A year is 100,000 small files, and each asynchronous read is four trips to another thread.
    read: (path) => attempt('read', () => readFileSync(join(root, path))),
    create: (path, bytes) => attempt('write to', () => createWhole(join(root, path), bytes)),
  };
}

function listNames(folder: string): Promise<string[]> {
  return readdir(folder).catch((error: unknown) => {
    if (getErrorCode(error) === 'ENOENT') return [];
    throw error;
  });
}

async function createWhole(path: string, bytes: Buffer): Promise<boolean> {
  await mkdir(dirname(path), { recursive: true, mode: 0o750 });
  try {
    await writeAtomically(path, bytes, 0o440, link);
  } catch (error) {
    if (getErrorCode(error) === 'EEXIST') return false;
    throw error;
  }
  // Records leave the store on the strength of this, so the name too must survive a loss of power.
  const folder = await open(dirname(path));
  await folder.sync().finally(() => folder.close());
  return true;
}
