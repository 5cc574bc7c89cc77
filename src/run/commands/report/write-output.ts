import { realpath, stat, writeFile } from 'node:fs/promises';
import { codeOf, ExpectedError } from '../../../core/model/errors.js';
import { writeAtomically } from '../../../keep/store/atomic-file.js';

const causes: Record<string, string> = {
  ENOENT: 'its folder does not exist',
  ENOTDIR: 'its folder is a file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
};

/** Without a path, or with `-`, to standard output. */
export async function writeOutput(
  chunks: AsyncIterable<string> | Iterable<string>,
  path = '-',
): Promise<void> {
  // /dev/stdout may lead to a file that the shell is appending to, which must not be replaced.
  if (path === '-' || path === '/dev/stdout') return toStandardOutput(chunks);
  try {
    await toFile(chunks, await realpath(path).catch(() => path));
  } catch (error) {
    const cause = causes[codeOf(error) ?? ''];
    throw cause ? new ExpectedError(`Could not write ${path}: ${cause}.`) : error;
  }
}

async function toStandardOutput(chunks: AsyncIterable<string> | Iterable<string>): Promise<void> {
  for await (const chunk of chunks) {
    const error = await new Promise((resolve) => process.stdout.write(chunk, resolve));
    // `| head` has seen enough.
    if (codeOf(error) === 'EPIPE') return;
    if (error)
      throw new ExpectedError(`Could not write the output: ${causes[codeOf(error) ?? ''] ?? codeOf(error)}.`);
  }
}

async function toFile(chunks: AsyncIterable<string> | Iterable<string>, path: string): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  // A pipe or a device is written to, not replaced.
  return existing && !existing.isFile()
    ? writeFile(path, chunks)
    : writeAtomically(path, chunks, existing?.mode ?? 0o666);
}
