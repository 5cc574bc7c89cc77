import { randomBytes } from 'node:crypto';
import { rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

/** What a killed writer leaves behind. */
export const partialFile = /^\..*\.[0-9a-f]{8}\.partial$/;

/**
 * Replaces a file whole or not at all. `write-file-atomic` cannot stream, and takes a short write
 * on a full disk for a whole one. With `link` to put it in place, it fails where the name is taken.
 */
export async function writeAtomically(
  path: string,
  content: Uint8Array | Iterable<string> | AsyncIterable<string>,
  mode: number | undefined,
  putInPlace = rename,
): Promise<void> {
  const partial = join(dirname(path), `.${basename(path)}.${randomBytes(4).toString('hex')}.partial`);
  try {
    await writeFile(partial, content, { mode, flag: 'wx', flush: true });
    await putInPlace(partial, path);
  } finally {
    await rm(partial, { force: true }).catch(() => {});
  }
}
